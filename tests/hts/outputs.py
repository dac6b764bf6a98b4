"""What an engine makes of a `Work`, small enough to keep, and how far two engines' outputs lie apart."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.query import Recognition
from emaflow.hmm.model.hmms import Gaussians
from emaflow.hmm.model.update import fit

MIN_FRAMES = 10
PASSES = 3
DECODING_BEAM = 2000.0
TREE_STREAMS = {"plain": ["lsf"], "msd": ["f0"], "ema": ["ema"], "shared": ["lsf", "f0", "ema"]}
TREE_KINDS = (*TREE_STREAMS, "duration")


@dataclass(frozen=True, eq=False)
class Estimates:
    """Some rows of one stream's Gaussians. `frames` counts the voiced ones, by column, if multi-space."""

    rows: Ints
    frames: Singles
    mean: Singles
    deviation: Singles

    def well_filled(self):
        kept = (self.frames >= MIN_FRAMES).any(axis=1)
        return Estimates(*(values[kept] for values in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Training:
    estimates: dict[str, Estimates]
    stay: Floats
    log_likelihood: float = 0.0

    def well_filled(self):
        return replace(self, estimates={name: value.well_filled() for name, value in self.estimates.items()})


def initialised(engine, work):
    hmms = engine.initialise(work.phone_hmms, work.phone_units, work.phone_utterances, PASSES)
    # `initialise` gives no occupancies: judge by those of the even split, and by the new voicing weights.
    occupancy = work.even_occupancy()[:, None]
    estimates = {
        name: _estimates(gaussians, occupancy * (1 if gaussians.voiced is None else gaussians.voiced - 0.05))
        for name, gaussians in hmms.gaussians.items()
    }
    return Training(estimates, hmms.stay)


def reestimated(engine, work, *, untied):
    statistics = engine.accumulate(work.hmms, work.units, work.utterances, untied=untied)
    assert not statistics.skipped
    estimates = {}
    for name, moments in statistics.moments.items():
        floor = work.floors[name][None]
        frames = moments.occupancy[:, None] if moments.voiced is None else moments.voiced
        estimates[name] = _estimates(fit(moments, Gaussians(0 * floor, floor, floor[0])), frames)
    stay = 1 - statistics.visits[:, None] / statistics.occupancy
    return Training(estimates, stay, statistics.log_likelihood)


TRAINING_STEPS = {
    "initialise": initialised,
    "tied pass": partial(reestimated, untied=False),
    "untied pass": partial(reestimated, untied=True),
}


def aligned(engine, work):
    return np.vstack(engine.align(work.hmms, work.units, work.utterances))


def decoded(engine, work):
    statics = [utterance.statics for utterance in work.utterances]
    return engine.decode(work.phone_hmms, work.phone_units, work.network(), statics, DECODING_BEAM)


def generated(engine, work, utterances):
    lone_phone = Recognition(work.paths[0].units[1:2], work.paths[0].durations[1:2])
    return np.vstack(engine.generate(work.hmms, work.units, [lone_phone, *work.paths[:utterances]]))


def tree(engine, work, kind, state):
    task = work.duration_task() if kind == "duration" else work.tree_task(TREE_STREAMS[kind], state)
    return engine.cluster(task, work.contexts, work.questions, 1.0, MIN_FRAMES)


def distances(training, reference):
    """How far each well-filled Gaussian's worst mean or deviation is from the reference, in deviations."""
    result = []
    for name, expected in reference.estimates.items():
        expected, actual = expected.well_filled(), training.estimates[name]
        gap = np.maximum(
            abs(actual.mean[expected.rows] - expected.mean),
            abs(actual.deviation[expected.rows] - expected.deviation),
        )
        result.append((gap / expected.deviation * (expected.frames >= MIN_FRAMES)).max(axis=1))
    return np.concatenate(result)


def same_boundaries(durations, reference):
    return np.cumsum(durations) == np.cumsum(reference)


def same_record(one, other):
    return all(np.array_equal(value, vars(other)[field]) for field, value in vars(one).items())


def _estimates(gaussians, frames):
    values = (frames, gaussians.mean, np.sqrt(gaussians.variance))
    return Estimates(np.arange(len(frames)), *(value.astype(np.float32) for value in values))
