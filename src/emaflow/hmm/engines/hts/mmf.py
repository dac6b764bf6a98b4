"""Writing HTK model files: text from the templates around binary numbers, which HTK lets a file mix."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints
from emaflow.features.streams import Stream
from emaflow.hmm.engines.hts.templates import fill, fill_rows, repeat
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units

# The binary forms of <Mixture>, <Mean>, <Variance> and <TransP>.
MIXTURE, MEAN, VARIANCE, TRANSP = 18, 21, 22, 28
DIGITS = 8
MODELS_AT_ONCE = 1000


@dataclass(frozen=True)
class HtkStream:
    """A plain stream, or one column of a multi-space stream. HTK numbers them from 1."""

    number: int
    name: str
    columns: range
    multi_space: bool


def htk_streams(streams: Sequence[Stream]) -> list[HtkStream]:
    result: list[HtkStream] = []
    for stream in streams:
        step = 1 if stream.multi_space else stream.width
        for first in range(0, stream.width, step):
            columns = range(first, first + step)
            result.append(HtkStream(len(result) + 1, stream.name, columns, stream.multi_space))
    return result


def unit_name(unit: int) -> str:
    return f"u{unit}"


def tag(symbol: int, number: int) -> bytes:
    return b":" + struct.pack(">Bh", symbol, number)


def write_header(path: Path, hmms: Hmms) -> None:
    """Start a file with the shape of the features and the variance floors."""
    parts = htk_streams(hmms.streams)
    options = fill(
        "options.mmf",
        width=sum(len(part.columns) for part in parts),
        streams=len(parts),
        multi_space=" ".join(str(int(part.multi_space)) for part in parts),
        widths=" ".join(str(len(part.columns)) for part in parts),
    )
    with path.open("wb") as file:
        file.write(options.encode())
        for part in parts:
            floor = _vectors(VARIANCE, hmms.gaussians[part.name].floor[None, part.columns])
            file.write(fill_rows("floor.mmf", stream=part.number, variance=floor).tobytes())


def write_models(path: Path, hmms: Hmms, units: Units, names: Mapping[int, str], *, tied: bool) -> None:
    """Write the named units. They share Gaussians if `tied`, and each has its own copies if not."""
    chosen = np.fromiter(names, np.int64)
    write_header(path, hmms)
    with path.open("ab") as file:
        rows = np.unique(units.transitions[chosen])
        file.write(
            fill_rows("transitions.mmf", row=_digits(rows), matrix=_matrices(hmms.stay[rows])).tobytes()
        )
        for part in htk_streams(hmms.streams) if tied else ():
            rows = np.unique(units.leaves[part.name][chosen])
            density = _densities(part, hmms.gaussians[part.name], rows)
            file.write(
                fill_rows("leaf.mmf", stream=part.number, row=_digits(rows), density=density).tobytes()
            )
        for first in range(0, len(chosen), MODELS_AT_ONCE):
            block = chosen[first : first + MODELS_AT_ONCE]
            transitions = fill_rows("transitions_use.mmf", row=_digits(units.transitions[block]))
            for unit, body in zip(
                block.tolist(), _bodies(hmms, units, block, transitions, tied), strict=True
            ):
                file.write(f'~h "{names[unit]}" '.encode() + body.tobytes())


def write_lone_model(path: Path, hmms: Hmms, units: Units, unit: int) -> None:
    """Write one unit without macros, as HRest wants it."""
    block = np.array([unit])
    body = _bodies(hmms, units, block, _matrices(hmms.stay[units.transitions[block]]), tied=False)
    path.write_bytes(f'~h "{path.name}" '.encode() + body.tobytes())


def _bodies(hmms: Hmms, units: Units, block: Ints, transitions: Array, tied: bool) -> Array:
    def streams(state: int) -> Iterator[Array]:
        for part in htk_streams(hmms.streams):
            rows = units.leaves[part.name][block, state]
            if tied:
                yield fill_rows("leaf_use.mmf", stream=part.number, row=_digits(rows))
            else:
                yield _densities(part, hmms.gaussians[part.name], rows)

    # HTK's first and last states emit nothing.
    states = [
        fill_rows("state.mmf", state=state + 2, streams=np.hstack(list(streams(state))))
        for state in range(hmms.states)
    ]
    return fill_rows("model.mmf", size=hmms.states + 2, states=np.hstack(states), transitions=transitions)


def _densities(part: HtkStream, gaussians: Gaussians, rows: Ints) -> Array:
    mean = _vectors(MEAN, gaussians.mean[rows][:, part.columns])
    variance = _vectors(VARIANCE, gaussians.variance[rows][:, part.columns])
    if gaussians.voiced is None:
        return fill_rows("gaussian.mmf", stream=part.number, mean=mean, variance=variance)
    weight = gaussians.voiced[rows][:, part.columns]
    voiced, unvoiced = _tagged(tag(MIXTURE, 1), weight), _tagged(tag(MIXTURE, 2), 1 - weight)
    return fill_rows(
        "multi_space.mmf", stream=part.number, voiced=voiced, mean=mean, variance=variance, unvoiced=unvoiced
    )


def _matrices(stay: Floats) -> Array:
    size = stay.shape[1] + 2
    emitting = np.arange(1, size - 1)
    matrices = np.zeros((len(stay), size, size))
    matrices[:, 0, 1] = 1
    matrices[:, emitting, emitting] = stay
    matrices[:, emitting, emitting + 1] = 1 - stay
    return _tagged(tag(TRANSP, size), matrices.reshape(len(stay), -1))


def _vectors(symbol: int, values: Floats) -> Array:
    return _tagged(tag(symbol, values.shape[1]), values)


def _tagged(prefix: bytes, values: Floats) -> Array:
    return np.hstack([repeat(prefix, len(values)), np.ascontiguousarray(values, ">f4").view(np.uint8)])


def _digits(numbers: Ints) -> Array:
    """Numbers as text of one length: (numbers, DIGITS)."""
    return (numbers[:, None] // 10 ** np.arange(DIGITS)[::-1] % 10 + ord("0")).astype(np.uint8)
