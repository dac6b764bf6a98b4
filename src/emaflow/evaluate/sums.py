"""Additive sums from which every error measure follows, however frames are grouped."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints

STILL_MM = 1e-3  # a smaller standard deviation is rounding noise
TERMS = 8


@dataclass(frozen=True, eq=False)
class Sums:
    """Sums over frames of measured (m) and predicted (p) positions. Each measure is (..., channels).

    A measure is NaN where it is undefined: without frames, or relative to a channel that stands still.

    Attributes:
        values: (..., channels, 8), the sums of 1, m, p, m², p² and (p - m)², the frames inside the predicted
            interval, and the sum of its half widths.
    """

    values: Floats

    def __getitem__(self, index: Any) -> "Sums":
        return Sums(self.values[index])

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
    def coverage(self) -> Floats:
        return np.where(self.values[..., 7] > 0, self._mean(6), np.nan)

    @property
    def interval_width(self) -> Floats:
        return np.where(self.values[..., 7] > 0, 2 * self._mean(7), np.nan)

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


@dataclass(frozen=True, eq=False)
class Pooled:
    """Sums kept apart by placement of the sensors. Each measure is (..., channels).

    Errors pool all frames. Whatever rests on a mean or a spread is taken within each placement, or the
    distances between placements would pass for movement that was predicted. It is then averaged with an equal
    weight for each speaker, which the speaker's sessions share by their frames.

    Attributes:
        parts: (..., placements, channels).
        speakers: (placements,), equal for the sessions of one speaker.
    """

    parts: Sums
    speakers: Ints

    @property
    def total(self) -> Sums:
        return Sums(self.parts.values.sum(axis=-3))

    @property
    def rmse(self) -> Floats:
        return self.total.rmse

    @property
    def r(self) -> Floats:
        return self.average(self.parts.r)

    @property
    def measured_sd(self) -> Floats:
        return self.average(self.parts.measured_sd)

    @property
    def predicted_sd(self) -> Floats:
        return self.average(self.parts.predicted_sd)

    @property
    def movement_size(self) -> Floats:
        return self.average(ratio(self.parts.predicted_sd, self.parts.measured_sd))

    def nrmse(self, whole: "Pooled") -> Floats:
        """RMSE over the measured standard deviation in `whole`, of which these frames are a part."""
        return self.average(ratio(self.parts.rmse, whole.parts.measured_sd))

    def average(self, values: Floats) -> Floats:
        frames = np.where(np.isfinite(values), self.parts.frames, 0)
        weights = ratio(frames, np.equal.outer(self.speakers, self.speakers) @ frames)
        return ratio(np.nansum(values * weights, axis=-2), np.nansum(weights, axis=-2))


def sum_frames(measured: Floats, predicted: Floats, half_width: Floats | None = None) -> Floats:
    """The (channels, 8) values of `Sums` for (frames, channels) positions, skipping unmeasured ones."""
    seen: Bools = np.isfinite(measured)
    m, p = np.where(seen, measured, 0.0), np.where(seen, predicted, 0.0)
    terms = [seen, m, p, m * m, p * p, (p - m) ** 2]
    if half_width is not None:
        terms += [seen & (np.abs(p - m) <= half_width), seen * half_width]
    sums = np.zeros((measured.shape[1], TERMS))
    sums[:, : len(terms)] = (np.ones(len(measured)) @ np.array(terms, float)).T
    return sums


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, giving NaN where `bottom` is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)


def channel_mean(values: Floats) -> Floats:
    """Average the last axis over the channels on which the measure is defined."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))
