"""One stage of training: a start, then passes of expectation and maximisation.

`train` runs a whole stage. A sharded run calls the same steps from separate jobs.
"""

import logging
from dataclasses import replace

from emaflow.core.errors import InputError
from emaflow.core.parallel import ordered_map
from emaflow.hmm.engines.choice import engine_for
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.tied import TiedHmms, TrainedStage
from emaflow.hmm.model.update import update
from emaflow.hmm.train.allophones import start_allophones, without_inherited
from emaflow.hmm.train.clustering import grow, tie, tree_statistics
from emaflow.hmm.train.data import TrainingData
from emaflow.hmm.train.monophones import start_monophones
from emaflow.hmm.train.specs import ModelSpec
from emaflow.hmm.train.transforms import update_dependent, with_zero_transform

logger = logging.getLogger(__name__)


def train(spec: ModelSpec, parent: TiedHmms | None, data: TrainingData, engine: Engine) -> TrainedStage:
    trained = TrainedStage(start(spec, parent, data, engine), unaligned=data.too_short)
    units, sequences = trained.model.bind(data.contexts)
    utterances = data.spoken_as(sequences)
    for _ in range(spec.passes):
        hmms = trained.model.hmms
        statistics = engine_for(hmms, engine).accumulate(hmms, units, utterances)
        trained = maximise(
            spec, trained.model, replace(statistics, skipped=data.too_short + statistics.skipped)
        )
    return trained


def start(spec: ModelSpec, parent: TiedHmms | None, data: TrainingData, engine: Engine) -> TiedHmms:
    if not data.utterances:
        raise InputError(
            f"No training recording is long enough for its phones, at {data.states} frames each. "
            "Check that the labels or prompts belong to these recordings."
        )
    if parent is None:
        return start_monophones(data, engine, spec.initial_passes)
    if spec.classes:
        return start_allophones(parent, data, spec.context, spec.classes)
    if settings := spec.trees:
        statistics = tree_statistics(parent, data, engine, spec.context, settings.shared)
        grown = ordered_map(lambda tree: grow(tree, engine, settings), statistics, engine.threads)
        return tie(parent, list(grown), spec.context)
    return replace(parent, hmms=with_zero_transform(parent.hmms))


def accumulate(model: TiedHmms, shard: TrainingData, engine: Engine) -> Statistics:
    """The E step over some of the utterances, or none. The shards' statistics add up."""
    units, sequences = model.bind(shard.contexts)
    statistics = engine_for(model.hmms, engine).accumulate(model.hmms, units, shard.spoken_as(sequences))
    return replace(statistics, skipped=shard.too_short + statistics.skipped)


def maximise(spec: ModelSpec, model: TiedHmms, statistics: Statistics) -> TrainedStage:
    frames = statistics.occupancy.sum()
    if not frames:
        raise InputError(
            "No training recording can be aligned with its phones. Check that the labels belong to them."
        )
    logger.info(
        "%s: log-likelihood %.4f a frame, over %.0f frames",
        spec.label,
        statistics.log_likelihood / frames,
        frames,
    )
    if spec.dependency:
        per_leaf = spec.dependency == "regression"
        hmms = update_dependent(model, statistics, per_leaf=per_leaf, prior_frames=spec.prior_frames)
    else:
        hmms = update(
            model.hmms, without_inherited(statistics, model.allophones) if model.allophones else statistics
        )
    return TrainedStage(replace(model, hmms=hmms), unaligned=tuple(sorted(statistics.skipped)))
