"""The report's opening words: which system is best, by how much, and where it fails."""

from collections.abc import Iterator, Sequence

import numpy as np

from emaflow.evaluate import breakdowns, rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.significance import ALPHA, interval_note
from emaflow.evaluate.tables import phone_class_note
from emaflow.report.lineup import INPUT_NAMES, Lineup, labelled
from emaflow.report.table import MISSING, cell, p_text, span

CAVEATS = {
    "oracle": "An oracle takes its timing from the test set's own EMA or labels.",
    "closed test": "A closed test scores the utterances that it trained on.",
    "leak": "A leak is a bigram that has seen the test sentences.",
}


def verdict(lineup: Lineup) -> Iterator[str]:
    """The first sentence is the headline."""
    best, row = lineup.best, rows.summary_row(lineup.best)
    interval = span(row, "rmse_low_mm", "rmse_high_mm")
    claim = "is best, with" if len(lineup.ranked) > 1 else "has"
    within = "" if interval == MISSING else f" (95% interval {interval})"
    yield f"{labelled(best)} {claim} an RMSE of {cell(row, 'rmse_mm')} mm{within}."
    if len(lineup.ranked) > 1:
        yield _lead(best, lineup.ranked[1])
    yield f"Predicting the training mean gives {cell(row, 'mean_baseline_rmse_mm')} mm."
    for scores in lineup.best_by_input:
        if scores is not best:
            source, error = INPUT_NAMES[scores.condition.input], cell(rows.headline(scores), "rmse_mm")
            yield f"From {source}, the best is {scores.name}, with {error} mm."
    yield _weak_spots(best)


def _lead(best: Scores, second: Scores) -> str:
    (row,) = rows.comparison_rows([second, best])
    lead = f"It leads {second.name} by {cell(row, 'difference_mm')} mm"
    if np.isnan(row["p"]):
        return f"{lead}; one sentence is too few to test that."
    p = f"p = {p_text(row['p'])}".replace("= <", "< ")
    return f"{lead}, which is {'' if row['p'] < ALPHA else 'not '}significant ({p})."


def _weak_spots(scores: Scores) -> str:
    errors = scores.pooled.rmse
    spots = [f"channel {scores.channels[np.nanargmax(errors)]} ({np.nanmax(errors):.2f} mm)"]
    if classes := {k: v["rmse_mm"] for k, v in breakdowns.class_means(scores).items()}:
        name = max(classes, key=classes.__getitem__)
        spots.append(f"{name} phones ({classes[name]:.2f} mm)")
    worst = max(breakdowns.utterance_rows(scores), key=lambda row: row["rmse_mm"])
    last = f"utterance {worst['id']} ({worst['rmse_mm']:.2f} mm)"
    return f"{scores.name} errs most on {', '.join(spots)} and {last}."


def cautions(run: Sequence[Scores]) -> Iterator[str]:
    """What a reader must know before quoting a score."""
    if any(scores.simulated for scores in run):
        yield "The corpus is simulated: these scores say nothing about human speech."
    for note in filter(None, dict.fromkeys(map(interval_note, run))):
        yield f"{note.capitalize()}. A k-fold split would test on every sentence of the corpus."
    if unscored := {utterance for scores in run for utterance in scores.unscored}:
        yield f"Test utterances that could not be scored: {len(unscored)}. The corpus section names them."
    if untested := [scores.name for scores in run if not scores.utterances]:
        yield f"Nothing was tested for {', '.join(untested)}."
    applying = {caveat for scores in run for caveat in scores.caveats}
    if applying:
        yield " ".join(meaning for caveat, meaning in CAVEATS.items() if caveat in applying)
    if note := phone_class_note(run):
        yield note
