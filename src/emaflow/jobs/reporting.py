"""Gathering what the report shows."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from emaflow.core import store
from emaflow.corpus.records import Corpus
from emaflow.jobs.corpus import gather_findings
from emaflow.jobs.scoring import read_reference, read_results, read_scores
from emaflow.report.page import write_report


def report(
    corpus_path: str,
    folds: Sequence[str],
    scores: Sequence[str],
    predicted: Mapping[str, Sequence[str]],
    output: str,
    shards: int,
    provenance: Mapping[str, str],
) -> None:
    corpus = store.load(Path(corpus_path), Corpus)
    write_report(
        Path(output).parent,
        corpus,
        read_scores(scores),
        lambda condition: read_results(predicted[condition], shards),
        read_reference(folds),
        gather_findings(corpus, folds),
        provenance,
    )
