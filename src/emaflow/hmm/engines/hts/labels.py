"""Writing transcriptions, and reading the paths that HVite finds."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.query import Recognition
from emaflow.hmm.engines.hts.mmf import unit_name
from emaflow.hmm.engines.hts.workspace import FRAME_PERIOD


def unit_names(sequences: Iterable[Ints]) -> dict[int, str]:
    """Name each unit that occurs, in order."""
    return {unit: unit_name(unit) for unit in np.unique(np.concatenate(list(sequences))).tolist()}


def master_labels(sequences: Iterable[Ints]) -> Iterator[str]:
    """The lines of an MLF with the units of the recordings r0, r1 and so on."""
    yield "#!MLF!#"
    for index, units in enumerate(sequences):
        yield f'"r{index}.lab"'
        yield from map(unit_name, units.tolist())
        yield "."


def state_labels(path: Recognition) -> Iterator[str]:
    """A path as `HMGenS -s` wants it."""
    start = 0
    for unit, durations in zip(path.units.tolist(), path.durations.tolist(), strict=True):
        name = unit_name(unit)
        for state, frames in enumerate(durations):
            end = start + frames * FRAME_PERIOD
            yield f"{start} {end} {name}[{state + 2}]" + ("" if state else f" {name}")
            start = end


def read_paths(text: str, states: int) -> dict[int, Recognition]:
    """Read the MLF of `HVite -f -m`, by recording. An entry that is cut short is left out."""
    paths = {}
    for number, body in re.findall(r'^"[^"\n]*r(\d+)\.rec"\n([^"]*?)^\.$', text, re.MULTILINE):
        lines = [line.split() for line in body.splitlines()]
        frames = [round((int(line[1]) - int(line[0])) / FRAME_PERIOD) for line in lines]
        units = [int(line[4][1:]) for line in lines[::states]]
        paths[int(number)] = Recognition(
            np.array(units, np.int64), np.array(frames, np.int64).reshape(-1, states)
        )
    return paths
