"""The log density of an observation in a state (Ling 2010, eqs. 12 to 14)."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.arrays import Array, Floats, Ints, Singles
from emaflow.features.deltas import observations
from emaflow.features.streams import EMA, Stream, column_ranges
from emaflow.jit import inlined
from emaflow.model.hmms import Hmms

_LEAST_WEIGHT = 1e-5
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


@inlined
def log_density(densities: Densities, state: int, frames: Singles, frame: int) -> float:
    mean, weight, constant, multi_space, _, _ = densities
    plain = mean.shape[1]
    distance = np.float32(0)
    for d in range(plain):
        offset = frames[frame, d] - mean[state, d]
        distance += offset * offset * weight[state, d]
    result = constant[state] - distance
    for d in range(multi_space.shape[2]):
        value = frames[frame, plain + d]
        if np.isnan(value):
            result += multi_space[state, 3, d]
        else:
            result += (
                multi_space[state, 2, d] - (value - multi_space[state, 0, d]) ** 2 * multi_space[state, 1, d]
            )
    return result


@inlined
def subtract_dependency(
    densities: Densities, state: int, frames: Singles, frame: int, residual: Singles
) -> None:
    """Fill the one row of `residual` with the frame, less A x in the dependent stream."""
    blocks, transform = densities.blocks, densities.transform[state]
    _, windows, channels, order = blocks.shape
    for d in range(frames.shape[1]):
        residual[0, d] = frames[frame, d]
    for window in range(windows):
        start = np.uint64(
            window * order
        )  # unsigned, or the index is checked for wrapping and nothing vectorises
        for channel in range(channels):
            x = frames[frame, windows * order + window * channels + channel]
            for d in range(order):
                residual[0, start + np.uint64(d)] -= blocks[transform, window, channel, d] * x
