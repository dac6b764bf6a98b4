"""Mel spectra and MFCCs, over 25 ms windows at 100 Hz (Ben Youssef 2009, section 4.1)."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emaflow.core.arrays import Floats, Singles
from emaflow.features.floor import TOP_HZ, floored
from emaflow.features.level import RATE_HZ

_HOP, _WINDOW, _FFT = 160, 400, 512
_BLOCK = 512  # frames
_BOTTOM_HZ = 60.0
_MFCC_BANDS, _CEPSTRA = 26, 12


def log_mel(samples: Floats, bands: int) -> Singles:
    """The natural log of the floored power in each band: (len(samples) // 160 + 1, bands).

    Args:
        samples: At 16 kHz, from `emaflow.features.level.normalise`. Frame t is centred on t * 10 ms.
    """
    filters = _filters(bands)
    return np.concatenate([np.log(power @ filters) for power in _spectra(samples)], dtype=np.float32)


def mfcc(samples: Floats) -> Singles:
    """Cepstra 1 to 12 of normalised samples, then the log of the bands' total energy: (frames, 13)."""
    bands = log_mel(samples, _MFCC_BANDS).astype(np.float64)
    angles = np.outer(np.arange(_MFCC_BANDS) + 0.5, np.arange(1, _CEPSTRA + 1)) * np.pi / _MFCC_BANDS
    cepstra = bands @ np.cos(angles) * np.sqrt(2 / _MFCC_BANDS)
    return np.column_stack([cepstra, np.log(np.exp(bands).sum(axis=1))]).astype(np.float32)


def _spectra(samples: Floats) -> Iterator[Floats]:
    window = np.hanning(_WINDOW + 1)[:-1]
    window /= np.sqrt(window @ window)
    padded = np.pad(samples, _WINDOW // 2, "reflect" if len(samples) else "constant")
    frames = sliding_window_view(padded, _WINDOW)[::_HOP]
    for start in range(0, len(frames), _BLOCK):
        spectra = np.fft.rfft(frames[start : start + _BLOCK] * window, _FFT)
        yield floored(spectra.real**2 + spectra.imag**2)


def _filters(bands: int) -> Floats:
    """Triangles equally spaced in mel: (bins, bands)."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / RATE_HZ) / 700)
    corners, step = np.linspace(np.log1p(_BOTTOM_HZ / 700), np.log1p(TOP_HZ / 700), bands + 2, retstep=True)
    return np.maximum(1 - np.abs(mels[:, None] - corners[1:-1]) / step, 0)
