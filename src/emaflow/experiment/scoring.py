"""From a condition's tests to its scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from emaflow.core.conditions import ExternalCondition, Split
from emaflow.core.errors import ConfigError
from emaflow.core.transcript import Transcript
from emaflow.corpus.check import all_findings, require_trainable
from emaflow.corpus.records import Corpus
from emaflow.corpus.splits import make_folds
from emaflow.evaluate.prediction_files import external_result
from emaflow.evaluate.records import Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.scoring import score_condition
from emaflow.evaluate.tables import summary_rows
from emaflow.experiment.context import Context
from emaflow.experiment.folds import PreparedFold
from emaflow.system.model import Model

Predictions = str | PathLike[str] | Mapping[str, Any]  # a folder of ID.csv files, or tables by id


def read_predictions(context: Context, condition: ExternalCondition, prepared: PreparedFold) -> FoldResult:
    return external_result(context.corpus(), prepared.fold, condition, condition.predictions)


def reference_phones(folds: Sequence[PreparedFold]) -> dict[str, Transcript]:
    """The timed phones of the test recordings, which all conditions share for scores by phone."""
    return {name: phones for prepared in folds for name, phones in prepared.reference.items()}


def with_scores(model: Model, scores: Scores) -> Model:
    """The scores are its condition's, so pooled over the folds of a cross-validation."""
    if not scores.utterances or model.provenance is None:
        return model
    (row,) = summary_rows([scores])
    return replace(model, provenance=replace(model.provenance, scores=row))


def score_predictions(corpus: Corpus, split: Split, systems: Sequence[Predictions]) -> list[Scores]:
    """Score other tools' predictions on the test side that a run would use."""
    folds = make_folds(corpus, split)
    # A corpus may hold the test set alone.
    require_trainable([finding for finding in all_findings(corpus, folds) if finding.kind != "too-few"])
    if not any(fold.test for fold in folds):
        raise ConfigError("The split has no test set. To score every recording, set split: closed.")
    names = ["predictions" if isinstance(each, Mapping) else Path(each).absolute().name for each in systems]
    if len(set(names)) < len(names):
        names = list(map(str, systems))
    conditions = [ExternalCondition(name, "unknown", split=split) for name in names]
    return [
        score_condition(corpus, [external_result(corpus, fold, condition, source) for fold in folds], {})
        for condition, source in zip(conditions, systems, strict=True)
    ]
