"""The 90% intervals, from the errors on held-out sentences.

For audio they widen in the postures and movements in which those errors were large, and where the members
disagree.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.level import moving_average
from emaflow.neural.ensemble import Ensemble, Inputs, Scaler, member_positions
from emaflow.neural.examples import unpacked
from emaflow.neural.fitting import Plan
from emaflow.neural.network import Layers

COVERAGE = 0.9

# The quantiles of single members' errors that give `COVERAGE` when the width follows the input. Its cues are
# fitted to those same errors, which costs coverage; the mean of many members errs less, which adds some.
_QUANTILE_FOR_FEW, _QUANTILE_FOR_MANY = 0.92, 0.88
_LEAST_FRAMES = 100
_SPREAD_FRAMES, _CUE_FRAMES = 41, 17  # to average over
_FOLLOWING = 0.6  # the width grows with this power of the spread
_NOISE_WEIGHT = 8  # this cue varies little, and the ridge must not hold it back
_RIDGE, _MOST_LOG_FACTOR = 0.3, 0.7

Predict = Callable[[Inputs], Floats]
# From a predictor and an example's number: the positions as a user would get them, and their inputs.
AsUsed = Callable[[Predict, int], tuple[Floats, Inputs]]


def calibrated(plan: Plan, members: Sequence[Layers], as_used: AsUsed | None = None) -> Ensemble:
    """Measure each member on the sentences that it left out.

    Args:
        as_used: For a model whose inputs are less exact in use than in training.
    """

    def predict(layers: Layers, inputs: Inputs) -> Floats:
        return member_positions([layers], plan.positions, inputs)[0]

    def versions(number: int) -> list[Inputs]:
        """The recording and two copies, if it has any: most other recordings lie between them."""
        return [unpacked(inputs) for inputs in plan.examples[number].versions[:3]]

    held_out = []
    for member, layers in enumerate(members):
        own = partial(predict, layers)
        for number in plan.split(member)[1]:
            found = [as_used(own, number)] if as_used else [(own(each), each) for each in versions(number)]
            for guess, inputs in found:
                error = np.abs(guess - plan.examples[number].positions)
                held_out.append((error, _cues(plan.positions, guess, inputs), inputs.speech))
    errors, cues, speech = (np.concatenate(part) for part in zip(*held_out, strict=True))
    slopes, usual_spread, share = None, None, COVERAGE
    if plan.recipe.follows_input:
        slopes = np.column_stack([_error_slopes(cues[speech], column[speech]) for column in errors.T])
        errors /= _factors(slopes, cues, speech)
        share = _QUANTILE_FOR_MANY if len(members) > 2 else _QUANTILE_FOR_FEW
    if plan.recipe.follows_input and len(members) > 1:
        unseen = [each for number in plan.split(0)[1] for each in versions(number)]
        variances = np.vstack([_variance(member_positions(members[:2], plan.positions, e)) for e in unseen])
        spoken = np.concatenate([each.speech for each in unseen])
        usual_spread = np.sqrt(_by_kind(variances, spoken, np.mean, plan.positions.scale))
    half_width = _by_kind(errors, speech, partial(np.quantile, q=share), 2 * plan.positions.scale)
    return Ensemble(tuple(members), plan.positions, half_width, usual_spread, slopes)


def answer(ensemble: Ensemble, inputs: Inputs) -> tuple[Floats, Floats]:
    """The positions and the half widths, each (frames, channels)."""
    each = member_positions(ensemble.members, ensemble.positions, inputs)
    positions, half_width = each.mean(axis=0), half_widths(ensemble, inputs.speech)
    if ensemble.error_slopes is not None:
        half_width *= _factors(
            ensemble.error_slopes, _cues(ensemble.positions, positions, inputs), inputs.speech
        )
    if ensemble.usual_spread is not None:
        squares = _variance(each) / ensemble.usual_spread[inputs.speech.astype(np.int64)] ** 2
        ratio = np.sqrt((squares + squares.mean(axis=1, keepdims=True)) / 2)
        # Members that hear little agree, as all stay near the mean. That is no reason for narrower intervals.
        half_width *= (ratio / min(_in_speech(ratio, inputs).mean(), 1)) ** _FOLLOWING
    return positions, half_width


def half_widths(ensemble: Ensemble, speech: Bools) -> Floats:
    """The usual ones, (frames, channels)."""
    return ensemble.half_width.astype(np.float64)[speech.astype(np.int64)]


def _cues(scaler: Scaler, positions: Floats, inputs: Inputs) -> Floats:
    """Each channel's position, its distance from the mean and its speed; the level, the noise, and a one."""
    scaled = (positions - scaler.centre) / scaler.scale
    speed = _CUE_FRAMES / 2 * np.abs(np.diff(scaled, axis=0, prepend=scaled[:1]))
    slow = _smoothed(np.hstack([speed, inputs.frames[:, :1]]), _CUE_FRAMES)
    noise = _NOISE_WEIGHT * np.percentile(_in_speech(inputs.frames[:, 0], inputs), 10)
    return np.hstack([scaled, np.abs(scaled), slow, np.tile([noise, 1], (len(scaled), 1))])


def _in_speech(values: Floats, inputs: Inputs) -> Floats:
    return values[inputs.speech] if inputs.speech.any() else values


def _error_slopes(cues: Floats, errors: Floats) -> Singles:
    """A ridge regression of one channel's errors, as multiples of their mean."""
    cues, errors = cues[~np.isnan(errors), :-1], errors[~np.isnan(errors)]
    if len(errors) < _LEAST_FRAMES:
        return np.zeros(cues.shape[1] + 1, np.float32)
    centre = cues.mean(axis=0)
    cues = cues - centre
    gram = cues.T @ cues + _RIDGE * len(cues) * np.eye(len(centre))
    slopes = np.linalg.solve(gram, cues.T @ errors / max(errors.mean(), 1e-9))
    return np.r_[slopes, -centre @ slopes].astype(np.float32)


def _factors(slopes: Singles, cues: Floats, speech: Bools) -> Floats:
    return np.exp((cues @ slopes).clip(-_MOST_LOG_FACTOR, _MOST_LOG_FACTOR) * speech[:, None])


def _variance(positions: Floats) -> Floats:
    return _smoothed(positions.var(axis=0, ddof=1), _SPREAD_FRAMES).clip(1e-12)


def _smoothed(values: Floats, frames: int) -> Floats:
    return np.column_stack([moving_average(column, frames) for column in values.T])


def _by_kind(
    values: Floats, speech: Bools, statistic: Callable[[Floats], Any], otherwise: Singles
) -> Singles:
    """(2, channels), in silence and in speech; `otherwise` for a channel that has only NaN."""
    result = np.stack([otherwise, otherwise])
    for kind, channel in np.ndindex(result.shape):
        known = ~np.isnan(values[:, channel])
        own = known & (speech == kind)
        if known.any():
            result[kind, channel] = statistic(values[own if own.sum() >= _LEAST_FRAMES else known, channel])
    return result
