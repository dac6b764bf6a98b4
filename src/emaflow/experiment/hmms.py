"""Steps that train HMMs: a whole stage at once, or its parts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain, zip_longest
from operator import add

from emaflow.experiment.analyses import Analysis
from emaflow.experiment.context import Context, EngineSpec
from emaflow.experiment.folds import PreparedFold
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.system import DurationModel
from emaflow.hmm.model.tied import TrainedStage
from emaflow.hmm.train import clustering, durations, recipe
from emaflow.hmm.train.clustering import GrownTree, TreeStatistics
from emaflow.hmm.train.data import TrainingData, training_data
from emaflow.hmm.train.specs import ModelSpec

Shard = tuple[int, int]  # its number, and how many there are


def train_hmms(
    context: Context, prepared: PreparedFold, spec: ModelSpec, engine: EngineSpec, parent: TrainedStage | None
) -> TrainedStage:
    return recipe.train(
        spec, parent.model if parent else None, _data(context, prepared, spec), engine.make(context.threads)
    )


def train_durations(
    context: Context, prepared: PreparedFold, spec: ModelSpec, engine: EngineSpec, hmms: TrainedStage
) -> DurationModel:
    data = _data(context, prepared, spec)
    return durations.train_durations(hmms.model, data, engine.make(context.threads), spec.trees)


def start_hmms(
    context: Context, prepared: PreparedFold, spec: ModelSpec, engine: EngineSpec, parent: TrainedStage | None
) -> TrainedStage:
    data = _data(context, prepared, spec)
    return TrainedStage(
        recipe.start(spec, parent.model if parent else None, data, engine.make(context.threads))
    )


def gather_tree_statistics(
    context: Context, prepared: PreparedFold, spec: ModelSpec, engine: EngineSpec, parent: TrainedStage
) -> list[TreeStatistics]:
    assert spec.trees is not None
    data, made = _data(context, prepared, spec), engine.make(context.threads)
    return clustering.tree_statistics(parent.model, data, made, spec.context, spec.trees.shared)


def grow_trees(
    context: Context, statistics: list[TreeStatistics], spec: ModelSpec, engine: EngineSpec, shard: Shard
) -> list[GrownTree]:
    assert spec.trees is not None
    made = engine.make(context.threads)
    return [clustering.grow(each, made, spec.trees) for each in statistics[shard[0] :: shard[1]]]


def tie_trees(
    _: Context, parent: TrainedStage, trees: Sequence[list[GrownTree]], spec: ModelSpec
) -> TrainedStage:
    in_order = list(filter(None, chain(*zip_longest(*trees))))
    return TrainedStage(clustering.tie(parent.model, in_order, spec.context))


def accumulate(
    context: Context,
    prepared: PreparedFold,
    spec: ModelSpec,
    engine: EngineSpec,
    hmms: TrainedStage,
    shard: Shard,
) -> Statistics:
    return recipe.accumulate(hmms.model, _data(context, prepared, spec, shard), engine.make(context.threads))


def maximise(_: Context, hmms: TrainedStage, shards: Sequence[Statistics], spec: ModelSpec) -> TrainedStage:
    return recipe.maximise(spec, hmms.model, reduce(add, shards))


def _data(context: Context, prepared: PreparedFold, spec: ModelSpec, shard: Shard = (0, 1)) -> TrainingData:
    assert prepared.inventory is not None
    corpus = context.corpus()
    recordings = prepared.training_side(corpus)[shard[0] :: shard[1]]
    originals = [replace(corpus.recordings[recording.id], track=None) for recording in recordings]
    del corpus  # so that the features can take the tracks' memory
    if spec.streams == "acoustic":
        recordings = [replace(recording, track=None) for recording in recordings]
    acoustics = None
    if spec.streams != "ema":
        acoustics = {each.id: context.analyses.get(each, Analysis(spec.features)) for each in originals}
    return training_data(recordings, prepared.inventory, prepared.midpoints, spec.features, acoustics)
