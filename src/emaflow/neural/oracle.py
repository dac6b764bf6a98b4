"""Natural durations: the state sequence that passes closest to the measured EMA, and inputs made from it."""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.features.streams import EMA, FEATURE_SETS, Stream
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units
from emaflow.neural.ensemble import Inputs
from emaflow.neural.phones import locate

STATE_FRAMING = FEATURE_SETS["lsf"]
STATES = STATE_FRAMING.states

_PASSES = 8
_PRIOR_FRAMES = 2.0
_USUAL_STATE_S = 0.02


def fit_targets(utterances: Sequence[Utterance], units: int) -> tuple[Floats, list[Ints]]:
    """Viterbi training from the phones' boundaries.

    Returns:
        Each state's mean position in mm, (units, STATES, channels), and the utterances' state durations.
    """
    durations = [_equal_shares(utterance) for utterance in utterances]
    for _ in range(_PASSES):
        targets = _mean_positions(utterances, durations, units)
        found = closest_paths(targets, utterances)
        durations = [old if new is None else new for old, new in zip(durations, found, strict=True)]
    return targets, durations


def closest_paths(targets: Floats, utterances: Sequence[Utterance]) -> list[Ints | None]:
    """With one variance for all and no preference for any duration, Viterbi minimises the squared error."""
    from emaflow.hmm.engines.builtin.engine import BuiltinEngine  # numba is slow to import

    units, _, channels = targets.shape
    means = targets.reshape(-1, channels)
    variance = np.full(means.shape, means.var(axis=0).mean() + 1.0)
    gaussians = {EMA: Gaussians(means, variance, variance[0])}
    hmms = Hmms((Stream(EMA, channels, 1),), gaussians, np.full((units, STATES), 0.5))
    leaves = np.arange(len(means)).reshape(units, STATES)
    return BuiltinEngine().align(hmms, Units({EMA: leaves}, np.arange(units)), utterances)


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


def _equal_shares(utterance: Utterance) -> Ints:
    assert utterance.boundaries is not None
    return np.diff(np.diff(utterance.boundaries)[:, None] * np.arange(STATES + 1) // STATES)


def _mean_positions(utterances: Sequence[Utterance], durations: Sequence[Ints], units: int) -> Floats:
    """Each state's mean is drawn towards its phone's, and that towards the overall mean."""
    sums = np.zeros((units, STATES, utterances[0].statics[EMA].shape[1]))
    counts = np.zeros((units, STATES, 1))
    for utterance, lengths in zip(utterances, durations, strict=True):
        totals = np.add.reduceat(utterance.statics[EMA], lengths.cumsum() - lengths.ravel(), dtype=np.float64)
        np.add.at(sums, utterance.units, totals.reshape(*lengths.shape, -1))
        np.add.at(counts, utterance.units, lengths[..., None])
    mean = sums.sum(axis=(0, 1)) / counts.sum()
    for axis in (1, ()):
        mean = (sums.sum(axis, keepdims=True) + _PRIOR_FRAMES * mean) / (
            counts.sum(axis, keepdims=True) + _PRIOR_FRAMES
        )
    return mean
