"""Summing posterior-weighted frames into statistics."""

from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.jit import kernel
from emaflow.hmm.engines.builtin.chain import Posteriors
from emaflow.hmm.model.hmms import Hmms
from emaflow.hmm.model.statistics import CrossMoments, Moments, Statistics


class Accumulator:
    """Running sums, over frames in which each stream starts at the given column."""

    def __init__(self, hmms: Hmms, columns: Mapping[str, int], rows: Mapping[str, int]) -> None:
        self._columns = columns
        self._moments = {stream.name: Moments.zeros(stream, rows[stream.name]) for stream in hmms.streams}
        self._visits = np.zeros(len(hmms.stay))
        self._occupancy = np.zeros(hmms.stay.shape)
        self._log_likelihood = 0.0
        self._cross = None
        if hmms.dependency:
            _, windows, order, channels = hmms.dependency.blocks.shape
            shape = (rows[hmms.dependency.stream], windows, channels)
            self._cross = CrossMoments(
                np.zeros(shape), np.zeros((*shape, channels)), np.zeros((*shape, order))
            )

    def add(self, frames: Singles, found: Posteriors, rows: Mapping[str, Ints], transitions: Ints) -> None:
        """Add an utterance, given each stream's row for each state of its chain."""
        for name, moments in self._moments.items():
            column, row = self._columns[name], rows[name].take(found.state)
            voiced = np.zeros((0, 0)) if moments.voiced is None else moments.voiced
            sums = moments.occupancy, moments.total, moments.squares, voiced
            _add_moments(frames, column, found.frame, row, found.weight, *sums)
            if self._cross and column == 0:
                _add_cross(
                    frames, found.frame, row, found.weight, self._cross.x, self._cross.xx, self._cross.xy
                )
        _add_transitions(transitions, found.state, found.weight, self._visits, self._occupancy)
        self._log_likelihood += found.log_likelihood

    def result(self, skipped: Sequence[str]) -> Statistics:
        return Statistics(
            self._moments, self._visits, self._occupancy, self._log_likelihood, tuple(skipped), self._cross
        )


@kernel
def _add_transitions(
    transitions: Ints, state: Ints, weight: Floats, visits: Floats, occupancy: Floats
) -> None:
    for row in transitions:
        visits[row] += 1
    frames = np.bincount(state, weight).reshape(len(transitions), -1)
    for phone, row in enumerate(transitions):
        for column in range(frames.shape[1]):
            occupancy[row, column] += frames[phone, column]


@kernel
def _add_moments(
    frames: Singles,
    column: int,
    frame: Ints,
    row: Ints,
    weight: Floats,
    occupancy: Floats,
    total: Floats,
    squares: Floats,
    voiced: Floats,
) -> None:
    for entry in range(len(frame)):
        r, w, t = row[entry], weight[entry], frame[entry]
        occupancy[r] += w
        if len(voiced):
            for d in range(total.shape[1]):
                value = frames[t, column + d]
                if not np.isnan(value):
                    voiced[r, d] += w
                    total[r, d] += w * value
                    squares[r, d] += w * value * value
        else:
            for d in range(total.shape[1]):
                value = frames[t, np.uint64(column + d)]
                total[r, d] += w * value
                squares[r, d] += w * value * value


@kernel
def _add_cross(
    frames: Singles, frame: Ints, row: Ints, weight: Floats, x: Floats, xx: Floats, xy: Floats
) -> None:
    _, windows, channels, order = xy.shape
    for entry in range(len(frame)):
        r = row[entry]
        for window in range(windows):
            dependent = frames[frame[entry], window * order :]
            ema = frames[frame[entry], windows * order + window * channels :]
            for c in range(channels):
                weighted = weight[entry] * ema[c]
                x[r, window, c] += weighted
                for d in range(channels):
                    xx[r, window, c, d] += weighted * ema[d]
                for d in range(order):
                    xy[r, window, c, d] += weighted * dependent[d]
