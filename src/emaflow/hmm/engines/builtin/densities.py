"""The log density of an observation in a state (Ling 2010, eqs. 12 to 14)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.jit import inlined, kernel
from emaflow.features.deltas import fill_observations
from emaflow.features.streams import EMA
from emaflow.hmm.model.hmms import Hmms

BLOCK = 8  # frames that are scored together, as loading a state costs more than the arithmetic

_LEAST_WEIGHT = 1e-5
_LANES = 16  # values in a cache line, and in the widest vector register


class Densities(NamedTuple):
    """Some states' parameters, with columns as in `Scorer.observe`.

    Attributes:
        plain: (states, 2, padded plain width): the mean, and the weight, which is half the precision.
        constant: (states,), the log normaliser of the plain streams.
        multi_space: (multi-space width, 4, states): mean, weight, voiced constant, unvoiced constant.
        blocks: (transforms, windows, channels, order), empty without a dependency.
        transform: (states,), rows of `blocks`.
    """

    plain: Singles
    constant: Floats
    multi_space: Floats
    blocks: Singles
    transform: Ints


class Scorer:
    """HMMs laid out for the kernels: any dependent stream and the EMA first, multi-space streams last."""

    def __init__(self, hmms: Hmms) -> None:
        self._dependency = dependency = hmms.dependency
        leading = [dependency.stream, EMA] if dependency else []
        others = [stream for stream in hmms.streams if stream.name not in leading]
        self._streams = [*map(hmms.stream, leading), *others]
        self._plain: dict[str, tuple[Singles, Floats]] = {}
        self._multi_space: dict[str, Floats] = {}
        self._plain_width = _padded(sum(stream.width for stream in self._streams if not stream.multi_space))
        self.columns: dict[str, int] = {}
        ends = {False: 0, True: self._plain_width}
        for stream in self._streams:
            self.columns[stream.name] = ends[stream.multi_space]
            ends[stream.multi_space] += stream.width
            gaussians = hmms.gaussians[stream.name]
            weight = 0.5 / gaussians.variance
            normaliser = 0.5 * np.log(weight / np.pi)
            if gaussians.voiced is None:
                table = np.stack([gaussians.mean, weight], axis=1, dtype=np.float32)
                self._plain[stream.name] = table, normaliser.sum(axis=1)
            else:
                voiced = gaussians.voiced.clip(_LEAST_WEIGHT, 1 - _LEAST_WEIGHT)
                parts = [gaussians.mean, weight, normaliser + np.log(voiced), np.log1p(-voiced)]
                self._multi_space[stream.name] = np.stack(parts).transpose(2, 0, 1).copy()
        self._width = _padded(ends[True])

    def observe(self, statics: Mapping[str, Singles]) -> Singles:
        frames = _aligned_zeros(len(statics[self._streams[0].name]), self._width)
        for stream in self._streams:
            fill_observations(statics[stream.name], stream, frames, self.columns[stream.name])
        return frames

    def densities(self, leaves: Mapping[str, Ints]) -> Densities:
        """Gather the states that use the given (states,) leaves of each stream."""
        states = len(leaves[self._streams[0].name])
        plain = _aligned_zeros(2 * states, self._plain_width).reshape(states, 2, self._plain_width)
        constant = np.zeros(states)
        for name, (table, constants) in self._plain.items():
            _gather(table, constants, leaves[name], plain, constant, self.columns[name])
        spaces = [table.take(leaves[name], axis=2) for name, table in self._multi_space.items()]
        multi_space = np.concatenate([np.zeros((0, 4, states)), *spaces])
        if dependency := self._dependency:
            transform = dependency.of_leaf[leaves[dependency.stream]]
            return Densities(plain, constant, multi_space, dependency.transposed, transform)
        return Densities(plain, constant, multi_space, np.zeros((0,) * 4, np.float32), np.zeros(0, np.int64))


def _padded(width: int) -> int:
    return width + -width % _LANES


@kernel
def _aligned_zeros(rows: int, width: int) -> Singles:
    """Rows that start on cache lines are scored 1.5 times as fast."""
    spare = np.zeros(rows * width + _LANES, np.float32)
    start = -np.int64(spare.ctypes.data) // spare.itemsize % _LANES
    return spare[start : start + rows * width].reshape(rows, width)


@kernel
def _gather(
    table: Singles, constants: Floats, rows: Ints, plain: Singles, constant: Floats, column: int
) -> None:
    for state in range(len(rows)):
        constant[state] += constants[rows[state]]
        for part in range(2):
            for d in range(table.shape[2]):
                # Unsigned, or the index is checked for wrapping and nothing vectorises.
                plain[state, part, np.uint64(column + d)] = table[rows[state], part, d]


@kernel
def score_block(
    densities: Densities, low: int, high: int, frames: Singles, first: int, scores: Floats
) -> None:
    """Fill `scores[:, low:high]` with those states' log densities on the `BLOCK` frames from `first` on."""
    plain, constant, multi_space, blocks, transform = densities
    if len(blocks):
        residuals = np.empty((BLOCK, frames.shape[1]), np.float32)
        for state in range(low, high):
            _subtract_dependency(blocks[transform[state]], frames, first, residuals)
            _score_plain(plain, constant, state, residuals, 0, scores)
    else:
        for state in range(low, high):
            _score_plain(plain, constant, state, frames, first, scores)
    for row in range(min(BLOCK, len(frames) - first)):
        for d in range(len(multi_space)):
            value = frames[first + row, plain.shape[2] + d]
            for state in range(np.uint64(low), np.uint64(high)):
                if np.isnan(value):
                    scores[row, state] += multi_space[d, 3, state]
                else:
                    distance = (value - multi_space[d, 0, state]) ** 2 * multi_space[d, 1, state]
                    scores[row, state] += multi_space[d, 2, state] - distance


@inlined
def _score_plain(
    plain: Singles, constant: Floats, state: int, frames: Singles, first: int, scores: Floats
) -> None:
    last = len(frames) - 1
    for row in range(0, BLOCK, 4):
        at = first + row
        rows = min(at, last), min(at + 1, last), min(at + 2, last), min(at + 3, last)
        # Only sums with names of their own stay in registers.
        sum0 = sum1 = sum2 = sum3 = np.float32(0)
        for d in range(plain.shape[2]):
            mean, weight = plain[state, 0, d], plain[state, 1, d]
            sum0 += (frames[rows[0], d] - mean) ** 2 * weight
            sum1 += (frames[rows[1], d] - mean) ** 2 * weight
            sum2 += (frames[rows[2], d] - mean) ** 2 * weight
            sum3 += (frames[rows[3], d] - mean) ** 2 * weight
        for number, distance in enumerate((sum0, sum1, sum2, sum3)):
            scores[row + number, state] = constant[state] - distance


@inlined
def _subtract_dependency(blocks: Singles, frames: Singles, first: int, residuals: Singles) -> None:
    """Fill `residuals` with a block of frames, less A x in the dependent stream."""
    windows, channels, order = blocks.shape
    for row in range(BLOCK):
        frame = min(first + row, len(frames) - 1)
        for d in range(frames.shape[1]):
            residuals[row, d] = frames[frame, d]
        for window in range(windows):
            for channel in range(channels):
                x = frames[frame, windows * order + window * channels + channel]
                for d in range(order):
                    residuals[row, np.uint64(window * order + d)] -= blocks[window, channel, d] * x
