"""Audio brought to one speech level, with no offset and no digital silence."""

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.formats.audio import SPEECH_RATE_HZ

RATE_HZ = SPEECH_RATE_HZ
SPEECH_RMS = 0.05  # -26 dB re full scale

_CHUNK = 320  # 20 ms
_FAINTEST_SPEECH = 1e-10  # a power; anything fainter is not amplified all the way
_LOUDEST_FILL = SPEECH_RMS**2 * 10**-3.0


def normalise(samples: Floats) -> Floats:
    """Remove any offset, scale the speech to `SPEECH_RMS`, and fill digital silence with the room's noise."""
    samples = np.nan_to_num(np.asarray(samples, np.float64), posinf=0.0, neginf=0.0)
    if len(samples) < _CHUNK:
        return np.zeros(len(samples))
    samples /= max(np.abs(samples).max(), 1.0)
    dead = _digital_silence(samples)
    if dead.all():
        return np.zeros(len(samples))
    # Joined up, the live parts have no step where an offset meets a padding of zeros.
    live = samples[~dead]
    live -= moving_average(moving_average(live, 401), 401)
    chunks = np.resize(live, (max(len(live) // _CHUNK, 1), _CHUNK))
    gain = SPEECH_RMS / np.sqrt(_speech_power(chunks))
    samples[~dead] = gain * live
    if dead.any():
        samples[dead] = np.resize(_room_noise(gain * chunks), dead.sum())
    return samples


def moving_average(values: Floats, width: int) -> Floats:
    """The mean of an odd number of values around each one, mirrored at the ends."""
    sums = np.pad(values, (width // 2 + 1, width // 2), "reflect").cumsum()
    return (sums[width:] - sums[:-width]) / width


def _digital_silence(samples: Floats) -> Bools:
    """Which samples lie in a constant run of at least a chunk."""
    edges = np.flatnonzero(np.diff(samples[1:] == samples[:-1], prepend=False, append=False))
    runs = edges.reshape(-1, 2)
    dead = np.zeros(len(samples), bool)
    for first, last in runs[runs[:, 1] - runs[:, 0] >= _CHUNK - 1]:
        dead[first : last + 1] = True
    return dead


def _speech_power(chunks: Floats) -> float:
    """The mean power of the chunks that are within about 15 dB of that mean, as in ITU-T P.56."""
    powers = np.sort(np.einsum("ij,ij->i", chunks, chunks)) / _CHUNK + _FAINTEST_SPEECH
    level = powers[-min(5, len(powers))]
    powers = np.minimum(powers, level)  # a click or a knock is not the voice
    for _ in range(12):
        # Soft weights, so that the level cannot jump when the audio changes a little.
        level = np.average(powers, weights=powers**2 / (powers**2 + (0.03 * level) ** 2))
    return float(level)


def _room_noise(chunks: Floats) -> Floats:
    """One period, about 2 s, of steady noise with the spectrum of the quietest chunks."""
    energies = np.einsum("ij,ij->i", chunks, chunks)
    quietest = energies <= 2 * np.percentile(energies, 5)
    window, period = np.hanning(_CHUNK), 2**15
    power = (np.abs(np.fft.rfft(chunks[quietest] * window)) ** 2).mean(axis=0) / (window @ window)
    # A tightly cut recording has no silence to copy: its quietest part is speech.
    power *= _LOUDEST_FILL / max(power.mean(), _LOUDEST_FILL)
    power = np.interp(np.fft.rfftfreq(period), np.fft.rfftfreq(_CHUNK), power)
    phases = np.random.default_rng(0).random(len(power))
    return np.fft.irfft(np.sqrt(power * period) * np.exp(2j * np.pi * phases))
