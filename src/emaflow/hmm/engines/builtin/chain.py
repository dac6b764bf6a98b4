"""Forward-backward and Viterbi along a known chain of states, in a band around the likely paths."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints, Singles
from emaflow.core.jit import inlined, kernel
from emaflow.hmm.engines.builtin.densities import BLOCK, Densities, score_block

LEAST_POSTERIOR = float(np.exp(-10))
_MOST_CELLS = 80_000_000  # a band that outgrows this has lost its way, and would fill the memory
_NEGLIGIBLE_SHARE = 1e-11
# log(1 + exp(-gap)) for gaps of up to 20 nats. Interpolated, it is right to 2e-6.
_STEPS_PER_NAT = 128
_LOG_ADD = np.log1p(np.exp(-np.arange(20 * _STEPS_PER_NAT + 2) / _STEPS_PER_NAT))


@dataclass(frozen=True, eq=False)
class Posteriors:
    """The (entries,) frames and states of a chain that hold any weight, in time order."""

    frame: Ints
    state: Ints
    weight: Floats
    log_likelihood: float


def posteriors(
    densities: Densities,
    stay: Floats,
    frames: Singles,
    *,
    beam: float,
    viterbi: bool = False,
    boundaries: Ints | None = None,
) -> Posteriors | None:
    """Weigh all paths, or give all weight to the best. None if no path survives the beam.

    Args:
        stay: (states,), self-loop probabilities.
        boundaries: (phones + 1,) frames, to keep each phone's states within its own span.
    """
    if len(frames) < len(stay):
        return None
    if boundaries is None:
        boundaries = np.array([0, len(frames)])
    log_odds, offsets, log_likelihood = _backward(densities, stay, frames, boundaries, beam, viterbi)
    if not np.isfinite(log_likelihood):
        return None
    return Posteriors(*_forward(log_odds, offsets, len(stay), viterbi), log_likelihood)


@kernel
def grown(array: Array) -> Array:
    larger = np.empty(2 * len(array), array.dtype)
    for i in range(len(array)):
        larger[i] = array[i]
    return larger


@kernel
def _backward(
    densities: Densities, stay: Floats, frames: Singles, boundaries: Ints, beam: float, viterbi: bool
) -> tuple[Singles, Ints, float]:
    """Find the likelihood, and at `offsets[frame] + state` the log odds of staying, given later frames.

    States that the start cannot reach in time stay in the search. If the beam leaves only those, it has lost
    the true path, and failing is better than squeezing the first phones into a frame per state.
    """
    states, log_stay, log_leave = len(stay), np.log(stay), np.log1p(-stay)
    per_span = states // (len(boundaries) - 1)
    lowest = np.empty(len(frames), np.int64)
    for span in range(len(boundaries) - 1):
        lowest[boundaries[span] : boundaries[span + 1]] = span * per_span
    beta = np.full(states + 1, -np.inf)
    beta[states] = 0.0
    log_odds = np.empty(64 * len(frames) + states, np.float32)
    offsets = np.empty(len(frames), np.int64)
    scores = np.empty((BLOCK, states))
    low, high, used, unscored = states, states, 0, states
    for frame in range(len(frames) - 1, -1, -1):
        if used + states > len(log_odds):
            log_odds = grown(log_odds)
        later_high, row = high, frame % BLOCK
        low, high = max(low - 1, lowest[frame]), min(high, lowest[frame] + per_span - 1)
        if row == BLOCK - 1:
            unscored = high + 1
        if low < unscored:
            wanted = max(low - row // 2, lowest[frame - row])
            score_block(densities, wanted, unscored, frames, frame - row, scores)
            unscored = wanted
        offsets[frame], best = used - low, -np.inf
        for state in range(np.uint64(low), np.uint64(high + 1)):
            stays, leaves = log_stay[state] + beta[state], log_leave[state] + beta[state + np.uint64(1)]
            log_odds[used] = stays - leaves
            used += 1
            score = max(stays, leaves) + scores[row, state]
            if not viterbi:
                score += _log_add_excess(abs(stays - leaves))
            beta[state] = score
            if score > best:
                best = score
        if not best > -np.inf or used > _MOST_CELLS:
            return log_odds, offsets, -np.inf
        while not beta[low] >= best - beam:
            beta[low] = -np.inf
            low += 1
        while not beta[high] >= best - beam:
            high -= 1
        for dropped in range(high + 1, later_high + 1):
            beta[dropped] = -np.inf
    return log_odds, offsets, beta[0]


@inlined
def _log_add_excess(gap: float) -> float:
    """By how much the log of a sum exceeds that of the larger term."""
    steps, most = gap * _STEPS_PER_NAT, len(_LOG_ADD) - 2.0
    steps = steps if steps < most else most
    step = np.uint32(steps)
    return float(_LOG_ADD[step] + (steps - step) * (_LOG_ADD[step + np.uint32(1)] - _LOG_ADD[step]))


@kernel
def _forward(log_odds: Singles, offsets: Ints, states: int, viterbi: bool) -> tuple[Ints, Ints, Floats]:
    """Carry the weight forward from the first state; the odds already know the future."""
    mass = np.zeros(states + 1)
    mass[0] = 1.0
    size = 2 * len(offsets) + states
    entry_frame, entry_state, entry_weight = (
        np.empty(size, np.int64),
        np.empty(size, np.int64),
        np.empty(size),
    )
    low, high, used = 0, 0, 0
    for frame in range(len(offsets)):
        if used + states > len(entry_frame):
            entry_frame, entry_state, entry_weight = (
                grown(entry_frame),
                grown(entry_state),
                grown(entry_weight),
            )
        for state in range(high, low - 1, -1):
            weight = mass[state]
            mass[state] = 0.0
            if weight >= LEAST_POSTERIOR:
                entry_frame[used], entry_state[used], entry_weight[used] = frame, state, weight
                used += 1
            if weight > _NEGLIGIBLE_SHARE:
                odds = log_odds[offsets[frame] + state]
                # In single precision, as in HTS, a frame that is all but certain counts as exactly one.
                mass[state] = weight * np.float32(odds >= 0 if viterbi else 1 / (1 + np.exp(-odds)))
                mass[state + 1] += weight - mass[state]
        if mass[high + 1] > 0:
            high += 1
        while mass[low] == 0:
            low += 1
    return entry_frame[:used], entry_state[:used], entry_weight[:used]
