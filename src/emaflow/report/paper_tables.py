"""The papers' tables of durations, model sizes, recognition and context schemes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeGuard

from emaflow.core.conditions import Condition, HmmCondition
from emaflow.evaluate import breakdowns, rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.report.lineup import labelled
from emaflow.report.table import Table, cell, p_text, pivot, span

DURATION_GROUPS = ("consonants", "vowels", "all")
HELD_OUT, INHERITANCE = "Held out", "inheritance"


def durations(run: Sequence[Scores]) -> Table:
    found = [
        (scores, row)
        for scores in run
        if scores.condition.method != "external" and scores.condition.durations != "natural"
        for row in breakdowns.duration_rows(scores)
    ]
    cells = {
        ((labelled(scores), row["stage"]), group.capitalize()): cell(row, "rmse_ms", 1)
        for group in DURATION_GROUPS
        for scores, row in found
        if row["group"] == group
    }
    caption = (
        "RMSE of phone durations in ms, against each model's alignment of the measured EMA, before any "
        "realignment (first) and in the end (as Ling et al., Table 2)."
    )
    return pivot("durations", caption, ("Condition", "Alignment"), cells)


def leaves(run: Sequence[Scores]) -> Table:
    cells = {
        ((labelled(scores),), row["stream"].upper()): cell(row, "leaves")
        for scores in run
        for row in breakdowns.leaf_rows(scores)
    }
    caption = "Gaussians in each stream: the leaves of its trees, where it has any (as Ling et al., Table 3)."
    return pivot("leaves", caption, ("Condition",), cells)


def recognition(run: Sequence[Scores]) -> Table:
    lines = [
        (labelled(scores), row["recogniser"], *_rates(row)[1:])
        for scores in run
        for row in breakdowns.recognition_rows(scores)
    ]
    headings = ("Condition", "Recogniser", "Correct (%)", "Accuracy (%)")
    caption = "Phone recognition, without silences (as Ling et al., Table 5)."
    return Table("recognition", caption, headings, lines, labels=2)


def scheme_recognition(run: Sequence[Scores]) -> Table:
    caption = "Models / Correct (%) / Accuracy (%), without silences (as Ben Youssef et al., Table 1)."
    return _by_scheme(
        run, "scheme_recognition", caption, lambda scores: [*map(_rates, breakdowns.recognition_rows(scores))]
    )


def scheme_errors(run: Sequence[Scores]) -> Table:
    caption = "RMSE (mm) / r / largest error (mm), over all frames (as Ben Youssef et al., Table 2)."

    def measures(scores: Scores) -> list[tuple[str, ...]]:
        row = rows.summary_row(scores)
        return [
            (cell(row, "rmse_all_frames_mm", 2), cell(row, "r_all_frames", 2), cell(row, "max_error_mm", 1))
        ]

    return _by_scheme(run, "scheme_errors", caption, measures)


def scheme_speech_errors(run: Sequence[Scores]) -> Table:
    def measures(scores: Scores) -> list[tuple[str, ...]]:
        return [tuple(cell(rows.summary_row(scores), column, 2) for column in ("rmse_mm", "r"))]

    return _by_scheme(run, "scheme_speech_errors", "RMSE (mm) / r, over speech frames.", measures)


def recognition_cost(run: Sequence[Scores]) -> Table:
    lines = [
        (
            labelled(recognised),
            given.name,
            cell(row, "difference_mm"),
            span(row, "difference_low_mm", "difference_high_mm"),
            p_text(row["p"]),
        )
        for given in run
        if given.condition.method == "hmm" and given.condition.durations == "labels"
        for recognised in run
        if recognised.condition.method == "hmm" and recognised.recognition
        if _system(recognised.condition) == _system(given.condition)
        for row in rows.comparison_rows([recognised, given])
    ]
    caption = "RMSE from recognised phones less that from the labels (as Ben Youssef et al., section 5.3)."
    headings = ("Recognised", "From the labels (oracle)", "Difference (mm)", "95% interval", "p")
    return Table("recognition_cost", caption, headings, lines, labels=2)


def context_classes(scores: Scores | None) -> Table:
    found = breakdowns.context_class_rows(scores) if scores else ()
    lines = [(cell(row, "class"), row["phones"]) for row in found]
    return Table(
        "context_classes", "The classes of neighbouring phones.", ("Class", "Phones"), lines, labels=2
    )


def is_scheme(condition: Condition) -> TypeGuard[HmmCondition]:
    """Whether it is one of Ben Youssef's systems."""
    return condition.method == "hmm" and condition.features == "mfcc"


def _system(condition: HmmCondition) -> object:
    return condition.features, condition.context, _inherits(condition), condition.split


def _inherits(condition: HmmCondition) -> bool:
    """In a closed test no model is missing."""
    return condition.inheritance and condition.split.kind != "closed"


def _rates(row: Row) -> tuple[str, ...]:
    return cell(row, "models"), cell(row, "correct_percent", 1), cell(row, "accuracy_percent", 1)


def _by_scheme(
    run: Sequence[Scores], name: str, caption: str, measures: Callable[[Scores], list[tuple[str, ...]]]
) -> Table:
    """A column for each context scheme, and a row for each way of testing."""
    cells: dict[tuple[str, str], str] = {}
    for scores in run:
        if not is_scheme(scores.condition):
            continue
        others = [caveat for caveat in scores.caveats if caveat not in ("oracle", "closed test", "leak")]
        key = (
            way_of_testing(scores.condition) + "".join(f" ({each})" for each in others),
            scores.condition.context,
        )
        for values in measures(scores):
            cells[(f"{key[0]}: {scores.name}", key[1]) if key in cells else key] = " / ".join(values)
    # Without contexts there is nothing to inherit, so that result belongs in both rows.
    for test in [test for test, _ in cells]:
        if same := cells.get((test.replace(HELD_OUT, f"{HELD_OUT}, {INHERITANCE}"), "no-ctx")):
            cells.setdefault((test, "no-ctx"), same)
    table = pivot(
        name, caption, ("Test",), {((test,), scheme): text for (test, scheme), text in cells.items()}
    )
    return replace(table, rows=sorted(table.rows))


def way_of_testing(condition: HmmCondition) -> str:
    closed = condition.split.kind == "closed"
    parts = {
        "Closed test": closed,
        HELD_OUT: not closed,
        INHERITANCE: _inherits(condition),
        "from the labels (oracle)": condition.durations == "labels",
        "recognised state durations": condition.durations == "aligned",
        "whole-corpus bigram (leak)": "leak" in condition.caveats,
    }
    return ", ".join(part for part, applies in parts.items() if applies)
