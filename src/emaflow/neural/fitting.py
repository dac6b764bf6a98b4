"""Training an ensemble, and calibrating it on sentences that its members did not see."""

import logging
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.neural.batches import Batches, Example, Regularisation
from emaflow.neural.ensemble import STACKED, Ensemble, Inputs, Scaler, fit_scaler, mean_positions
from emaflow.neural.network import Layers, Tape, backward, forward, random_layers
from emaflow.neural.optimiser import Optimiser

log = logging.getLogger(__name__)

COVERAGE = 0.9

_WIDTH = 96
_WIDE_INPUT = 200  # values a frame; beyond this, the first layer has a single tap
_RATE, _WARM_UP_STEPS = 6e-3, 20
_HUBER = 0.2  # in standard deviations of a channel
_USUAL_FRAMES, _LEAST_SIZE = 28_000, 0.4
_PILOT_STEPS, _PILOT_SHARE, _PILOT_DIFFICULTY = 200, 1 / 4, 0.25
_EASY, _HARD = 0.29, 0.47  # the pilot's error, as a share of the movement
_LEAST_FRAMES = 100

# From a predictor and an example's number: the positions as a user would get them, and their speech frames.
Rehearsal = Callable[[Callable[[Inputs], Floats], int], tuple[Floats, Bools]]


@dataclass(frozen=True)
class Schedule:
    """How much to train.

    Attributes:
        steps: For each member, on a corpus of about five minutes.
        members: On the easiest and on the hardest corpus, where averaging gains most.
        held_share: Of the sentences, by each member.
        effort: Scales the steps and, below 1, the members too.
    """

    steps: int
    members: tuple[int, int]
    held_share: float
    effort: float = 1.0


@dataclass(frozen=True, eq=False)
class Plan:
    """All that decides an ensemble's members, so that each can be trained apart."""

    examples: tuple[Example, ...]
    positions: Scaler
    base: Ensemble | None
    difficulty: float
    steps: float
    members: int
    held_share: float


def make_plan(examples: Sequence[Example], schedule: Schedule, base: Ensemble | None) -> Plan:
    trainer = _Trainer(examples, fit_scaler(np.vstack([example.positions for example in examples])), base)
    size = max(sum(len(example.positions) for example in examples) / _USUAL_FRAMES, _LEAST_SIZE)
    difficulty = trainer.difficulty(_PILOT_STEPS * min(schedule.effort, 1))
    count = max(1, round(np.interp(difficulty, (0, 1), schedule.members) * min(schedule.effort, 1)))
    steps = schedule.steps * schedule.effort * size**0.7
    log.info("Training %d networks for %d steps each, at difficulty %.2f", count, steps, difficulty)
    return Plan(tuple(examples), trainer.positions, base, difficulty, steps, count, schedule.held_share)


def fit_member(plan: Plan, number: int) -> Layers:
    trained, _ = _hold_out(plan.examples, plan.held_share, number)
    trainer = _Trainer(plan.examples, plan.positions, plan.base)
    return trainer.train(trained, _regularisation(plan.difficulty), plan.steps, number)


def calibrated(plan: Plan, members: Sequence[Layers], rehearse: Rehearsal | None = None) -> Ensemble:
    trainer = _Trainer(plan.examples, plan.positions, plan.base)
    errors = [
        each
        for number, layers in enumerate(members)
        for each in trainer.errors(layers, _hold_out(plan.examples, plan.held_share, number)[1], rehearse)
    ]
    return Ensemble(tuple(members), plan.positions, _half_width(errors))


def huber_gradient(errors: Singles, weights: Singles) -> Singles:
    """The gradient of the weighted Huber loss, summed over channels and averaged over steps and excerpts."""
    return errors.clip(-_HUBER, _HUBER) * weights / (errors.shape[0] * errors.shape[1])


@dataclass(frozen=True, eq=False)
class _Trainer:
    examples: Sequence[Example]
    positions: Scaler
    base: Ensemble | None

    def difficulty(self, steps: float) -> float:
        """From 0 to 1, by how much of the movement a briefly trained network misses in new sentences."""
        trained, held = _hold_out(self.examples, _PILOT_SHARE, 0)
        pilot = self.train(trained, _regularisation(_PILOT_DIFFICULTY), steps, 0)
        errors = np.vstack([error for error, _ in self.errors(pilot, held, None)])
        missed = np.sqrt((errors**2).mean(axis=0)).sum() / self.positions.scale.sum()
        log.debug("The pilot network misses %.3f of the movement", missed)
        return float(np.interp(missed, (_EASY, _HARD), (0, 1)))

    def train(
        self, numbers: Sequence[int], regularisation: Regularisation, steps: float, seed: int
    ) -> Layers:
        rng = np.random.default_rng(seed)
        layers = self._start(seed, rng)
        batches = Batches([self.examples[number] for number in numbers], self.positions, regularisation, rng)
        optimiser = Optimiser(layers, regularisation.decay)
        count = int(np.ceil(steps))
        for step in range(count):
            signal, targets, weights = batches.draw()
            tape = Tape([], [])
            output = forward(layers, signal, tape, batches.mask)
            gradient = huber_gradient(output.reshape(targets.shape) - targets, weights).reshape(output.shape)
            rate = _RATE * min((step + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - step / count))
            optimiser.step(backward(layers, tape, gradient), rate)
        return layers

    def errors(
        self, layers: Layers, numbers: Sequence[int], rehearse: Rehearsal | None
    ) -> list[tuple[Floats, Bools]]:
        def predict(inputs: Inputs) -> Floats:
            return mean_positions([layers], self.positions, inputs)

        result = []
        for number in numbers:
            inputs = self.examples[number].inputs
            guess, speech = rehearse(predict, number) if rehearse else (predict(inputs), inputs.speech)
            result.append((guess - self.examples[number].positions, speech))
        return result

    def _start(self, number: int, rng: np.random.Generator) -> Layers:
        if self.base:
            return deepcopy(self.base.members[number % len(self.base.members)])
        inputs = self.examples[0].inputs
        width, outputs = inputs.frames.shape[1], STACKED * len(self.positions.scale)
        taps = 1 if width > _WIDE_INPUT else 3
        return random_layers(STACKED * width + len(inputs.summary), _WIDTH, outputs, taps, rng)


def _regularisation(difficulty: float) -> Regularisation:
    return Regularisation(
        dropout=0.2 * difficulty,
        decay=0.15 + 0.75 * difficulty,
        noise=0.08 + 0.12 * difficulty,
        tempo=0.1 + 0.2 * difficulty,
    )


def _hold_out(examples: Sequence[Example], share: float, turn: int) -> tuple[list[int], list[int]]:
    """The numbers of the examples to train on and to hold out. Each turn holds out other sentences."""
    _, groups = np.unique([example.sentence for example in examples], return_inverse=True)
    if groups.max() < 3:  # too few to spare one
        groups = np.arange(len(examples))
    count = groups.max() + 1
    order = np.random.default_rng(0).permutation(count)
    size = max(1, round(share * count))
    held = np.isin(groups, np.roll(order, -turn * size)[:size])
    return np.flatnonzero(held if held.all() else ~held).tolist(), np.flatnonzero(held).tolist()


def _half_width(held_out: Sequence[tuple[Floats, Bools]]) -> Singles:
    errors, speech = (np.concatenate(part) for part in zip(*held_out, strict=True))
    kinds = [errors[kind] if kind.sum() >= _LEAST_FRAMES else errors for kind in (~speech, speech)]
    return np.array([np.quantile(np.abs(kind), COVERAGE, axis=0) for kind in kinds], np.float32)
