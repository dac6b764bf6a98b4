"""The log density of an observation in a state (Ling 2010, eqs. 12 to 14)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints, Singles
from emaflow.core.jit import inlined
from emaflow.features.deltas import observations
from emaflow.features.streams import EMA, Stream, column_ranges
from emaflow.hmm.model.hmms import Hmms

_LEAST_WEIGHT = 1e-5
_BLOCK = 4  # frames that are scored together; `_score_block` names a sum for each
_LANES = 8  # rows of a multiple of this length leave no remainder for a scalar loop


class Densities(NamedTuple):
    """Some states' parameters, with columns as in `Scorer.observe`.

    Attributes:
        mean, weight: (states, plain width); the weight is half the precision.
        constant: (states,), the log normaliser of the plain streams.
        multi_space: (states, 4, multi-space width): mean, weight, voiced constant, unvoiced constant.
        blocks: (transforms, windows, channels, order), empty without a dependency.
        transform: (states,), rows of `blocks`.
    """

    mean: Singles
    weight: Singles
    constant: Floats
    multi_space: Floats
    blocks: Singles
    transform: Ints


class Scorer:
    """HMMs laid out for the kernels: any dependent stream and the EMA first, multi-space streams last."""

    def __init__(self, hmms: Hmms) -> None:
        self.dependency = dependency = hmms.dependency
        leading = [dependency.stream, EMA] if dependency else []
        others = [stream for stream in hmms.streams if stream.name not in leading]
        streams = [*map(hmms.stream, leading), *others]
        plain = [stream for stream in streams if not stream.multi_space]
        self._padding = Stream("padding", -sum(stream.width for stream in plain) % _LANES, 1)
        self._layout = [*plain, self._padding, *(stream for stream in streams if stream.multi_space)]
        self.columns = column_ranges(self._layout)
        blocks = dependency.blocks.swapaxes(2, 3) if dependency else np.zeros((0, 0, 0, 0))
        self._blocks = np.ascontiguousarray(blocks, np.float32)
        self._plain: dict[str, tuple[Singles, Singles, Floats]] = {}
        self._multi_space: dict[str, Floats] = {}
        for stream in streams:
            gaussians = hmms.gaussians[stream.name]
            weight = 0.5 / gaussians.variance
            normaliser = -0.5 * np.log(2 * np.pi * gaussians.variance)
            if gaussians.voiced is None:
                mean = gaussians.mean.astype(np.float32)
                self._plain[stream.name] = mean, weight.astype(np.float32), normaliser.sum(axis=1)
            else:
                voiced = gaussians.voiced.clip(_LEAST_WEIGHT, 1 - _LEAST_WEIGHT)
                rows = [gaussians.mean, weight, normaliser + np.log(voiced), np.log1p(-voiced)]
                self._multi_space[stream.name] = np.stack(rows, axis=1)

    def observe(self, statics: Mapping[str, Singles]) -> Singles:
        zeros = np.zeros((len(statics[self._layout[0].name]), self._padding.order), np.float32)
        return observations({**statics, self._padding.name: zeros}, self._layout)

    def densities(self, leaves: Mapping[str, Ints]) -> Densities:
        """Gather the states that use the given (states,) leaves of each stream."""
        states = len(leaves[self._layout[0].name])
        mean, weight = np.zeros((2, states, self.columns[self._padding.name][1]), np.float32)
        constant = np.zeros(states)
        for name, (means, weights, constants) in self._plain.items():
            columns, rows = slice(*self.columns[name]), leaves[name]
            mean[:, columns], weight[:, columns] = means[rows], weights[rows]
            constant += constants[rows]
        multi_space: list[Array] = [table[leaves[name]] for name, table in self._multi_space.items()]
        dependency = self.dependency
        return Densities(
            mean,
            weight,
            constant,
            np.concatenate([np.zeros((states, 4, 0)), *multi_space], axis=2),
            self._blocks,
            dependency.of_leaf[leaves[dependency.stream]] if dependency else np.zeros(0, np.int64),
        )


class Memo(NamedTuple):
    """Each state's log densities on one block of frames, the number of that block, and working space."""

    scores: Floats
    block: Ints
    residuals: Singles


@inlined
def new_memo(densities: Densities, frames: Singles) -> Memo:
    states = len(densities.constant)
    residuals = np.empty((_BLOCK, frames.shape[1]), np.float32)
    return Memo(np.empty((states, _BLOCK)), np.full(states, -1), residuals)


@inlined
def log_density(densities: Densities, memo: Memo, state: int, frames: Singles, frame: int) -> float:
    """Neighbouring frames are scored with it, as loading a state costs more than the arithmetic."""
    block = frame // _BLOCK
    if memo.block[state] != block:
        memo.block[state] = block
        if len(densities.blocks):
            for row in range(_BLOCK):
                source = min(block * _BLOCK + row, len(frames) - 1)
                _subtract_dependency(densities, state, frames, source, memo.residuals, row)
            _score_block(densities, state, memo.residuals, 0, memo.scores)
        else:
            _score_block(densities, state, frames, block * _BLOCK, memo.scores)
    return memo.scores[state, frame % _BLOCK]


@inlined
def _score_block(densities: Densities, state: int, frames: Singles, first: int, scores: Floats) -> None:
    mean, weight, constant, multi_space, _, _ = densities
    plain, last = mean.shape[1], len(frames) - 1
    rows = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
    # Only sums with names of their own stay in registers.
    sum0 = sum1 = sum2 = sum3 = np.float32(0)
    for d in range(plain):
        centre, scale = mean[state, d], weight[state, d]
        sum0 += (frames[rows[0], d] - centre) ** 2 * scale
        sum1 += (frames[rows[1], d] - centre) ** 2 * scale
        sum2 += (frames[rows[2], d] - centre) ** 2 * scale
        sum3 += (frames[rows[3], d] - centre) ** 2 * scale
    distances = sum0, sum1, sum2, sum3
    for row in range(_BLOCK):
        scores[state, row] = constant[state] - distances[row]
    for d in range(multi_space.shape[2]):
        centre, scale = multi_space[state, 0, d], multi_space[state, 1, d]
        voiced, unvoiced = multi_space[state, 2, d], multi_space[state, 3, d]
        for row in range(_BLOCK):
            value = frames[rows[row], plain + d]
            scores[state, row] += unvoiced if np.isnan(value) else voiced - (value - centre) ** 2 * scale


@inlined
def _subtract_dependency(
    densities: Densities, state: int, frames: Singles, frame: int, residuals: Singles, row: int
) -> None:
    """Fill a row of `residuals` with the frame, less A x in the dependent stream."""
    blocks, transform = densities.blocks, densities.transform[state]
    _, windows, channels, order = blocks.shape
    for d in range(frames.shape[1]):
        residuals[row, d] = frames[frame, d]
    for window in range(windows):
        # Unsigned, or the index is checked for wrapping and nothing vectorises.
        start = np.uint64(window * order)
        for channel in range(channels):
            x = frames[frame, windows * order + window * channels + channel]
            for d in range(order):
                residuals[row, start + np.uint64(d)] -= blocks[transform, window, channel, d] * x
