"""Frequency-warped line spectral frequencies of a spectral envelope.

The all-pole model is that of mel-generalised cepstral analysis with gamma = -1 (Tokuda et al. 1994),
solved in closed form.
"""

from functools import cache

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.jit import kernel

ORDER = 40
WARP = 0.42  # near the mel scale at 16 kHz

_GRID = 1024  # steps from 0 to pi, between which the roots are interpolated
_HALF = ORDER // 2 + 1  # coefficients that fix a symmetric or antisymmetric polynomial
_BLOCK = 32  # frames whose curves stay in the CPU's cache


def warped_lsf(power: Floats) -> Floats:
    """From (frames, bins) positive power spectra to (frames, 41): rising LSFs in radians, then log gain."""
    lags = power @ _lag_weights(power.shape[1])
    polynomials = np.zeros((len(power), ORDER + 1))
    result = np.empty((len(power), ORDER + 1))
    _all_pole(lags, polynomials, result[:, ORDER])
    rising, falling = polynomials[:, :_HALF], np.pad(polynomials[:, :-_HALF:-1], ((0, 0), (1, 0)))
    halves = np.stack([rising + falling, rising - falling])
    for start in range(0, len(power), _BLOCK):
        block = slice(start, start + _BLOCK)
        _alternating_roots(halves[:, block] @ _phasors(), result[block, :ORDER])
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
    """Takes a polynomial's symmetric and antisymmetric parts to curves on the grid, which are 0 at LSFs."""
    angles = np.outer((ORDER + 1) / 2 - np.arange(_HALF), np.linspace(0, np.pi, _GRID + 1))
    return np.stack([np.cos(angles), np.sin(angles)])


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
    for frame in range(len(roots)):
        step = 1
        for root in range(ORDER):
            curve, sign = root % 2, 1.0 - (root & 2)
            while step < _GRID and sign * curves[curve, frame, np.uint64(step)] > 0:
                step += 1
            before, after = sign * curves[curve, frame, step - 1], sign * curves[curve, frame, step]
            back = after / (after - before) if before > 0 >= after else 0.0
            roots[frame, root] = (step - back) * np.pi / _GRID
