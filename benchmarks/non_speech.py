"""Simulated sounds that are not speech, at 16 kHz. Each call draws another."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from emaflow.core.arrays import Floats
from emaflow.features.level import RATE_HZ


def _times(rng: Generator) -> Floats:
    return np.arange(int(rng.uniform(1, 5) * RATE_HZ)) / RATE_HZ


def _coloured(count: int, rng: Generator) -> Floats:
    hertz = np.fft.rfftfreq(count, 1 / RATE_HZ).clip(20)
    samples = np.fft.irfft(np.fft.rfft(rng.standard_normal(count)) * hertz ** -rng.uniform(0, 1), count)
    return samples / samples.std()


def _recorded(sound: Floats, rng: Generator) -> Floats:
    """With or without quiet before and after it, and a faint background."""
    sound = np.pad(sound / np.abs(sound).max(), rng.choice([0, RATE_HZ // 2]))
    return 0.3 * (sound + rng.choice([0, 1e-3, 1e-2]) * _coloured(len(sound), rng))


def _harmonics(pitch_hz: Floats, sizes: Floats) -> Floats:
    phase = 2 * np.pi * pitch_hz.cumsum() / RATE_HZ
    audible = sizes[: int(RATE_HZ / 2 / pitch_hz.max())]
    return np.sum([size * np.sin(number * phase) for number, size in enumerate(audible, 1)], axis=0)


def noise(rng: Generator) -> Floats:
    return _recorded(_coloured(len(_times(rng)), rng), rng)


def swelling_noise(rng: Generator) -> Floats:
    times = _times(rng)
    return _recorded(_coloured(len(times), rng) * (1.05 + np.sin(2 * np.pi * rng.uniform(1, 6) * times)), rng)


def hum(rng: Generator) -> Floats:
    sizes = rng.uniform(0.2, 1, rng.integers(1, 30))
    mains_hz = np.full(len(_times(rng)), rng.choice([50.0, 60.0, 100.0, 120.0]))
    return _recorded(_harmonics(mains_hz, sizes / np.arange(1, len(sizes) + 1)), rng)


def tone(rng: Generator) -> Floats:
    return _recorded(np.sin(2 * np.pi * np.exp(rng.uniform(np.log(100), np.log(5000))) * _times(rng)), rng)


def sweep(rng: Generator) -> Floats:
    pitch_hz = np.geomspace(rng.uniform(50, 400), rng.uniform(1000, 7000), len(_times(rng)))
    return _recorded(_harmonics(pitch_hz, np.ones(1)), rng)


def beeps(rng: Generator) -> Floats:
    """A tune, or the pairs of tones of a telephone's keys."""
    times, together, gap = (
        np.arange(rng.integers(1500, 5000)) / RATE_HZ,
        rng.integers(1, 3),
        rng.integers(2000),
    )
    notes = np.sin(2 * np.pi * rng.uniform(200, 1700, (12, together, 1)) * times).sum(axis=1)
    return _recorded(np.pad(notes, ((0, 0), (0, gap))).ravel(), rng)


def clicks(rng: Generator) -> Floats:
    sound = np.zeros(len(_times(rng)))
    for start in rng.integers(len(sound) - 1600, size=rng.choice([1, 1, 8])):
        decay = np.exp(-np.arange(1600) / np.exp(rng.uniform(0, np.log(300))))
        sound[start : start + 1600] += _coloured(1600, rng) * decay
    return _recorded(sound, rng)


def larynx(rng: Generator) -> Floats:
    """Like an EGG signal: a voice's pitch and rhythm, with no mouth to shape it."""
    times = _times(rng)
    pitch_hz = rng.uniform(90, 250) * np.exp(0.2 * np.sin(rng.uniform(2, 8) * times))
    voiced = np.sin(2 * np.pi * rng.uniform(2, 5) * times).clip(-0.5, 0) + 0.5
    return _recorded(voiced * _harmonics(pitch_hz, np.arange(1.0, 80) ** -rng.uniform(1, 2.5)), rng)


NON_SPEECH: dict[str, Callable[[Generator], Floats]] = {
    make.__name__: make for make in (noise, swelling_noise, hum, tone, sweep, beeps, clicks, larynx)
}
