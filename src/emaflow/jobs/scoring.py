"""From predictions to CSV files, scores and tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from emaflow.core import store
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus
from emaflow.evaluate.records import Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.scoring import score_condition
from emaflow.evaluate.tables import write_tables
from emaflow.formats.tracks import write_track


@dataclass(frozen=True)
class _ReferenceOnly:
    reference: dict[str, Transcript]


def read_reference(folds: Sequence[str]) -> dict[str, Transcript]:
    parts = (store.load(Path(path), _ReferenceOnly).reference for path in folds)
    return {name: transcript for part in parts for name, transcript in part.items()}


def read_results(paths: Sequence[str], shards: int) -> list[FoldResult]:
    """Join each fold's shards, which come one after another."""
    results = []
    for start in range(0, len(paths), shards):
        parts = [store.load(Path(path), FoldResult) for path in paths[start : start + shards]]
        predictions = {name: prediction for part in parts for name, prediction in part.predictions.items()}
        natural = {name: transcript for part in parts for name, transcript in part.natural.items()}
        results.append(replace(parts[0], predictions=dict(sorted(predictions.items())), natural=natural))
    return results


def score(
    corpus: str, folds: Sequence[str], predicted: Sequence[str], output: str, folder: str, phone_set: str
) -> None:
    results = read_results(predicted, len(predicted) // len(folds))
    Path(folder).mkdir(parents=True, exist_ok=True)
    for result in results:
        for name, prediction in result.predictions.items():
            write_track(Path(folder, f"{name}.csv"), prediction.track)
    scores = score_condition(store.load(Path(corpus), Corpus), results, read_reference(folds), phone_set)
    store.save(Path(output), scores)


def read_scores(paths: Sequence[str]) -> list[Scores]:
    return [store.load(Path(path), Scores) for path in paths]


def summarise(scores: Sequence[str], summary: str) -> None:
    write_tables(Path(summary).parent, read_scores(scores))
