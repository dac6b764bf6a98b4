"""The 90% intervals: their usual width from held-out sentences, and wider where the members disagree."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.level import moving_average
from emaflow.neural.ensemble import Ensemble, Inputs, member_positions
from emaflow.neural.examples import unpacked
from emaflow.neural.fitting import Plan
from emaflow.neural.network import Layers

COVERAGE = 0.9

_LEAST_FRAMES = 100
_SMOOTHING = 41  # frames; a few members say little about any one
_FOLLOWING = 0.6  # the width grows with this power of the spread

Predict = Callable[[Inputs], Floats]
# From a predictor and an example's number: the positions as a user would get them, and their speech frames.
HeldOutPrediction = Callable[[Predict, int], tuple[Floats, Bools]]


def calibrated(plan: Plan, members: Sequence[Layers], as_used: HeldOutPrediction | None = None) -> Ensemble:
    """Measure each member on the sentences that it left out.

    Args:
        as_used: For a model whose inputs are less exact in use than in training.
    """

    def predict(layers: Layers, inputs: Inputs) -> Floats:
        return member_positions([layers], plan.positions, inputs)[0]

    def as_trained(predictor: Predict, number: int) -> tuple[Floats, Bools]:
        inputs = unpacked(plan.examples[number].versions[0])
        return predictor(inputs), inputs.speech

    errors = []
    for member, layers in enumerate(members):
        for number in plan.split(member)[1]:
            positions, speech = (as_used or as_trained)(partial(predict, layers), number)
            errors.append((np.abs(positions - plan.examples[number].positions), speech))
    half_width = _quantiles(errors, COVERAGE, 2 * plan.positions.scale)
    if not plan.recipe.follows_spread or len(members) < 2:
        return Ensemble(tuple(members), plan.positions, half_width)
    unseen = [unpacked(plan.examples[number].versions[0]) for number in plan.split(0)[1]]
    spreads = [(_spread(member_positions(members[:2], plan.positions, each)), each.speech) for each in unseen]
    return Ensemble(tuple(members), plan.positions, half_width, _quantiles(spreads, 0.5, half_width))


def disagreement(ensemble: Ensemble, positions: Floats, speech: Bools) -> Floats:
    """(frames, channels): the spread of the members' `positions`, as a multiple of the usual."""
    if ensemble.usual_spread is None:
        return np.ones(positions.shape[1:])
    ratio = _spread(positions) / ensemble.usual_spread[speech.astype(np.int64)]
    return np.sqrt((ratio**2 + (ratio**2).mean(axis=1, keepdims=True)) / 2)


def half_widths(ensemble: Ensemble, speech: Bools, disagreement: Floats | float = 1.0) -> Floats:
    return ensemble.half_width.astype(np.float64)[speech.astype(np.int64)] * disagreement**_FOLLOWING


def _spread(positions: Floats) -> Floats:
    variances = positions.var(axis=0, ddof=1).T
    return np.sqrt(np.column_stack([moving_average(each, _SMOOTHING) for each in variances]).clip(1e-12))


def _quantiles(parts: Sequence[tuple[Floats, Bools]], share: float, otherwise: Singles) -> Singles:
    """(2, channels), in silence and in speech; `otherwise` for a channel that has only NaN."""
    values, speech = (np.concatenate(part) for part in zip(*parts, strict=True))
    result = np.stack([otherwise, otherwise]) if otherwise.ndim == 1 else otherwise.copy()
    for kind, channel in np.ndindex(result.shape):
        known = ~np.isnan(values[:, channel])
        own = known & (speech == kind)
        if known.any():
            result[kind, channel] = np.quantile(
                values[own if own.sum() >= _LEAST_FRAMES else known, channel], share
            )
    return result
