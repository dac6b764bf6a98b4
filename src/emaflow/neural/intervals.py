"""The 90% intervals: their usual width from held-out sentences, and wider where the members disagree."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.level import moving_average
from emaflow.neural.ensemble import Ensemble, Inputs, member_positions
from emaflow.neural.examples import unpacked
from emaflow.neural.fitting import Plan
from emaflow.neural.network import Layers

COVERAGE = 0.9

# Of single members' errors at a fixed width. Their mean errs less, and a width that follows it holds more.
_COVERAGE_BEFORE_SPREAD = 0.87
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

    def versions(number: int) -> list[Inputs]:
        """The recording and a copy, if it has any: most other recordings lie between the two."""
        return [unpacked(inputs) for inputs in plan.examples[number].versions[:2]]

    errors = []
    for member, layers in enumerate(members):
        for number in plan.split(member)[1]:
            own = partial(predict, layers)
            found = (
                [as_used(own, number)] if as_used else [(own(each), each.speech) for each in versions(number)]
            )
            errors += [(np.abs(guess - plan.examples[number].positions), speech) for guess, speech in found]
    follows = plan.recipe.follows_spread and len(members) > 1
    share = _COVERAGE_BEFORE_SPREAD if follows else COVERAGE
    half_width = _by_kind(errors, partial(np.quantile, q=share), 2 * plan.positions.scale)
    if not follows:
        return Ensemble(tuple(members), plan.positions, half_width)
    unseen = [each for number in plan.split(0)[1] for each in versions(number)]
    variances = [
        (_variance(member_positions(members[:2], plan.positions, each)), each.speech) for each in unseen
    ]
    usual_spread = np.sqrt(_by_kind(variances, np.mean, plan.positions.scale))
    return Ensemble(tuple(members), plan.positions, half_width, usual_spread)


def answer(ensemble: Ensemble, inputs: Inputs) -> tuple[Floats, Floats, Floats]:
    """The positions, the half widths, and the members' spread over the usual: each (frames, channels)."""
    positions = member_positions(ensemble.members, ensemble.positions, inputs)
    ratio = np.ones(positions.shape[1:])
    if ensemble.usual_spread is not None:
        squares = _variance(positions) / ensemble.usual_spread[inputs.speech.astype(np.int64)] ** 2
        ratio = np.sqrt((squares + squares.mean(axis=1, keepdims=True)) / 2)
    return positions.mean(axis=0), half_widths(ensemble, inputs.speech) * ratio**_FOLLOWING, ratio


def half_widths(ensemble: Ensemble, speech: Bools) -> Floats:
    """The usual ones, (frames, channels)."""
    return ensemble.half_width.astype(np.float64)[speech.astype(np.int64)]


def _variance(positions: Floats) -> Floats:
    columns = positions.var(axis=0, ddof=1).T
    return np.column_stack([moving_average(column, _SMOOTHING) for column in columns]).clip(1e-12)


def _by_kind(
    parts: Sequence[tuple[Floats, Bools]], statistic: Callable[[Floats], Any], otherwise: Singles
) -> Singles:
    """(2, channels), in silence and in speech; `otherwise` for a channel that has only NaN."""
    values, speech = (np.concatenate(part) for part in zip(*parts, strict=True))
    result = np.stack([otherwise, otherwise])
    for kind, channel in np.ndindex(result.shape):
        known = ~np.isnan(values[:, channel])
        own = known & (speech == kind)
        if known.any():
            result[kind, channel] = statistic(values[own if own.sum() >= _LEAST_FRAMES else known, channel])
    return result
