"""Telling speech from other sound, with no model of the speaker or the language.

Speech has resonances that move. Noise, hum and a larynx with no mouth may come and go, but they keep
the shape of their spectrum; tones and clicks are set aside first.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emaflow.core.arrays import Bools, Floats
from emaflow.features.level import RATE_HZ

_WINDOW, _HOP = 512, 160  # samples
_STRETCH = 10 * RATE_HZ  # judged at a time
_BANDS = 12
_SMOOTHING, _SHORTEST_VOWEL, _RINGING, _SYLLABLE = 5, 7, 12, 40  # frames
_LOUD = 10**-1.5  # of the loudest sustained sound's power
_FAINTEST = 10**-5.0  # likewise; what is fainter has no shape
_IMPURITY = 10**-1.3  # of a frame's power, at most, lies outside its two highest peaks if they are tones
_HARMONIC_BINS = 17  # a harmonic of even a high voice falls in every so many
# The least that the spectrum's shape must change, in dB, by how far the sound stands above its background.
_CLEARANCE_DB, _CHANGE_DB = (2.0, 8.0), (0.8, 1.5)


def why_not_speech(samples: Floats) -> str | None:
    """None if any part of 16 kHz samples is speech; else what they hold, to follow "FILE: "."""
    if not np.ptp(samples):
        return "is silent"
    stretches = np.array_split(samples, max(round(len(samples) / _STRETCH), 1))
    causes = []
    for stretch in sorted(stretches, key=np.var, reverse=True):
        if (cause := _other_sound(stretch)) is None:
            return None
        causes.append(cause)
    return f"holds no speech, only {causes[0]}"


def _other_sound(samples: Floats) -> str | None:
    spectra, filters = _spectra(samples), _filters()
    smooth = _windows(spectra, _SMOOTHING).mean(axis=-1)
    bands = smooth @ filters
    background = np.percentile(bands, 10, axis=0)
    tones = _windows(_is_tonal(spectra), 2 * _SMOOTHING + 1).any(axis=-1)
    excess = np.where(tones, 0, (spectra @ filters - 2 * background).clip(0).sum(axis=1))
    clicks = _clicks(excess, background.sum())
    held = _sustained(np.where(clicks, 0, excess))
    loud, clearance_db = held > _LOUD * held.max(), 0.0
    if loud.any():
        faintest = _FAINTEST * bands[loud].max()
        clearance_db = np.median(_db((bands[loud] + faintest) / (background + faintest)).mean(axis=1))
        envelopes_db = _db(_windows(smooth[loud].T, _HARMONIC_BINS).max(axis=-1).T + faintest) @ filters
        # One syllable may have a single vowel.
        least_db = np.interp(clearance_db if loud.sum() > _SYLLABLE else 0, _CLEARANCE_DB, _CHANGE_DB)
        if _change_of_shape_db(envelopes_db) > least_db:
            return None
    if spectra[tones].sum() > 0.8 * spectra.sum():
        return "tones"
    if excess[clicks].sum() > 0.8 * excess.sum() > background.sum():
        return "clicks"
    if clearance_db < _CLEARANCE_DB[0]:
        return "steady noise or hum"
    return "a sound whose spectrum keeps its shape, such as noise, hum or an EGG signal"


def _clicks(power: Floats, background: float) -> Bools:
    """The frames near peaks that tower over all sustained sound. One click's ringing may hide another."""
    found = np.zeros(len(power), bool)
    while (peaks := ~found & (power > 10 * max(_sustained(power * ~found).max(), background))).any():
        found |= _windows(peaks, 2 * _RINGING + 1).any(axis=-1)
    return found


def _db(power: Floats) -> Floats:
    return 10 * np.log10(power)


def _sustained(power: Floats) -> Floats:
    """Without the peaks that are too brief for a vowel."""
    return _windows(_windows(power, _SHORTEST_VOWEL).min(axis=-1), _SHORTEST_VOWEL).max(axis=-1)


def _change_of_shape_db(envelopes_db: Floats) -> float:
    """How far a typical frame lies from the mean, apart from its level, tilt and curve."""
    residuals = (envelopes_db - envelopes_db.mean(axis=0)).T
    trends = np.cos(np.outer(np.arange(_BANDS) + 0.5, np.arange(3)) * np.pi / _BANDS)
    residuals -= trends @ np.linalg.lstsq(trends, residuals)[0]
    return float(np.median(residuals.std(axis=0)))


def _is_tonal(spectra: Floats) -> Bools:
    rest, bins = spectra.copy(), np.arange(spectra.shape[1])
    for _ in range(2):
        rest[np.abs(bins - rest.argmax(axis=1, keepdims=True)) <= 4] = 0
    return rest.sum(axis=1) < _IMPURITY * spectra.sum(axis=1)


def _spectra(samples: Floats) -> Floats:
    """(frames, bins) of power, pre-emphasised so that rumble counts for little."""
    slopes = np.pad(np.diff(samples), (0, max(_WINDOW + 1 - len(samples), 0)))
    spectra = np.fft.rfft(sliding_window_view(slopes, _WINDOW)[::_HOP] * np.blackman(_WINDOW))
    return spectra.real**2 + spectra.imag**2


def _filters() -> Floats:
    """(bins, bands): weighted means from 100 to 7,000 Hz, too wide to part the harmonics of a voice."""
    places = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ) / 1500)
    corners, step = np.linspace(np.log1p(100 / 1500), np.log1p(7000 / 1500), _BANDS + 2, retstep=True)
    triangles = (1 - np.abs(places[:, None] - corners[1:-1]) / step).clip(0)
    return triangles / triangles.sum(axis=0)


def _windows(values: np.ndarray, width: int) -> np.ndarray:
    """The odd number of rows around each row, along a new last axis."""
    padding = [(width // 2, width // 2)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, padding, "edge"), width, axis=0)
