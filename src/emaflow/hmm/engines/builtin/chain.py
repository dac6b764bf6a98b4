"""Forward-backward and Viterbi along a known chain of states, in a band around the likely paths."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints, Singles
from emaflow.core.jit import inner_loop, kernel
from emaflow.hmm.engines.builtin.densities import Densities, Memo, log_density, new_memo

LEAST_POSTERIOR = float(np.exp(-10))
_MOST_CELLS = 80_000_000  # a band that outgrows this has lost its way, and would fill the memory
_NEGLIGIBLE_NATS = 25.0
_NEGLIGIBLE_SHARE = 1e-11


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
    per_span = len(stay) // (len(boundaries) - 1)
    span = np.repeat(np.arange(len(boundaries) - 1), np.diff(boundaries))
    lowest = span * per_span
    # States that the start cannot reach in time stay in the search. If the beam leaves only those, it has
    # lost the true path, and failing is better than squeezing the first phones into a frame per state.
    highest = lowest + per_span - 1
    shares, offsets, log_likelihood = _backward(
        densities, np.log(stay), np.log1p(-stay), frames, lowest, highest, beam, viterbi
    )
    if not np.isfinite(log_likelihood):
        return None
    return Posteriors(*_forward(shares, offsets, len(stay), LEAST_POSTERIOR), log_likelihood)


@kernel
def grown(array: Array) -> Array:
    larger = np.empty(2 * len(array), array.dtype)
    for i in range(len(array)):
        larger[i] = array[i]
    return larger


@kernel
def _backward(
    densities: Densities,
    log_stay: Floats,
    log_leave: Floats,
    frames: Singles,
    lowest: Ints,
    highest: Ints,
    beam: float,
    viterbi: bool,
) -> tuple[Singles, Ints, float]:
    """Find the likelihood, and P(stay | state, all later frames) at `offsets[frame] + state`."""
    states = len(log_stay)
    beta = np.full(states + 1, -np.inf)
    beta[states] = 0.0
    shares = np.empty(32 * len(frames) + states, np.float32)
    offsets = np.empty(len(frames), np.int64)
    memo = new_memo(densities, frames)
    low, high, used = states, states, 0
    for frame in range(len(frames) - 1, -1, -1):
        if used + states > len(shares):
            shares = grown(shares)
        later_high = high
        low, high = max(low - 1, lowest[frame]), min(high, highest[frame])
        offsets[frame] = used - low
        used += high - low + 1
        best = _step_back(densities, log_stay, log_leave, frames, frame, low, high, viterbi, beta, shares,
                          offsets[frame], memo)  # fmt: skip
        if not best > -np.inf or used > _MOST_CELLS:
            return shares, offsets, -np.inf
        while not beta[low] >= best - beam:
            beta[low] = -np.inf
            low += 1
        while not beta[high] >= best - beam:
            high -= 1
        for state in range(high + 1, later_high + 1):
            beta[state] = -np.inf
    return shares, offsets, beta[0]


@inner_loop
def _step_back(
    densities: Densities,
    log_stay: Floats,
    log_leave: Floats,
    frames: Singles,
    frame: int,
    low: int,
    high: int,
    viterbi: bool,
    beta: Floats,
    shares: Singles,
    offset: int,
    memo: Memo,
) -> float:
    best = -np.inf
    for state in range(low, high + 1):
        stays, leaves = log_stay[state] + beta[state], log_leave[state] + beta[state + 1]
        score, share, gap = max(stays, leaves), 1.0, abs(stays - leaves)
        if gap < _NEGLIGIBLE_NATS and not viterbi:
            share = 1 / (1 + np.exp(-gap))
            score -= np.log(share)
        shares[offset + state] = share if stays >= leaves else 1 - share
        score += log_density(densities, memo, state, frames, frame)
        beta[state] = score
        if score > best:
            best = score
    return best


@kernel
def _forward(shares: Singles, offsets: Ints, states: int, least: float) -> tuple[Ints, Ints, Floats]:
    """Carry the weight forward from the first state; the shares already know the future."""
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
            if weight >= least:
                entry_frame[used], entry_state[used], entry_weight[used] = frame, state, weight
                used += 1
            if weight > _NEGLIGIBLE_SHARE:
                mass[state] = weight * shares[offsets[frame] + state]
                mass[state + 1] += weight - mass[state]
        if mass[high + 1] > 0:
            high += 1
        while mass[low] == 0:
            low += 1
    return entry_frame[:used], entry_state[:used], entry_weight[:used]
