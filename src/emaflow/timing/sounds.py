"""How each third of each phone sounds: Gaussians that share one covariance, so that few data suffice."""

from dataclasses import dataclass

import numpy as np

from emaflow.arrays import Bools, Floats, Singles
from emaflow.timing.chain import PARTS

SILENCE, ANY_SPEECH, FIRST_PHONE = 0, 1, 2  # units

_PRIOR_FRAMES = 20.0
_NOISE_NATS = 4.0
_CMN = 0.0
_NC = 12
_DIAG = 0.0


@dataclass(frozen=True, eq=False)
class Sounds:
    """Log-likelihoods, but for a term that all units share, are linear in the features.

    Attributes:
        weights: (units, PARTS, features + 1); the last is the constant.
    """

    weights: Floats

    def scores(self, features: Floats, trust: float) -> Floats:
        """(units, PARTS, frames), scaled by `trust`, as neighbouring frames say much the same."""
        scores = (trust * self.weights.reshape(-1, features.shape[1]) @ features.T).reshape(
            -1, PARTS, len(features)
        )
        # A breath or a click in a pause must not draw a phone to it.
        scores[SILENCE] = np.maximum(scores[SILENCE], scores[ANY_SPEECH] - trust * _NOISE_NATS)
        return scores


def describe(mfcc: Singles) -> Floats:
    """For each 10 ms between two frames: the MFCCs, their slopes and a one."""
    padded = np.pad(mfcc.astype(np.float64), ((1, 1), (0, 0)), "edge")[:, [*range(_NC), 12]]
    padded[:, :-1] -= _CMN * padded[1:-1][loud(mfcc[:, -1]), :-1].mean(0)
    before, left, right, after = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    return np.column_stack([(left + right) / 2, (after + right - left - before) / 4, np.ones(len(left))])


def loud(log_energy: Floats | Singles) -> Bools:
    """A first guess at which frames are speech: the loud ones, and gaps short enough to be closures."""
    high = np.sort(log_energy)[-min(10, len(log_energy))]
    low = np.percentile(log_energy, 3)
    frames = np.flatnonzero(log_energy >= min(low + 0.3 * (high - low), high - 3))
    result = np.zeros(len(log_energy), bool)
    result[frames] = True
    for gap in np.flatnonzero((np.diff(frames) > 1) & (np.diff(frames) < 15)):
        result[frames[gap] : frames[gap + 1]] = True
    return result


def fit_sounds(sums: Floats, scatter: Floats) -> Sounds:
    """Each part's mean is drawn towards its phone's, and that towards the mean of all speech.

    Args:
        sums: (units, PARTS, features + 1), of the described frames, by occupancy.
        scatter: (features + 1, features + 1), the sum of their outer products.
    """

    def mean(total: Floats, prior: Floats) -> Floats:
        return (total[..., :-1] + _PRIOR_FRAMES * prior) / (total[..., -1:] + _PRIOR_FRAMES)

    overall = scatter[-1, :-1] / max(scatter[-1, -1], 1)
    speech = mean(sums[ANY_SPEECH:].sum(axis=(0, 1)), overall)
    means = mean(sums, mean(sums.sum(axis=1, keepdims=True), speech))
    means[SILENCE], means[ANY_SPEECH] = mean(sums[SILENCE].sum(axis=0), overall), speech

    flat, totals = means.reshape(-1, len(overall)), sums.reshape(-1, len(overall) + 1)
    cross = flat.T @ totals[:, :-1]
    within = scatter[:-1, :-1] - cross - cross.T + (flat.T * totals[:, -1]) @ flat
    within = (1 - _DIAG) * within + _DIAG * np.diag(np.diag(within))
    covariance = (within + np.eye(len(overall))) / (scatter[-1, -1] + 1)
    slopes = np.linalg.solve(covariance, (flat - overall).T).T
    constants = -0.5 * (slopes * (flat + overall)).sum(axis=1)
    return Sounds(np.column_stack([slopes, constants]).reshape(sums.shape))
