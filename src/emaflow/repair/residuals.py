"""A regression's error as a Gaussian process in time, which the ends of a gap tell much about."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls

from emaflow.core.arrays import Floats, Ints
from emaflow.repair.session import FRAME_S

COVERAGE = 0.9

# How far from each end of a gap the error is looked at. Closer points would show mainly the sensor's noise.
_ANCHORS_S = np.array([0, 0.02, 0.04, 0.06, 0.1, 0.16, 0.24, 0.36, 0.6, 1.0])

_TIME_SCALES_S = np.array([0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 2.0, np.inf])
_LAGS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 70])
_IS_BRIEF = _TIME_SCALES_S < 0.5
SPEED_FRAMES = 5  # the standard deviation of the window over which speed is averaged
_PRIOR_ANCHORS = 10  # the weight of the usual size of the errors, against their size around a gap
_CHUNK = 10_000  # samples
_LEAST_MM2 = 1e-8


@dataclass(frozen=True, eq=False)
class Residuals:
    """The errors on a sensor's two axes. The brief ones grow with the sensor's speed, and the lasting do not.

    Attributes:
        variances: (2, time scales), in square mm.
        growth: (2,): the brief variances are multiplied by the first, plus the second times the speed.
        quantile: (2,), how many standard deviations hold `COVERAGE` of the errors.
    """

    variances: Floats
    growth: Floats
    quantile: Floats

    @property
    def rms_mm(self) -> Floats:
        return np.sqrt(self.variances.sum(axis=1))

    def given(self, errors: Floats, noise_mm: Floats, times_s: Floats, speed: Floats) -> Floats:
        """From (known, 2) errors at the first times, the (2, rest, 2) mean and deviation at the rest."""
        known, gain = slice(len(errors)), np.sqrt(self.growth[0] + self.growth[1] * speed)

        def covariance(rows: slice) -> Floats:
            parts = _correlations(times_s[known, None] - times_s[rows])
            parts[:, :, _IS_BRIEF] *= np.outer(gain[known], gain[rows])[:, :, None]
            return (parts @ self.variances.T).transpose(2, 0, 1)

        among = covariance(known) + np.eye(known.stop) * (noise_mm[:, None, None] ** 2 + _LEAST_MM2)
        mean, variance = np.zeros((len(gain), 2)), _variance(self.variances, gain**2)
        for first in range(known.stop, len(gain), _CHUNK):
            rows = slice(first, first + _CHUNK)
            weights = np.linalg.solve(among, across := covariance(rows))
            mean[rows] = np.einsum("akt,ka->ta", weights, errors)
            variance[rows] -= (weights * across).sum(axis=1).T
        surprise = np.einsum("ka,ak->", errors, np.linalg.solve(among, errors.T[:, :, None])[:, :, 0]) / 2
        variance *= (_PRIOR_ANCHORS + surprise) / (_PRIOR_ANCHORS + known.stop)
        return np.stack([mean, np.sqrt(variance.clip(0) + noise_mm**2)])[:, known.stop :]


def anchors_of(times: Floats, known: Ints, first: int, stop: int) -> Ints:
    """Those of the `known` rows that are nearest to `_ANCHORS_S` before and after a gap's rows."""
    wanted = np.r_[times[max(first - 1, 0)] - _ANCHORS_S, times[min(stop, len(times) - 1)] + _ANCHORS_S]
    within = np.searchsorted(times, (wanted.min() - FRAME_S, wanted.max() + FRAME_S))
    near = known[slice(*np.searchsorted(known, within))]
    return np.unique(near[np.abs(times[near, None] - wanted).argmin(axis=0)]) if len(near) else near


def speed_of(positions: Floats, runs: Ints | None = None) -> Floats:
    """The local mean of the mm that a (frames, 2) track covers in a frame, within runs of frames."""
    steps = np.linalg.norm(np.diff(positions, axis=0, prepend=positions[:1]), axis=1)
    return gaussian_filter1d(steps if runs is None else steps * (np.diff(runs, prepend=0) == 0), SPEED_FRAMES)


def fit_residuals(errors: Floats, speed: Floats, runs: Ints) -> Residuals:
    """Match how far apart (frames, 2) errors are at each lag within a run of frames, and their whole size."""
    pairs = {lag: same for lag in _LAGS if (same := runs[lag:] == runs[:-lag]).any()}
    apart = {lag: (errors[lag:] - errors[:-lag])[same] ** 2 / 2 + _LEAST_MM2 for lag, same in pairs.items()}
    size = (errors**2).mean(axis=0) + _LEAST_MM2
    wanted = np.vstack([*(squares.mean(axis=0) for squares in apart.values()), size])
    basis = np.vstack([1 - _correlations(np.array(list(pairs)) * FRAME_S), np.ones(len(_TIME_SCALES_S))])
    # Relative misfits count, since the small differences at short lags decide how a gap's ends are continued.
    variances = np.array([nnls(basis / axis[:, None], np.ones(len(axis)))[0] for axis in wanted.T])
    variances *= (size / variances.sum(axis=1))[:, None]

    lag = max(lag for lag in pairs if lag <= SPEED_FRAMES)
    terms = np.column_stack([np.ones(len(speed)), speed])
    growth = nnls(
        terms[lag // 2 :][np.flatnonzero(pairs[lag])], (apart[lag] / apart[lag].mean(axis=0)).mean(axis=1)
    )[0]
    growth = 0.9 * growth + [0.1, 0]  # a sensor that is expected to rest may move all the same
    deviations = np.sqrt(_variance(variances, terms @ growth))
    return Residuals(variances, growth, np.quantile(np.abs(errors) / deviations, COVERAGE, axis=0))


def _variance(variances: Floats, growth: Floats) -> Floats:
    return np.where(_IS_BRIEF, growth[:, None], 1) @ variances.T


def _correlations(lags_s: Floats) -> Floats:
    """The Matérn 5/2 function, with a last axis for the time scales."""
    distance = np.minimum(5**0.5 * np.abs(lags_s)[..., None] / _TIME_SCALES_S, 100)
    return (1 + distance + distance**2 / 3) * np.exp(-distance)
