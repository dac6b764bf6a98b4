"""Ling's acoustic streams, every 5 ms, from the WORLD vocoder's F0 and spectral envelope."""

import warnings

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.envelope import envelope
from emaflow.features.floor import floored
from emaflow.features.level import RATE_HZ, SPEECH_RMS, moving_average
from emaflow.features.lsf import warped_lsf

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    import pyworld

_HOP = 80
_BLOCK, _MARGIN = 1500, 20  # frames; with its margins, a block just fits one of DIO's FFT sizes
_DECIMATION = 4
_FAINTEST_VOICE = SPEECH_RMS**2 * 10**-3.0
_FAINTEST_HARMONIC = SPEECH_RMS**2 * 10**-3.2


def lsf_and_f0(samples: Floats) -> dict[str, Singles]:
    """Analyse normalised samples into len(samples) // 80 + 1 frames."""
    frames = len(samples) // _HOP + 1
    lsf, log_f0 = np.empty((frames, 41), np.float32), np.empty((frames, 1), np.float32)
    padded = np.pad(
        samples, (_MARGIN * _HOP, (_MARGIN + 1) * _HOP), "reflect" if len(samples) else "constant"
    )
    for start in range(0, frames, _BLOCK):
        stop = min(start + _BLOCK, frames)
        f0, power = _analyse(padded[start * _HOP : (stop + 2 * _MARGIN) * _HOP])
        lsf[start:stop] = warped_lsf(floored(power))
        log_f0[start:stop, 0] = np.log(np.where(f0 > 0, f0, np.nan))
    return {"lsf": lsf, "f0": log_f0}


def loud_enough_for_voice(samples: Floats) -> Bools:
    """For each frame of normalised samples. WORLD finds an F0 in hum and in noise, however faint."""
    return moving_average(np.append(samples, 0.0) ** 2, 401)[::_HOP] > _FAINTEST_VOICE


def _analyse(block: Floats) -> tuple[Floats, Singles]:
    """F0 in Hz (0 where unvoiced) and the envelope, for the frames between the margins."""
    inner = slice(_MARGIN, len(block) // _HOP - _MARGIN)
    f0, _ = pyworld.dio(_low_harmonics(block), RATE_HZ // _DECIMATION, frame_period=1000 * _HOP / RATE_HZ)
    f0 = f0[inner] * loud_enough_for_voice(block)[inner]
    return f0, envelope(block, np.arange(inner.start, inner.stop) * _HOP, f0)


def _low_harmonics(block: Floats) -> Floats:
    """What DIO is given: the band below 2 kHz, less whatever lies under each frame's first strong bin.

    DIO follows the lowest tone however faint, be it mains hum or an alias from its own decimation.
    """
    size, hop = 8 * _HOP, 2 * _HOP
    window = np.hanning(size + 1)[:-1]
    frames = sliding_window_view(np.pad(block, size), size)[::hop]
    spectra = np.fft.rfft(frames * window / window.sum())[:, : size // (2 * _DECIMATION) + 1]
    strong = 2 * np.abs(spectra) ** 2 > _FAINTEST_HARMONIC
    # One bin more is kept, for the skirt of the fundamental.
    spectra[:, :-1] *= np.logical_or.accumulate(strong, axis=1)[:, 1:]
    quarters = (np.fft.irfft(spectra, norm="forward") * window[::_DECIMATION]).reshape(len(frames), 4, -1)
    overlapped = sum(quarters[4 - quarter : len(frames) - quarter, quarter] for quarter in range(4))
    return np.ravel(overlapped)[: len(block) // _DECIMATION]
