"""A Gaussian for each third of each phone. They share one covariance, so that few data suffice."""

from dataclasses import dataclass

import numpy as np

from emaflow.alignment.chain import PARTS
from emaflow.core.arrays import Bools, Floats, Singles

SILENCE, ANY_SPEECH, FIRST_PHONE = 0, 1, 2  # units

# Log energy and 8 cepstra: higher ones say more of a high voice's pitch than of its phones.
MFCC_COLUMNS = (12, *range(8))

_PRIOR_FRAMES = 80.0
_NOISE_NATS = 4.0


@dataclass(frozen=True, eq=False)
class AcousticModel:
    """Log-likelihoods, but for a term that all units share, are linear in the features.

    Attributes:
        weights: (units, PARTS, features); the last is the constant.
    """

    weights: Floats

    def scores(self, features: Floats, acoustic_scale: float) -> Floats:
        """(units, PARTS, frames), scaled by `acoustic_scale`, as neighbouring frames say much the same."""
        weights = self.weights.reshape(-1, features.shape[1])
        scores = (acoustic_scale * weights @ features.T).reshape(-1, PARTS, len(features))
        # A breath or a click in a pause must not draw a phone to it.
        scores[SILENCE] = np.maximum(scores[SILENCE], scores[ANY_SPEECH] - acoustic_scale * _NOISE_NATS)
        return scores


def frame_features(frames: Singles, columns: tuple[int, ...]) -> Floats:
    """For each 10 ms between two frames: the columns, their slopes and a one. The first is log energy."""
    padded = np.pad(frames[:, columns].astype(np.float64), ((1, 1), (0, 0)), "edge")
    before, left, right, after = padded[:-3], padded[1:-2], padded[2:-1], padded[3:]
    return np.column_stack([(left + right) / 2, (after + right - left - before) / 4, np.ones(len(left))])


def loud(features: Floats) -> Bools:
    """A first guess at the frames of speech: the loud ones, and gaps short enough to be closures."""
    log_energy = features[:, 0]
    high = np.sort(log_energy)[-min(10, len(log_energy))]
    low = np.percentile(log_energy, 3)
    frames = np.flatnonzero(log_energy >= min(low + 0.3 * (high - low), high - 3))
    result = np.zeros(len(log_energy), bool)
    result[frames] = True
    for gap in np.flatnonzero((np.diff(frames) > 1) & (np.diff(frames) < 15)):
        result[frames[gap] : frames[gap + 1]] = True
    return result


def fit_acoustic_model(sums: Floats, scatter: Floats) -> AcousticModel:
    """Each part's mean is drawn towards its phone's, and that towards the mean of all speech.

    Args:
        sums: (units, PARTS, features), of the frames' features, by occupancy.
        scatter: (features, features), the sum of their outer products.
    """

    def mean(total: Floats, prior: Floats) -> Floats:
        return (total[..., :-1] + _PRIOR_FRAMES * prior) / (total[..., -1:] + _PRIOR_FRAMES)

    overall = scatter[-1, :-1] / max(scatter[-1, -1], 1)
    speech = mean(sums[ANY_SPEECH:].sum(axis=(0, 1)), overall)
    means = mean(sums, mean(sums.sum(axis=1, keepdims=True), speech))
    means[SILENCE], means[ANY_SPEECH] = mean(sums[SILENCE].sum(axis=0), overall), speech

    flat, totals = means.reshape(-1, len(overall)), sums.reshape(-1, len(scatter))
    cross = flat.T @ totals[:, :-1]
    within = scatter[:-1, :-1] - cross - cross.T + (flat.T * totals[:, -1]) @ flat
    covariance = (within + np.eye(len(overall))) / (scatter[-1, -1] + 1)
    slopes = np.linalg.solve(covariance, (flat - overall).T).T
    constants = -0.5 * (slopes * (flat + overall)).sum(axis=1)
    return AcousticModel(np.column_stack([slopes, constants]).reshape(sums.shape))
