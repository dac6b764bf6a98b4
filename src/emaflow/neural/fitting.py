"""Training the members of an ensemble, each without a few of the sentences."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.core.progress import progress
from emaflow.neural.batches import Batches, Regularisation
from emaflow.neural.ensemble import STACKED, Scaler, fit_scaler, member_positions
from emaflow.neural.examples import Example, hold_out, unpacked
from emaflow.neural.network import Layers, Tape, backward, forward, random_layers
from emaflow.neural.optimiser import Optimiser
from emaflow.neural.schedule import Recipe, member_count

logger = logging.getLogger(__name__)

_WIDTH = 96
_RATE, _WARM_UP_STEPS = 6e-3, 20
_HUBER = 0.2  # in standard deviations of a channel
_USUAL_FRAMES, _LEAST_SIZE = 28_000, 0.4
_PILOT_STEPS, _PILOT_SHARE, _PILOT_DIFFICULTY = 200, 1 / 4, 0.25
_EASY, _HARD = 0.29, 0.47  # the pilot's error, as a share of the movement
_STUDIO_SHARE = 0.3
_MOST_HELD = 100  # recordings on which a network's errors are measured


@dataclass(frozen=True, eq=False)
class Plan:
    """All that decides an ensemble's members, so that each can be trained apart.

    Attributes:
        positions: From mm to the networks' outputs.
        base: The networks to start from, if any.
        difficulty: From 0 to 1, by how much of the movement a pilot network misses in new sentences.
    """

    examples: tuple[Example, ...]
    positions: Scaler
    recipe: Recipe
    base: tuple[Layers, ...]
    difficulty: float
    steps: float
    members: int

    def split(self, member: int) -> tuple[list[int], list[int]]:
        """The numbers of the examples that a member trains on, and of some that it does not.

        To learn the usual spread on new sentences, the first two members must leave out the same.
        """
        turn = max(member - self.recipe.follows_input, 0)
        trained, held = hold_out(self.examples, self.recipe.held_share, turn)
        return trained, held[:: len(held) // _MOST_HELD + 1]


def make_plan(examples: Sequence[Example], recipe: Recipe, effort: float, base: Sequence[Layers]) -> Plan:
    """`effort` scales the steps and, below 1, the members too."""
    measured = np.vstack([example.positions for example in examples])
    pilot = Plan(
        _without_copies(examples),
        fit_scaler(measured),
        replace(recipe, held_share=_PILOT_SHARE),
        tuple(base),
        _PILOT_DIFFICULTY,
        _PILOT_STEPS * min(effort, 1),
        members=1,
    )
    difficulty = float(np.interp(_missed_share(pilot), (_EASY, _HARD), (0, 1)))
    members = member_count(float(np.interp(difficulty, (0, 1), recipe.members)), effort)
    if members == 3:  # a fourth takes two cores no longer
        members = member_count(recipe.members[1], effort)
    steps = recipe.steps * effort * max(len(measured) / _USUAL_FRAMES, _LEAST_SIZE) ** 0.7
    logger.info("Training %d networks for %d steps each, at difficulty %.2f", members, steps, difficulty)
    return replace(
        pilot, examples=tuple(examples), recipe=recipe, difficulty=difficulty, steps=steps, members=members
    )


def studio_plan(plan: Plan, members: Sequence[Layers]) -> Plan:
    """For training the members on, with the recordings as they are."""
    examples = _without_copies(plan.examples)
    return replace(plan, examples=examples, base=tuple(members), steps=plan.steps * _STUDIO_SHARE)


def fit_member(plan: Plan, number: int) -> Layers:
    rng, regularisation = np.random.default_rng(number), _regularisation(plan)
    layers = deepcopy(plan.base[number % len(plan.base)]) if plan.base else _random_layers(plan, rng)
    batches = Batches([plan.examples[n] for n in plan.split(number)[0]], plan.positions, regularisation, rng)
    optimiser, count = Optimiser(layers, regularisation.decay), int(np.ceil(plan.steps))
    for step in progress(range(count), count, f"Training network {number + 1} of {plan.members}"):
        signal, targets, weights = batches.draw()
        tape = Tape([], [])
        output = forward(layers, signal, tape, batches.mask)
        errors = output.reshape(targets.shape) - targets
        gradient = huber_gradient(errors, weights, plan.recipe.drift * plan.difficulty).reshape(output.shape)
        rate = _RATE * min((step + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - step / count))
        optimiser.step(backward(layers, tape, gradient), rate)
    return layers


def huber_gradient(errors: Singles, weights: Singles, drift: float) -> Singles:
    """The gradient of the weighted Huber loss, summed over channels and averaged over steps and excerpts.

    Args:
        errors, weights: (steps, excerpts, STACKED, channels).
        drift: The share of each excerpt's mean error that is forgiven. Sensors and posture drift from one
            recording to the next, which a network could only learn by heart.
    """
    shares = drift * weights / weights.sum(axis=(0, 2), keepdims=True).clip(1e-6)
    errors = errors - (shares * errors).sum(axis=(0, 2), keepdims=True)
    slopes = errors.clip(-_HUBER, _HUBER) * weights / (errors.shape[0] * errors.shape[1])
    return slopes - shares * slopes.sum(axis=(0, 2), keepdims=True)


def _without_copies(examples: Sequence[Example]) -> tuple[Example, ...]:
    return tuple(replace(each, versions=each.versions[:1], warps=(0.0,)) for each in examples)


def _missed_share(pilot: Plan) -> float:
    layers, held = fit_member(pilot, 0), [pilot.examples[number] for number in pilot.split(0)[1]]
    errors = np.vstack(
        [member_positions([layers], pilot.positions, unpacked(e.versions[0]))[0] - e.positions for e in held]
    )
    known = ~np.isnan(errors).all(axis=0)
    if not known.any():
        return _HARD
    missed = np.sqrt(np.nanmean(errors[:, known] ** 2, axis=0)).sum() / pilot.positions.scale[known].sum()
    logger.debug("The pilot network misses %.3f of the movement", missed)
    return float(missed)


def _random_layers(plan: Plan, rng: np.random.Generator) -> Layers:
    inputs = plan.examples[0].versions[0]
    states = 0 if inputs.states is None else inputs.states.shape[1]
    width = STACKED * inputs.frames.shape[1] + states + len(inputs.summary)
    taps = 1 if states else 3  # an encoder has looked around already
    return random_layers(width, _WIDTH, STACKED * len(plan.positions.scale), plan.recipe.dilations, taps, rng)


def _regularisation(plan: Plan) -> Regularisation:
    difficulty = plan.difficulty
    return Regularisation(
        dropout=0.18 * difficulty,
        decay=0.15 + 0.7 * difficulty,
        noise=0.08 + 0.12 * difficulty,
        tempo=0.1 + (plan.recipe.tempo - 0.1) * difficulty,
    )
