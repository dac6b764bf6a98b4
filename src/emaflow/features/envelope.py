"""The spectral envelope by CheapTrick (Morise 2015), as in the WORLD vocoder, but many frames at a time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.jit import kernel
from emaflow.features.level import RATE_HZ

FFT_SIZE = 512
LOWEST_F0_HZ = 3 * RATE_HZ / (FFT_SIZE - 3) + 0.1  # three periods of anything lower would not fit the FFT

_UNVOICED_F0_HZ = 500.0
_RECOVERY = 0.15  # -q1 in the paper
_LEAST_POWER = 1e-16
_FRAMES = 128  # as many as stay in the CPU's cache
_OFFSETS = np.arange(-FFT_SIZE // 2, FFT_SIZE // 2, dtype=np.float32)
_QUEFRENCIES = np.arange(1, FFT_SIZE // 2 + 1, dtype=np.float32)


def envelope(samples: Floats, centres: Ints, f0_hz: Floats) -> Singles:
    """(frames, 257) power spectra, without the harmonics.

    Args:
        centres: Each frame's sample, at least half an FFT from either end.
        f0_hz: Each frame's F0; 0 where unvoiced.
    """
    cycles = np.where(f0_hz > 0, np.maximum(f0_hz, LOWEST_F0_HZ), _UNVOICED_F0_HZ) / RATE_HZ
    stretches = sliding_window_view(samples.astype(np.float32), FFT_SIZE)
    result = np.empty((len(centres), FFT_SIZE // 2 + 1), np.float32)
    for start in range(0, len(centres), _FRAMES):
        part = slice(start, start + _FRAMES)
        power = _power(stretches[centres[part] - FFT_SIZE // 2], cycles[part])
        _smooth(power, cycles[part] * FFT_SIZE)
        cepstra = fft.dct(np.log(power), 1)
        angle = np.float32(np.pi * cycles[part, None]) * _QUEFRENCIES
        sine = np.sin(angle)
        cepstra[:, 1:] *= sine / angle * (1 + 4 * _RECOVERY * sine**2)
        np.exp(fft.idct(cepstra, 1), out=result[part])
    return result


def _power(stretches: Singles, cycles: Floats) -> Singles:
    """Under a Hann window of three periods, given F0 in cycles per sample."""
    window = np.cos(np.float32(np.pi / 1.5 * cycles[:, None]) * _OFFSETS)
    _apply_window(stretches, window, np.rint(1.5 / cycles).astype(np.int64))
    return np.abs(fft.rfft(stretches)) ** 2


@kernel
def _apply_window(stretches: Singles, cosines: Singles, reach: Ints) -> None:
    """Scale each window to unit energy, and take out the mean under it."""
    for frame in range(len(stretches)):
        total = weights = energy = np.float32(0)
        for i in range(FFT_SIZE):
            weight = (
                np.float32(1) + cosines[frame, i] if abs(i - FFT_SIZE // 2) <= reach[frame] else np.float32(0)
            )
            cosines[frame, i] = weight
            total += weight * stretches[frame, i]
            weights += weight
            energy += weight * weight
        mean, scale = total / weights, np.float32(1) / np.sqrt(energy)
        for i in range(FFT_SIZE):
            stretches[frame, i] = (stretches[frame, i] - mean) * cosines[frame, i] * scale


@kernel
def _smooth(power: Singles, f0_bins: Floats) -> None:
    """Fold what lies below F0 back on itself, then average over two thirds of F0, mirrored at the ends."""
    top, margin = power.shape[1] - 1, int(f0_bins.max()) + 2
    level, below = np.empty(top + 1 + 2 * margin), np.zeros(top + 2 + 2 * margin)
    for frame, f0 in enumerate(f0_bins):
        for i in range(top + 1):
            level[margin + i] = power[frame, i]
        for i in range(int(f0) + 1):
            mirror, share = int(f0) - i, f0 % 1
            level[margin + i] += (1 - share) * power[frame, mirror] + share * power[frame, mirror + 1]
        for i in range(1, margin + 1):
            level[margin - i], level[margin + top + i] = level[margin + i], level[margin + top - i]
        total = 0.0
        for i in range(len(level)):
            below[i] = total
            total += level[i]
        low, high = margin + 0.5 - f0 / 3, margin + 0.5 + f0 / 3
        first, last, scale = np.uint64(low), np.uint64(high), 1.5 / f0
        for k in range(np.uint64(top + 1)):
            area = (
                below[last + k] + high % 1 * level[last + k] - below[first + k] - low % 1 * level[first + k]
            )
            power[frame, k] = max(area * scale, _LEAST_POWER)
