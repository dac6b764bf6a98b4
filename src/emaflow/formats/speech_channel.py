"""Which channel of a recording holds the speech."""

import numpy as np

from emaflow.core.arrays import Singles

WINDOW_S = 0.025
LAG_S = 0.06
MOST_WINDOWS = 2000
BAND_EDGES_HZ = (100, 400, 700, 1100, 1600, 2200, 3000, 3900)
LOUD_RANGE_DB = 25.0
SPECTRAL_RANGE_DB = 45.0
LEAST_SWING_DB = 8.0
LIKE_THE_BEST = 0.7
CROSSTALK_DB = 6.0


def speech_channel(samples: Singles, rate_hz: float) -> int:
    """The first channel, counted from 1, whose spectrum moves as that of speech does, unless it is faint.

    A beep and a laryngograph keep the shape of their spectrum, and time code and hiss their level.
    Crosstalk moves as the speech does, but is fainter.
    """
    if samples.shape[1] == 1:
        return 1
    changes, levels = np.array([_change_and_level(channel, rate_hz) for channel in samples.T]).T
    levels[changes < LIKE_THE_BEST * changes.max()] = -np.inf
    return int(np.argmax(levels >= levels.max() - CROSSTALK_DB)) + 1


def _change_and_level(samples: Singles, rate_hz: float) -> tuple[float, float]:
    """How far the spectrum's shape moves in `LAG_S` while the channel is loud, and how loud it is, in dB."""
    size, lag = max(2, round(WINDOW_S * rate_hz)), round(LAG_S * rate_hz)
    last = len(samples) - size - lag
    starts = np.arange(0, last, max(size // 2, last // MOST_WINDOWS))
    windows = np.lib.stride_tricks.sliding_window_view(samples, size)[np.stack([starts, starts + lag])]
    windows = (windows - windows.mean(axis=2, keepdims=True)) * np.hanning(size)
    band_of = np.searchsorted(BAND_EDGES_HZ, np.fft.rfftfreq(size, 1 / rate_hz))
    bands = np.abs(np.fft.rfft(windows)) ** 2 @ (band_of[:, None] == np.arange(1, len(BAND_EDGES_HZ)))
    total = bands.sum(axis=2)
    peak = np.percentile(total, 98)
    loud = (total > peak * 10 ** (-LOUD_RANGE_DB / 10)).all(axis=0)
    if not loud.any() or peak < np.percentile(total, 5) * 10 ** (LEAST_SWING_DB / 10):
        return 0.0, -np.inf
    shapes = 10 * np.log10(bands[:, loud] / total[:, loud, None] + 10 ** (-SPECTRAL_RANGE_DB / 10))
    change = np.median((shapes[1] - shapes[0]).std(axis=1))
    return float(change), float(10 * np.log10(np.median(total[:, loud])))
