"""Frequency-warped line spectral frequencies of a spectral envelope.

The all-pole model is that of mel-generalised cepstral analysis with gamma = -1 (Tokuda et al. 1994),
solved in closed form.
"""

from functools import cache

import numpy as np

from emaflow.arrays import Floats
from emaflow.jit import kernel

ORDER = 40
WARP = 0.42  # near the mel scale at 16 kHz

_GRID = 1024  # steps from 0 to pi, between which the roots are interpolated


def warped_lsf(power: Floats) -> Floats:
    """From (frames, bins) positive power spectra to (frames, 41): rising LSFs in radians, then log gain."""
    lags = power @ _lag_weights(power.shape[1])
    polynomials = np.zeros((len(power), ORDER + 1))
    result = np.empty((len(power), ORDER + 1))
    _all_pole(lags, polynomials, result[:, ORDER])
    _alternating_roots((polynomials @ _phasors()).reshape(len(power), 2, _GRID + 1), result[:, :ORDER])
    return result


@cache
def _lag_weights(bins: int) -> Floats:
    """Takes a power spectrum to its autocorrelation along a chain of all-pass delays."""
    linear = np.linspace(0, np.pi, bins)
    warped = linear + 2 * np.arctan2(WARP * np.sin(linear), 1 - WARP * np.cos(linear))
    weights = np.cos(np.outer(warped, np.arange(ORDER + 1))) / (bins - 1)
    weights[[0, -1]] /= 2
    return weights


@cache
def _phasors() -> Floats:
    """Takes a polynomial to its symmetric and antisymmetric parts on the grid, whose roots are the LSFs."""
    angles = np.outer((ORDER + 1) / 2 - np.arange(ORDER + 1), np.linspace(0, np.pi, _GRID + 1))
    return np.hstack([np.cos(angles), np.sin(angles)])


@kernel
def _all_pole(lags: Floats, polynomials: Floats, log_gains: Floats) -> None:
    plain = np.zeros(ORDER + 1)
    for frame in range(len(lags)):
        lag, error = lags[frame], lags[frame, 0]
        plain[0] = 1.0
        for order in range(1, ORDER + 1):  # Levinson
            total = 0.0
            for k in range(order):
                total += plain[k] * lag[order - k]
            reflection = -total / error
            plain[order] = 0.0
            for k in range(order // 2 + 1):
                low, high = plain[k], plain[order - k]
                plain[k], plain[order - k] = low + reflection * high, high + reflection * low
            error *= 1 - reflection * reflection
        # Levinson's filter is best among those that are 1 at warped delay 0. A causal predictor must be 1
        # at true delay 0, which is warped delay -WARP; the Christoffel-Darboux formula moves it there.
        forward = backward = 0.0
        for k in range(ORDER + 1):
            forward = plain[ORDER - k] - WARP * forward
            backward = plain[k] - WARP * backward
        ratio, row = WARP * backward / forward, polynomials[frame]
        row[0] = 1.0
        for k in range(1, ORDER + 1):
            row[k] = plain[k] + ratio * plain[ORDER + 1 - k] - WARP * row[k - 1]
        log_gains[frame] = 0.5 * np.log(error * (1 - ratio * ratio) / (1 - WARP * WARP))


@kernel
def _alternating_roots(curves: Floats, roots: Floats) -> None:
    """The two curves start positive and cross zero in turn."""
    for frame in range(len(curves)):
        step = 1
        for root in range(ORDER):
            curve, sign = curves[frame, root % 2], 1 - (root & 2)
            while step < _GRID and sign * curve[step] > 0:
                step += 1
            before, after = sign * curve[step - 1], sign * curve[step]
            back = after / (after - before) if before > 0 >= after else 0.0
            roots[frame, root] = (step - back) * np.pi / _GRID
