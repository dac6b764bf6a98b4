"""Extracting acoustic features, a batch of recordings at a time."""

from pathlib import Path

from emaflow.core import store
from emaflow.corpus.records import Corpus
from emaflow.features.extract import acoustic_features


def extract_batch(corpus: str, output: str, features: str, batch: int, batches: int) -> None:
    recordings = list(store.load(Path(corpus), Corpus).recordings.values())[batch::batches]
    store.save(
        Path(output),
        {recording.id: acoustic_features(recording.samples(), features) for recording in recordings},
    )
