"""Posteriors of a semi-Markov chain: segments in a fixed order, each with its own prior on length.

A segment of d frames gives a third of them to each of its unit's three parts. It may then be stretched,
frame by frame, on its last part, so that any length is possible.
"""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.core.jit import kernel

PARTS = 3

_NEGLIGIBLE_NATS = 12.0
_NEGLIGIBLE_MASS = 1e-7
_NEVER = -1e30  # finite, so that differences are never NaN


@dataclass(frozen=True, eq=False)
class Chain:
    """Segments in order. Weights are logs, and need not sum to one.

    Attributes:
        units: (segments,), which unit scores each.
        lengths: (segments, longest + 1), the weight of each length in frames, -inf if it is not allowed.
            Length 0 skips the segment, and cannot be stretched.
        stretch: (segments,), the weight of each further frame.
    """

    units: Ints
    lengths: Floats
    stretch: Floats

    def __getitem__(self, segments: slice) -> "Chain":
        return Chain(self.units[segments], self.lengths[segments], self.stretch[segments])

    @property
    def shortest(self) -> Ints:
        return np.isfinite(self.lengths).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Posterior:
    """What is expected over all paths.

    Attributes:
        starts: (segments + 1, frames + 1), the probability that a segment starts at a frame.
        durations: (segments,), in frames.
        skips: (segments,), the probability of length 0.
        occupancy: (units, PARTS, frames).
    """

    starts: Floats
    durations: Floats
    skips: Floats
    occupancy: Floats


def posterior(chain: Chain, scores: Floats, done: int | None = None) -> Posterior:
    """Run forward-backward over frames that the chain can fill.

    Args:
        scores: (units, PARTS, frames), log-likelihoods.
        done: How many segments, at least, the frames must get through. All of them by default.
    """
    segments = len(chain.units)
    sums, reached, filled = _forward_pass(chain, scores)
    done = segments if done is None else done
    starts = np.zeros_like(reached)
    ends = np.exp(reached[done:, -1] - reached[done:, -1].max())
    starts[done:, -1] = ends / ends.sum()
    durations, skips = np.zeros((2, segments))
    steps = np.zeros_like(sums)
    _backward(
        sums, chain.units, chain.lengths, chain.stretch, reached, filled, starts, durations, skips, steps
    )
    return Posterior(starts, durations, skips, steps.cumsum(axis=2)[:, :, :-1])


def log_likelihood(chain: Chain, scores: Floats) -> float:
    """Of all the ways in which the chain can fill the frames."""
    return float(_forward_pass(chain, scores)[1][-1, -1])


def _forward_pass(chain: Chain, scores: Floats) -> tuple[Floats, Floats, Floats]:
    frames = scores.shape[2]
    sums = np.zeros((len(scores), PARTS, frames + 1))
    np.cumsum(scores, axis=2, out=sums[:, :, 1:])
    reached, filled = np.full((2, len(chain.units) + 1, frames + 1), _NEVER)
    _forward(sums, chain.units, chain.lengths, chain.stretch, reached, filled)
    return sums, reached, filled


@kernel
def _log_add(a: float, b: float) -> float:
    gap = abs(a - b)
    return max(a, b) + (np.log1p(np.exp(-gap)) if gap < _NEGLIGIBLE_NATS else 0.0)


@kernel
def _forward(
    sums: Floats, units: Ints, lengths: Floats, stretch: Floats, reached: Floats, filled: Floats
) -> None:
    """reached[n, t] weighs the paths that start segment n at t; filled[n, t] those that end it, unskipped."""
    points = sums.shape[2]
    terms, peaks, totals = np.empty((lengths.shape[1], points)), np.empty(points), np.empty(points)
    reached[0, 0] = 0.0
    for n in range(len(units)):
        first, second, third = sums[units[n], 0], sums[units[n], 1], sums[units[n], 2]
        for t in range(points):
            peaks[t], totals[t] = _NEVER, 0.0
        for d in range(1, min(lengths.shape[1], points)):
            if lengths[n, d] > _NEVER:
                edge = (d + 1) // 3
                entry, term, peak, weight = reached[n], terms[d, d:], peaks[d:], lengths[n, d]
                end1, start2 = first[edge:], second[edge:]
                end2, start3 = second[d - edge :], third[d - edge :]
                for s in range(points - d):
                    value = entry[s] + weight + end1[s] - first[s] + end2[s] - start2[s] - start3[s]
                    term[s] = value
                    peak[s] = value if value > peak[s] else peak[s]
        for d in range(1, min(lengths.shape[1], points)):
            if lengths[n, d] > _NEVER:
                term, peak, total = terms[d, d:], peaks[d:], totals[d:]
                for s in range(points - d):
                    total[s] += _exp_of_negative(term[s] - peak[s])
        for t in range(points):
            if t > 0:
                stretched = filled[n, t - 1] + stretch[n] + third[t] - third[t - 1]
                fresh = peaks[t] + third[t] + (np.log(totals[t]) if totals[t] > 1 else 0.0)
                filled[n, t] = _log_add(fresh, stretched)
            reached[n + 1, t] = _log_add(filled[n, t], reached[n, t] + lengths[n, 0])


@kernel
def _exp_of_negative(x: float) -> float:
    """exp(x) to within 1e-7, in arithmetic that vectorises, as the library's does not."""
    x = (x if x > -30.0 else -30.0) / 64
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24))))
    return y**64


@kernel
def _backward(
    sums: Floats,
    units: Ints,
    lengths: Floats,
    stretch: Floats,
    reached: Floats,
    filled: Floats,
    starts: Floats,
    durations: Floats,
    skips: Floats,
    steps: Floats,
) -> None:
    """Hand each probability back to the ways of getting there. `steps` gets the occupancy's differences."""
    for n in range(len(units) - 1, -1, -1):
        first, second, third = sums[units[n], 0], sums[units[n], 1], sums[units[n], 2]
        step, mass = steps[units[n]], 0.0
        for t in range(sums.shape[2] - 1, -1, -1):
            if starts[n + 1, t] > _NEGLIGIBLE_MASS:
                skipped = starts[n + 1, t] * np.exp(reached[n, t] + lengths[n, 0] - reached[n + 1, t])
                starts[n, t] += skipped
                skips[n] += skipped
                mass += starts[n + 1, t] - skipped
            if mass < _NEGLIGIBLE_MASS or t == 0:
                mass = 0.0
                continue
            whole = mass
            for d in range(1, min(lengths.shape[1], t + 1)):
                if lengths[n, d] > _NEVER:
                    s, a, b = t - d, t - d + (d + 1) // 3, t - (d + 1) // 3
                    score = first[a] - first[s] + second[b] - second[a] + third[t] - third[b]
                    share = whole * np.exp(reached[n, s] + lengths[n, d] + score - filled[n, t])
                    starts[n, s] += share
                    durations[n] += share * d
                    step[0, s] += share
                    step[0, a] -= share
                    step[1, a] += share
                    step[1, b] -= share
                    step[2, b] += share
                    step[2, t] -= share
            mass = whole * np.exp(filled[n, t - 1] + stretch[n] + third[t] - third[t - 1] - filled[n, t])
            durations[n] += mass
            step[2, t - 1] += mass
            step[2, t] -= mass
