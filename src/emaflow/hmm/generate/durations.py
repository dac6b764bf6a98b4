"""Whole state durations from their Gaussians. Every state gets at least a frame."""

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.hmm.model.hmms import Gaussians


def fit_total(durations: Gaussians, frames: int) -> Ints:
    """The likeliest (phones, states) durations that add up to `frames`: mean + rho * variance."""
    total = np.array([frames])
    return _stretch(durations.mean.reshape(1, -1), durations.variance.reshape(1, -1), total).reshape(
        durations.mean.shape
    )


def z_scored(durations: Gaussians, phone_frames: Ints) -> Ints:
    """Fill each phone with states that are all the same number of standard deviations from their means."""
    return _stretch(durations.mean, np.sqrt(durations.variance), phone_frames)


def _stretch(mean: Floats, give: Floats, totals: Ints) -> Ints:
    """Make each row of mean + rho * give sum to its total, holding at 1 whatever would fall below."""
    held = np.zeros(mean.shape, bool)
    while True:
        base, slope = np.where(held, 1.0, mean), np.where(held, 0.0, give)
        rho = (totals - base.sum(axis=1)) / slope.sum(axis=1).clip(1e-12)
        exact = base + rho[:, None] * slope
        if not (exact < 1 - 1e-9).any():
            break
        held |= exact < 1 - 1e-9
    # Rounding the running sum carries each remainder on to the next state.
    return 1 + np.diff(np.rint(np.cumsum((exact - 1).clip(0), axis=1)).astype(np.int64), prepend=0)
