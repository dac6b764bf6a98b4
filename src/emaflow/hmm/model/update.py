"""The M step: from statistics to parameters."""

from dataclasses import replace

import numpy as np

from emaflow.hmm.model.hmms import Gaussians, Hmms
from emaflow.hmm.model.statistics import Moments, Statistics

FLOOR_SHARE = 0.01
VOICED_RANGE = (0.05, 0.95)
STAY_RANGE = (1e-3, 1 - 1e-4)
LEAST_FRAMES = 1e-3
_LEAST_VARIANCE = 1e-8  # for a dimension that never varies


def update(hmms: Hmms, statistics: Statistics) -> Hmms:
    """Re-estimate every parameter that has frames; the others keep their values."""
    gaussians = {name: fit(statistics.moments[name], old) for name, old in hmms.gaussians.items()}
    stay = 1 - statistics.visits[:, None] / statistics.occupancy.clip(LEAST_FRAMES)
    stay = np.where(statistics.visits[:, None] > 0, stay.clip(*STAY_RANGE), hmms.stay)
    return replace(hmms, gaussians=gaussians, stay=stay)


def fit(moments: Moments, fallback: Gaussians) -> Gaussians:
    """Floored maximum-likelihood Gaussians, or `fallback` (as many rows, or one) where frames are lacking."""
    occupancy = moments.occupancy[:, None]
    frames = occupancy if moments.voiced is None else moments.voiced
    seen, frames = frames > LEAST_FRAMES, frames.clip(LEAST_FRAMES)
    mean = moments.total / frames
    variance = np.maximum(moments.squares / frames - mean**2, fallback.floor)
    voiced = None
    if moments.voiced is not None and fallback.voiced is not None:
        share = (moments.voiced / occupancy.clip(LEAST_FRAMES)).clip(*VOICED_RANGE)
        voiced = np.where(occupancy > LEAST_FRAMES, share, fallback.voiced)
    return Gaussians(
        np.where(seen, mean, fallback.mean),
        np.where(seen, variance, fallback.variance),
        fallback.floor,
        voiced,
    )


def fit_overall(moments: Moments) -> Gaussians:
    """One Gaussian for all rows together, with the variance floor that follows from it."""
    width = moments.total.shape[1]
    unit = Gaussians(
        np.zeros((1, width)), np.ones((1, width)), np.full(width, _LEAST_VARIANCE), np.ones((1, width))
    )
    overall = fit(moments.map(lambda sums: sums.sum(axis=0, keepdims=True)), unit)
    return replace(overall, floor=np.maximum(FLOOR_SHARE * overall.variance[0], _LEAST_VARIANCE))
