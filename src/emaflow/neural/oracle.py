"""Natural durations: the state sequence that passes closest to the measured EMA, and inputs made from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.features.streams import FEATURE_SETS
from emaflow.neural.ensemble import Inputs
from emaflow.neural.phones import locate

STATE_FRAMING = FEATURE_SETS["lsf"]
STATES = STATE_FRAMING.states

_PASSES = 8
_PRIOR_FRAMES = 2.0
_USUAL_STATE_S = 0.02


@dataclass(frozen=True, eq=False)
class MeasuredPhones:
    """An utterance's (frames, channels) positions, its phones' numbers, and their boundaries in frames."""

    positions: Singles
    units: Ints
    boundaries: Ints


def fit_targets(utterances: Sequence[MeasuredPhones], units: int) -> tuple[Floats, list[Ints]]:
    """Viterbi training from the phones' boundaries.

    Returns:
        Each state's mean position in mm, (units, STATES, channels), and the utterances' state durations.
    """
    durations = [_equal_shares(utterance) for utterance in utterances]
    for _ in range(_PASSES):
        targets = _mean_positions(utterances, durations, units)
        found = [closest_path(targets[each.units], each.positions) for each in utterances]
        durations = [old if new is None else new for old, new in zip(durations, found, strict=True)]
    return targets, durations


def closest_path(targets: Floats, positions: Singles) -> Ints | None:
    """The (phones, STATES) durations with the least squared error; None if the frames are too few.

    Args:
        targets: (phones, STATES, channels).
        positions: (frames, channels); NaN counts for nothing.
    """
    means = targets.reshape(-1, targets.shape[2])
    slack = len(positions) - len(means)
    if slack < 0:
        return None
    # State s ends after frame s + k, for a k up to the slack. `costs` has the least for each k.
    costs = np.r_[0, np.full(slack, np.inf)]
    entries = []
    for state, mean in enumerate(means):
        errors = np.nansum((positions[state : state + slack + 1] - mean) ** 2, axis=1)
        totals = errors.cumsum()
        entries.append(costs - totals + errors)
        costs = totals + np.minimum.accumulate(entries[-1])
    extra = [slack]
    for entry in reversed(entries):
        extra.append(int(entry[: extra[-1] + 1].argmin()))
    return (1 + np.diff(extra[::-1])).reshape(-1, STATES)


def with_states(phones: Inputs, targets: Floats, units: Ints, durations: Ints) -> Inputs:
    """Add to the phones' inputs each frame's state: its target, its rank in the phone and its length."""
    state, since, until = locate(np.r_[0, durations.cumsum()] * STATE_FRAMING.frame_s, len(phones.frames))
    relative = targets - targets.mean(axis=(0, 1))
    columns = [
        relative[units].reshape(durations.size, -1)[state] / max(relative.std(), 1e-3),
        state[:, None] % STATES == np.arange(STATES),
        np.log((since + until) / _USUAL_STATE_S).clip(max=3) / 2,
        np.exp(-since / _USUAL_STATE_S),
        np.exp(-until / _USUAL_STATE_S),
    ]
    frames: Singles = np.hstack([phones.frames, *columns], dtype=np.float32)
    return Inputs(frames, phones.summary, phones.speech)


def phone_boundaries(durations: Ints) -> Floats:
    return np.r_[0, durations.sum(axis=1).cumsum()] * STATE_FRAMING.frame_s


def _equal_shares(utterance: MeasuredPhones) -> Ints:
    return np.diff(np.diff(utterance.boundaries)[:, None] * np.arange(STATES + 1) // STATES)


def _mean_positions(utterances: Sequence[MeasuredPhones], durations: Sequence[Ints], units: int) -> Floats:
    """Each state's mean is drawn towards its phone's, and that towards the overall mean."""
    sums, counts = np.zeros((2, units, STATES, utterances[0].positions.shape[1]))
    for utterance, lengths in zip(utterances, durations, strict=True):
        starts = lengths.cumsum() - lengths.ravel()
        for table, values in (
            (sums, np.nan_to_num(utterance.positions)),
            (counts, ~np.isnan(utterance.positions)),
        ):
            totals = np.add.reduceat(values, starts, dtype=np.float64)
            np.add.at(table, utterance.units, totals.reshape(*lengths.shape, -1))
    mean = sums.sum(axis=(0, 1)) / counts.sum(axis=(0, 1))
    for axis in (1, ()):
        mean = (sums.sum(axis, keepdims=True) + _PRIOR_FRAMES * mean) / (
            counts.sum(axis, keepdims=True) + _PRIOR_FRAMES
        )
    return mean
