"""Speech as it would sound if it were recorded in another way, with the same timing."""

import zlib
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq

from emaflow.core.arrays import Floats
from emaflow.features.level import RATE_HZ, SPEECH_RMS, normalise

_OCTAVES_HZ = 62.5 * 2.0 ** np.arange(8)
_RESPONSE = 1024  # samples of a filter's impulse response


def seeded(samples: Floats) -> Generator:
    """Random numbers that depend on the samples alone."""
    return np.random.default_rng(zlib.crc32(np.ascontiguousarray(samples, np.float32).data))


def degraded(samples: Floats, rng: Generator) -> Floats:
    """Through a random room, background, microphone and codec, each of which may be absent."""
    samples = normalise(samples)
    if rng.random() < 0.6:
        room = _room(np.exp(rng.uniform(np.log(0.15), np.log(1.0))), rng.uniform(-8, 12), rng)
        samples = normalise(_convolved(samples, room))
    if rng.random() < 0.65:
        samples = _mixed(samples, _background(samples, rng), rng.uniform(5, 30))
    gains_db = _equaliser_db(rng) * rng.uniform(0.2, 1)
    if rng.random() < 0.45:
        gains_db += _band_db(
            rng.uniform(50, 450), np.exp(rng.uniform(np.log(2800), np.log(7500))), rng.uniform(3, 14)
        )
    samples = _filtered(samples, gains_db)
    if rng.random() < 0.15:
        limit = np.abs(samples).max() * rng.uniform(0.15, 0.6) + 1e-9
        samples = limit * np.tanh(samples / limit)
    return _coded(samples, rng) if rng.random() < 0.3 else samples


def resampled(samples: Floats, speed: float) -> Floats:
    """Played about `speed` times as fast: unlike the rest here, this changes the length."""
    size = next_fast_len(len(samples), real=True)
    new_size = max(round(size / speed), 2)
    return irfft(rfft(samples, size), new_size)[: max(round(len(samples) * new_size / size), 1)]


def _room(decay_s: float, direct_db: float, rng: Generator) -> Floats:
    """An impulse response: the direct sound, then echoes that grow denser and lose their highs first.

    Args:
        decay_s: The time to fall by 60 dB, at middle frequencies.
        direct_db: The direct sound's energy over that of all echoes.
    """
    times = np.arange(2 * round(decay_s * RATE_HZ / 2)) / RATE_HZ
    density = (0.01 + (times / rng.uniform(0.02, 0.1)) ** 2).clip(max=1)
    echoes = rng.standard_normal(len(times)) * (rng.random(len(times)) < density) / np.sqrt(density)
    echoes[times < rng.uniform(0.001, 0.008)] = 0
    octaves = np.log2(rfftfreq(len(times), 1 / RATE_HZ).clip(_OCTAVES_HZ[0]) / _OCTAVES_HZ[0])
    numbers = np.arange(len(_OCTAVES_HZ))[:, None]
    bands = irfft(rfft(echoes) * (1 - np.abs(octaves - numbers)).clip(0))
    decays_s = decay_s * np.exp(rng.uniform(-0.2, 0.02) * (numbers - 3) + rng.normal(0, 0.12, numbers.shape))
    response = (bands * np.exp(rng.normal(0, 0.3, numbers.shape) - np.log(1000) * times / decays_s)).sum(
        axis=0
    )
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    return response


def _background(speech: Floats, rng: Generator) -> Floats:
    """Steady noise, and often voices, clatter or hum as well."""
    count = len(speech)
    parts = [_coloured(count, rng) * np.exp(rng.uniform(0, 0.5) * _wander(count, rng.uniform(0.5, 6), rng))]
    if rng.random() < 0.4:  # backwards and at other pitches, the speech itself makes a babble
        places = [
            rng.uniform(0, count) - np.arange(count) * rng.uniform(0.7, 1.4)
            for _ in range(rng.integers(3, 8))
        ]
        parts.append(np.sum([speech[each.astype(np.int64) % count] for each in places], axis=0))
    if rng.random() < 0.3:
        parts.append(_coloured(count, rng) * np.exp(1.5 * _wander(count, rng.uniform(5, 30), rng)))
    if rng.random() < 0.2:
        cycle = rng.standard_normal(rng.integers(20, 330))
        parts.append(_filtered(np.resize(cycle, count), _slope_db(rng.uniform(-12, -3))))
    return np.sum([part / (part.std() + 1e-12) * np.exp(rng.normal(0, 0.8)) for part in parts], axis=0)


def _coloured(count: int, rng: Generator) -> Floats:
    return _filtered(rng.standard_normal(count), _slope_db(rng.uniform(-7, 1)) + _equaliser_db(rng))


def _wander(count: int, rate_hz: float, rng: Generator) -> Floats:
    places = np.arange(count) * rate_hz / RATE_HZ
    knots = rng.standard_normal(int(count * rate_hz / RATE_HZ) + 2)
    return np.interp(places, np.arange(len(knots)), knots)


def _mixed(speech: Floats, noise: Floats, snr_db: float) -> Floats:
    """The speech must be at `SPEECH_RMS`."""
    return speech + noise * (SPEECH_RMS * 10 ** (-snr_db / 20) / (noise.std() + 1e-12))


def _coded(samples: Floats, rng: Generator) -> Floats:
    """What lossy codecs and noise gates do: spectra in coarse steps, with holes where they are faint."""
    hop = int(rng.choice([128, 160, 256]))
    window = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop))
    padded = np.pad(samples, (hop, 2 * hop - len(samples) % hop))
    spectra = rfft(np.lib.stride_tricks.sliding_window_view(padded, 2 * hop)[::hop] * window)
    sizes = np.abs(spectra[:, 1:]).reshape(len(spectra), -1, 16).mean(axis=2).repeat(16, axis=1)
    steps = rng.uniform(0.5, 2) * sizes + rng.uniform(0, 0.25) * sizes.mean() + 1e-12
    spectra[:, 1:] = np.round(spectra[:, 1:] / steps) * steps
    frames = irfft(spectra) * window
    return (frames[1:, :hop] + frames[:-1, hop:]).ravel()[: len(samples)]


def _hertz() -> Floats:
    return rfftfreq(_RESPONSE, 1 / RATE_HZ).clip(30)


def _slope_db(per_octave: float) -> Floats:
    return per_octave * np.log2(_hertz().clip(100) / 1000)


def _equaliser_db(rng: Generator) -> Floats:
    """A tilt, and broad and narrow peaks and dips."""
    place = np.log1p(_hertz() / 300) / np.log1p(RATE_HZ / 600)
    ripples = np.arange(1, 13)[:, None]
    waves = np.cos(np.pi * ripples * place + rng.uniform(0, 2 * np.pi, ripples.shape))
    return _slope_db(rng.normal(0, 2)) + (rng.normal(0, 6, ripples.shape) / ripples**0.8 * waves).sum(axis=0)


def _band_db(low_hz: float, high_hz: float, order: float) -> Floats:
    return -10 * np.log10((1 + (low_hz / _hertz()) ** order) * (1 + (_hertz() / high_hz) ** (4 * order)))


def _filtered(samples: Floats, gains_db: Floats) -> Floats:
    response = np.fft.fftshift(irfft(10 ** (gains_db / 20))) * np.hanning(_RESPONSE + 1)[:-1]
    return _convolved(samples, response, _RESPONSE // 2)


def _convolved(samples: Floats, response: Floats, delay: int = 0) -> Floats:
    size = next_fast_len(len(samples) + len(response), real=True)
    return irfft(rfft(samples, size) * rfft(response, size), size)[delay : delay + len(samples)]


def _in_noise(samples: Floats) -> Floats:
    pink = _filtered(seeded(samples).standard_normal(len(samples)), _slope_db(-3))
    return _mixed(normalise(samples), pink, 10)


def _in_a_room(samples: Floats) -> Floats:
    return normalise(_convolved(normalise(samples), _room(0.6, 0, seeded(samples))))


def _in_a_narrow_band(samples: Floats) -> Floats:
    return _filtered(normalise(samples), _band_db(300, 3400, 8))


TEST_DEGRADATIONS: dict[str, Callable[[Floats], Floats]] = {
    "noise": _in_noise,  # pink, 10 dB below the speech
    "reverberation": _in_a_room,  # 0.6 s, with as much echo as direct sound
    "band limit": _in_a_narrow_band,  # 300 to 3,400 Hz
}
