"""A recording's sound and movement on one grid of 10 ms frames."""

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.track import Track

FRAME_S = 0.01
ENERGY = 12  # the column of an MFCC frame that holds its log energy


def speech_frames(mfcc: Singles) -> Ints:
    """The loud frames, with their close neighbours, so that stop closures count."""
    energy = mfcc[:, ENERGY]
    high, low = np.sort(energy)[[-min(10, len(energy)), len(energy) * 3 // 100]]
    loud = energy >= min(low + 0.3 * (high - low), high - 3)
    return np.flatnonzero(smoothed(loud[:, None].astype(float), 9) > 0.2)


def on_frames(track: Track, count: int) -> Floats:
    """(count, channels) positions; NaN where nothing was measured."""
    times = np.arange(count) * FRAME_S
    return np.column_stack(
        [np.interp(times, track.times, column, np.nan, np.nan) for column in track.positions.T]
    )


def smoothed(values: Floats, width: int) -> Floats:
    """The mean of an odd number of rows around each one, passing over the ends and any NaN."""

    def window_sums(rows: Floats) -> Floats:
        padded = np.zeros((len(rows) + width, rows.shape[1]))
        padded[width // 2 + 1 :][: len(rows)] = rows
        sums = padded.cumsum(axis=0)
        return sums[width:] - sums[:-width]

    known = np.isfinite(values)
    if known.all():
        return window_sums(values) / window_sums(np.ones((len(values), 1)))
    return np.where(
        known, window_sums(np.where(known, values, 0)) / np.maximum(window_sums(known), 1), np.nan
    )


def standardised(values: Floats) -> Floats:
    """Each column with mean 0 and variance 1, and 0 for NaN."""
    known = np.isfinite(values)
    count = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, values - np.where(known, values, 0).sum(axis=0) / count, 0)
    return centred / (np.sqrt((centred**2).sum(axis=0) / count) + 1e-6)


def unit_rows(values: Floats) -> Floats:
    return values / (np.linalg.norm(values, axis=-1, keepdims=True) + 1e-9)
