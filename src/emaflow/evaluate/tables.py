"""Writing summary.tsv and the tidy tables beside it."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from emaflow.evaluate import breakdowns, rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.formats.tables import write_table

log = logging.getLogger(__name__)

Table = Callable[[Sequence[Scores]], Iterator[Row]]


def _per_condition(rows_of: Callable[[Scores], Iterable[Row]]) -> Table:
    return lambda run: (
        {"condition": scores.name, **row, "caveats": ", ".join(scores.caveats)}
        for scores in run
        for row in rows_of(scores)
    )


TABLES: dict[str, Table] = {
    "channels": _per_condition(breakdowns.channel_rows),
    "measures": _per_condition(breakdowns.measure_rows),
    "groups": _per_condition(breakdowns.group_rows),
    "folds": _per_condition(breakdowns.fold_rows),
    "robustness": _per_condition(breakdowns.robustness_rows),
    "utterances": _per_condition(breakdowns.utterance_rows),
    "phones": _per_condition(breakdowns.phone_rows),
    "phone_classes": _per_condition(breakdowns.phone_class_rows),
    "comparisons": rows.comparison_rows,
    "iterations": _per_condition(breakdowns.iteration_rows),
    "durations": _per_condition(breakdowns.duration_rows),
    "leaves": _per_condition(breakdowns.leaf_rows),
    "recognition": _per_condition(breakdowns.recognition_rows),
    "context_schemes": rows.context_scheme_rows,
    "ellipses": _per_condition(breakdowns.ellipse_rows),
    "dendrograms": _per_condition(breakdowns.dendrogram_rows),
    "context_classes": _per_condition(breakdowns.context_class_rows),
    "learning_curve": rows.learning_curve_rows,
    "problems": _per_condition(breakdowns.problem_rows),
}


def write_tables(out: Path, scores: Sequence[Scores]) -> None:
    """Write out/summary.tsv, and in out/tables each table that has rows."""
    for name, table in TABLES.items():
        if found := list(map(_rounded, table(scores))):
            write_table(out / "tables" / f"{name}.tsv", found)
    write_table(out / "summary.tsv", summary_rows(scores))
    if note := phone_class_note(scores):
        log.warning(note)


def summary_rows(run: Sequence[Scores]) -> list[Row]:
    """The rows of summary.tsv, as text, numbers and None."""
    return [_rounded(rows.summary_row(scores)) for scores in run]


def phone_class_note(run: Sequence[Scores]) -> str:
    if not any(scores.phones and not scores.phone_types for scores in run):
        return ""
    return "The phone set is unknown, so scores by phone class, and for vowels and consonants, are left out."


def _rounded(row: Row) -> Row:
    """Six decimals, or digits for a p value: enough to be rounded again to those that are shown."""
    return {column: _round(column, value) for column, value in row.items()}


def _round(column: str, value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return value
    if math.isnan(value):
        return None
    return float(f"{value:.6g}") if column == "p" or column.startswith("p_") else round(value, 6) + 0.0
