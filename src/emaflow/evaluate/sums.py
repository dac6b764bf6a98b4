"""Additive sums from which every error measure follows, however frames are grouped."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from emaflow.core.arrays import Bools, Floats

STILL_MM = 1e-3  # a smaller standard deviation is rounding noise
TERMS = 6


@dataclass(frozen=True, eq=False)
class Sums:
    """Sums over frames of measured (m) and predicted (p) positions. Each measure is (..., channels).

    A measure is NaN where it is undefined: without frames, or relative to a channel that stands still.

    Attributes:
        values: (..., channels, 6), the sums of 1, m, p, m², p² and (p - m)².
    """

    values: Floats

    def __getitem__(self, index: Any) -> "Sums":
        return Sums(self.values[index])

    def total(self) -> "Sums":
        return Sums(self.values.sum(axis=0))

    @property
    def frames(self) -> Floats:
        return self.values[..., 0]

    @property
    def rmse(self) -> Floats:
        return np.sqrt(self._mean(5))

    @property
    def measured_sd(self) -> Floats:
        return self._sd(1, 3)

    @property
    def predicted_sd(self) -> Floats:
        return self._sd(2, 4)

    @property
    def nrmse(self) -> Floats:
        return ratio(self.rmse, self.measured_sd)

    @property
    def movement_size(self) -> Floats:
        return ratio(self.predicted_sd, self.measured_sd)

    @property
    def r(self) -> Floats:
        """Pearson's correlation; 0 if either side stands still."""
        product = (self._mean(3) + self._mean(4) - self._mean(5)) / 2
        covariance = product - self._mean(1) * self._mean(2)
        spread = self.measured_sd * self.predicted_sd
        return np.where(spread == 0, 0.0, ratio(covariance, spread)).clip(-1, 1)

    def _mean(self, term: int) -> Floats:
        return ratio(self.values[..., term], self.frames)

    def _sd(self, linear: int, square: int) -> Floats:
        sd = np.sqrt(np.maximum(self._mean(square) - self._mean(linear) ** 2, 0))
        return np.where(sd < STILL_MM, 0.0, sd)


def sum_frames(measured: Floats, predicted: Floats) -> Floats:
    """The (channels, 6) values of `Sums` for (frames, channels) positions, skipping unmeasured ones."""
    seen: Bools = np.isfinite(measured)
    m, p = np.where(seen, measured, 0.0), np.where(seen, predicted, 0.0)
    return np.stack([term.sum(axis=0) for term in (seen, m, p, m * m, p * p, (p - m) ** 2)], axis=-1)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, giving NaN where `bottom` is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)


def channel_mean(values: Floats) -> Floats:
    """Average the last axis over the channels on which the measure is defined."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))
