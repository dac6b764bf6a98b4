"""Reading what earlier jobs wrote."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from emaflow.core import store
from emaflow.core.arrays import Singles
from emaflow.corpus.records import Corpus
from emaflow.experiment.preparation import PreparedFold
from emaflow.hmm.train.data import TrainingData, training_data
from emaflow.hmm.train.specs import ModelSpec

Features = dict[str, dict[str, Singles]]


def read_features(paths: Iterable[str], wanted: Collection[str]) -> Features:
    batches = (store.load(Path(path), Features) for path in paths)
    return {name: statics for batch in batches for name, statics in batch.items() if name in wanted}


@dataclass(frozen=True)
class FoldFiles:
    """The paths of a corpus, one of its folds, and any acoustic features that the job needs."""

    corpus_path: str
    fold_path: str
    feature_paths: Sequence[str] = ()

    @cached_property
    def prepared(self) -> PreparedFold:
        return store.load(Path(self.fold_path), PreparedFold)

    def corpus(self) -> Corpus:
        return store.load(Path(self.corpus_path), Corpus)

    def training_data(self, spec: ModelSpec, shard: int = 0, shards: int = 1) -> TrainingData:
        prepared = self.prepared
        assert prepared.inventory is not None
        recordings = prepared.recordings(self.corpus())[shard::shards]
        assert all(recording.track for recording in recordings)
        if spec.streams == "acoustic":  # now, so that the features can take the tracks' memory
            recordings = [replace(recording, track=None) for recording in recordings]
        wanted = {recording.id for recording in recordings}
        acoustics = None if spec.streams == "ema" else read_features(self.feature_paths, wanted)
        return training_data(recordings, prepared.inventory, prepared.midpoints, spec.features, acoustics)
