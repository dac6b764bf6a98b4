"""The report's opening words: which system is best, by how much, where it fails, and what to bear in mind."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from emaflow.core.channels import sensors_of
from emaflow.corpus.findings import some
from emaflow.evaluate import breakdowns, rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.significance import ALPHA, interval_note
from emaflow.evaluate.summary import CAVEATS, SIMULATED, sentence
from emaflow.evaluate.tables import phone_class_note
from emaflow.report import evidence
from emaflow.report.descriptions import INPUT_NAMES, counted, describe_channel, listed
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.table import MISSING, cell, p_text, span


def verdict(lineup: Lineup, places: Mapping[str, str]) -> list[str]:
    """The headline, then paragraphs."""
    best, row = lineup.best, rows.summary_row(lineup.best)
    interval = span(row, "rmse_low_mm", "rmse_high_mm")
    claim = "is best, with" if len(lineup.ranked) > 1 else "has"
    within = "" if interval == MISSING else f" (95% interval {interval})"
    headline = f"{labelled(best)} {claim} an RMSE of {cell(row, 'rmse_mm')} mm{within}."
    return [headline, " ".join(_standing(lineup)), " ".join(_weak_spots(best, places))]


def _standing(lineup: Lineup) -> Iterator[str]:
    best, row = lineup.best, rows.summary_row(lineup.best)
    baseline = cell(row, "mean_baseline_rmse_mm")
    yield f"That is its typical error in a sensor's position, from {INPUT_NAMES[best.condition.input]}."
    yield f"Its correlation with the measured movement is {cell(row, 'r')}."
    yield f"Always guessing the training mean, each sensor's average position, gives {baseline} mm."
    if len(lineup.ranked) > 1:
        yield _lead(best, lineup.ranked[1])
    for scores in lineup.best_by_input:
        if scores is not best and scores.condition.input != "unknown":
            source, error = INPUT_NAMES[scores.condition.input], cell(rows.summary_row(scores), "rmse_mm")
            yield f"From {source}, the best is {scores.name}, with {error} mm."


def _lead(best: Scores, second: Scores) -> str:
    (row,) = rows.comparison_rows([second, best])
    lead = f"{best.name} leads {second.name} by {cell(row, 'difference_mm')} mm"
    if np.isnan(row["p"]):
        return f"{lead}; one sentence is too few to test that."
    p = f"p = {p_text(row['p'])}".replace("= <", "< ")
    return f"{lead}, which is {'' if row['p'] < ALPHA else 'not '}significant ({p})."


def _weak_spots(scores: Scores, places: Mapping[str, str]) -> Iterator[str]:
    errors = scores.pooled.rmse
    channel = scores.channels[np.nanargmax(errors)]
    worst = max(breakdowns.utterance_rows(scores), key=lambda row: row["rmse_mm"])
    yield (
        f"{scores.name} errs most on {channel} ({describe_channel(channel, places)}: "
        f"{np.nanmax(errors):.2f} mm), and on utterance {worst['id']} ({worst['rmse_mm']:.2f} mm)."
    )
    classes = [row for row in breakdowns.class_means(scores).values() if row["frames"]]
    if not classes:
        return
    classes.sort(key=lambda row: -row["rmse_mm"])
    top = classes[0]
    untrained = f"{top['untrained_frames']:,} frames of phones that training lacked"
    doubts = ["few frames"] * evidence.is_few(top) + [untrained] * evidence.is_untrained(top)
    but = f", but that rests on {', among them '.join(doubts)}" * bool(doubts)
    yield f"Its worst class of phones is {_class_score(top)}{but}."
    if doubts and (attested := next((row for row in classes if not evidence.is_weak(row)), None)):
        yield f"Of the well-attested classes, it is {_class_score(attested)}."


def _class_score(row: rows.Row) -> str:
    return f"{row['phone_class']} ({row['rmse_mm']:.2f} mm, over {counted(row['frames'], 'frame')})"


def cautions(run: Sequence[Scores], lineup: Lineup | None) -> Iterator[str]:
    """What a reader must know before quoting a score."""
    if any(scores.simulated for scores in run):
        yield SIMULATED
    yield from dict.fromkeys(_with_advice(note, scores) for scores in run for note in _notes(scores))
    if faulty := {name: _sensors(scores, name) for scores in run for name in scores.faulty}:
        yield (
            f"Faulty EMA in {counted(len(faulty), 'test recording')} is not scored, in any condition: "
            f"{some([f'{name} ({sensors})' for name, sensors in faulty.items()])}.{_with_faulty(lineup)}"
        )
    if unscored := sorted({name for scores in run for name in scores.unscored} - faulty.keys()):
        yield f"{counted(len(unscored), 'test recording')} could not be scored: {some(unscored)}."
    for scores in run:
        if scores.incomplete:
            yield f"{scores.name} lacks all or part of its prediction for {some(list(scores.incomplete))}."
        if scores.without_oracle:
            yield f"{scores.name} had to predict the durations of {some(list(scores.without_oracle))}."
    if untested := [scores.name for scores in run if not scores.utterances]:
        yield f"Nothing was tested for {listed(untested)}."
    applying = {caveat for scores in run for caveat in scores.caveats}
    yield from (sentence(f"{caveat}: {words}") for caveat, words in CAVEATS.items() if caveat in applying)
    if note := phone_class_note(run):
        yield note


def remarks(run: Sequence[Scores]) -> list[str]:
    """The cautions that go with each figure and table when it leaves the page."""
    faulty = {name for scores in run for name in scores.faulty}
    return [
        *["Simulated data."] * any(scores.simulated for scores in run),
        *map(sentence, filter(None, dict.fromkeys(map(interval_note, run)))),
        *[f"Faulty EMA in {counted(len(faulty), 'test recording')} is not scored."] * bool(faulty),
    ]


def _notes(scores: Scores) -> Iterator[str]:
    return rows.notes(scores) if scores.utterances else iter(())


def _with_advice(note: str, scores: Scores) -> str:
    helps = note == interval_note(scores) and scores.condition.split.kind in ("list", "fraction")
    return sentence(note) + " A k-fold split would test on every sentence of the corpus." * helps


def _sensors(scores: Scores, name: str) -> str:
    return "every sensor" if name in scores.unscored else ", ".join(sensors_of(scores.faulty[name]))


def _with_faulty(lineup: Lineup | None) -> str:
    if not (lineup and lineup.best.faulty):
        return ""
    error = cell(rows.summary_row(lineup.best), "rmse_with_faulty_mm")
    return f" With it, {lineup.best.name} would have {error} mm."
