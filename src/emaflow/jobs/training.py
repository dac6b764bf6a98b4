"""Training HMMs: a whole stage in one job, or its steps in many."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path

from emaflow.core import store
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.tied import TiedHmms, Trained
from emaflow.hmm.train import clustering, recipe
from emaflow.hmm.train.durations import train_durations
from emaflow.hmm.train.specs import ModelSpec
from emaflow.jobs.inputs import FoldFiles


def read_hmms(path: str) -> TiedHmms:
    return store.load(Path(path), Trained).model


def train_stage(files: FoldFiles, parent: str | None, output: str, spec: ModelSpec, engine: Engine) -> None:
    start_from = read_hmms(parent) if parent else None
    store.save(Path(output), recipe.train(spec, start_from, files.training_data(spec), engine))


def model_durations(files: FoldFiles, hmms: str, output: str, spec: ModelSpec, engine: Engine) -> None:
    store.save(Path(output), train_durations(read_hmms(hmms), files.training_data(spec), engine, spec.trees))


def start_stage(files: FoldFiles, parent: str | None, output: str, spec: ModelSpec, engine: Engine) -> None:
    start_from = read_hmms(parent) if parent else None
    store.save(Path(output), Trained(recipe.start(spec, start_from, files.training_data(spec), engine)))


def plant_trees(files: FoldFiles, parent: str, folder: str, spec: ModelSpec, engine: Engine) -> None:
    assert spec.trees is not None
    data = files.training_data(spec)
    for number, sapling in enumerate(
        clustering.saplings(read_hmms(parent), data, engine, spec.context, spec.trees.shared)
    ):
        store.save(Path(folder, str(number)), sapling)


def grow_tree(folder: str, number: int, output: str, spec: ModelSpec, engine: Engine) -> None:
    assert spec.trees is not None
    sapling = store.load(Path(folder, str(number)), clustering.TreeStatistics)
    store.save(Path(output), clustering.grow(sapling, engine, spec.trees))


def tie_trees(parent: str, trees: Sequence[str], output: str, spec: ModelSpec) -> None:
    grown = [store.load(Path(path), clustering.GrownTree) for path in trees]
    store.save(Path(output), Trained(clustering.tie(read_hmms(parent), grown, spec.context)))


def expect_shard(
    files: FoldFiles, hmms: str, output: str, spec: ModelSpec, shard: int, shards: int, engine: Engine
) -> None:
    data = files.training_data(spec, shard, shards)
    statistics = recipe.expect(read_hmms(hmms), data, engine)
    store.save(Path(output), statistics)


def merge_shards(hmms: str, shards: Sequence[str], output: str, spec: ModelSpec) -> None:
    statistics = reduce(add, (store.load(Path(path), Statistics) for path in shards))
    store.save(Path(output), recipe.maximise(spec, read_hmms(hmms), statistics))
