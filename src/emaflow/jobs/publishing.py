"""The jobs that write the files which users open. Each imports only what it needs."""

import logging
import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING

from emaflow.core import store
from emaflow.core.version import __version__
from emaflow.jobs.run import CONDITION, FINAL, Publication, Run

if TYPE_CHECKING:
    from emaflow.evaluate.records import Scores

logger = logging.getLogger(__name__)


def list_findings(run: Run, job: Publication) -> None:
    from emaflow.corpus.check import all_findings, describe, write_findings

    findings = all_findings(
        run.workspace.load_corpus(), [run.workspace.load(step).fold for step in run.folds]
    )
    with run.ledger.publishing(job.entry) as folder:
        write_findings(folder / f"findings{run.suffix}.tsv", findings)
    if findings:
        logger.warning("\n%s\n", describe(findings))
    run.path(job).touch()


def score(run: Run, job: Publication) -> None:
    """Score a condition, and write its predictions and its models."""
    from emaflow.evaluate.prediction_files import write_predictions
    from emaflow.evaluate.scoring import score_condition
    from emaflow.experiment.scoring import reference_phones, with_scores
    from emaflow.system.model import save_model

    load, trials, corpus = run.workspace.load, run.trials[job.condition], run.workspace.load_corpus()
    results, reference = [load(t.test) for t in trials], reference_phones([load(t.fold) for t in trials])
    scores = score_condition(corpus, results, reference, run.workspace.context().phone_set)
    with run.ledger.publishing(job.entry) as folder:
        write_predictions(folder / "predictions" / job.condition, corpus, results)
        for trial in trials:
            if trial.model:
                model = with_scores(load(trial.model).model, scores)
                for name in _model_names(run, job, trial.name):
                    save_model(folder / "models" / f"{name}.emaflow", model)
    store.save(run.path(job), scores)


def summarise(run: Run, job: Publication) -> None:
    from emaflow.evaluate.tables import write_tables

    with run.ledger.publishing(job.entry) as folder:
        write_tables(folder, _scores(run))
    run.path(job).touch()


def report(run: Run, job: Publication) -> None:
    from emaflow.config.paths import with_bare_names
    from emaflow.corpus.check import all_findings
    from emaflow.experiment.scoring import reference_phones
    from emaflow.formats.documents import as_yaml
    from emaflow.report.page import write_report
    from emaflow.report.run import RunFacts

    load, corpus, settings = run.workspace.load, run.workspace.load_corpus(), run.settings
    folds, shown = [load(step) for step in run.folds], with_bare_names(settings.document)
    facts = RunFacts(
        __version__,
        settings.engine.name,
        as_yaml(shown),
        shlex.join(["emaflow", "run", shown["corpus"]["root"], "--config", "config.yaml"]),
        settings.skipped,
    )
    with run.ledger.publishing(job.entry) as folder:
        write_report(
            folder,
            corpus,
            _scores(run),
            lambda condition: [load(trial.test) for trial in run.trials[condition]],
            reference_phones(folds),
            all_findings(corpus, [prepared.fold for prepared in folds]),
            facts,
        )
    run.path(job).touch()


def _model_names(run: Run, job: Publication, trial: str) -> Iterable[str]:
    """A final model takes the plain name too, unless a tested model has it."""
    if job.entry.held_out:
        return [trial]
    return [trial + FINAL, *[trial] * (not run.has_evaluation(CONDITION + job.condition))]


def _scores(run: Run) -> "list[Scores]":
    from emaflow.evaluate.records import Scores

    return [store.load(run.path(job), Scores) for job in run.scores]
