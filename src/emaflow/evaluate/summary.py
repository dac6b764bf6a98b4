"""The table of scores for the terminal, and the words that explain it. Light to import."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

HEADINGS = ("condition", "engine", "RMSE mm", "95% interval", "r", "")
COUNTED = {
    "faulty": "faulty EMA",
    "unscored": "not scored",
    "incomplete": "incomplete predictions",
    "without_oracle": "without oracle",
    "unaligned_train": "unaligned in training",
    "unaligned_test": "unaligned in the test",
    "backed_off_phones": "unseen phones",
}
CAVEATS = {
    "oracle": "the timing comes from the test recordings' own EMA or labels",
    "closed test": "the recordings that are scored were also trained on",
    "leak": "the bigram, or the model that was adapted, has seen the test sentences",
    "possible leak": "the model that was adapted does not record what it was trained on",
    "shared sentences": "other recordings of the test sentences were trained on",
    "own mean and scale": (
        "an unseen speaker or session is put into mm by its own EMA, which helps RMSE but not r"
    ),
    "incomplete": "parts of the test set have no prediction, and the training mean is scored in their place",
}
SIMULATED = "The corpus is simulated: these scores say nothing about human speech."

Cells = dict[str, str]


def format_summary(path: Path) -> str:
    """Lay out a run's summary.tsv."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return format_rows(list(csv.DictReader(file, delimiter="\t")), problems="tables/problems.tsv")


def format_rows(rows: Sequence[Mapping[str, object]], problems: str = "") -> str:
    """Lay out rows of summary.tsv as aligned columns, with the notes that apply below them.

    Args:
        problems: The file that names what the rows count, if there is one.
    """
    texts = [{column: "" if value is None else str(value) for column, value in row.items()} for row in rows]
    table = [HEADINGS, *map(_cells, texts)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(cells, "<<>>><", widths, strict=True))
        for cells in table
    ]
    notes = list(_notes(texts, problems))
    return "\n".join(line.rstrip() for line in ([*lines, "", *notes] if notes else lines))


def sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def _cells(row: Cells) -> tuple[str, ...]:
    low, high = _number(row["rmse_low_mm"]), _number(row["rmse_high_mm"])
    return (
        row["condition"],
        row["engine"],
        _number(row["rmse_mm"]),
        f"{low} to {high}" if row["rmse_low_mm"] else "-",
        _number(row["r"]),
        "; ".join(filter(None, [row["caveats"], *_counts(row)])),
    )


def _number(text: str) -> str:
    return f"{float(text):.3f}" if text else "-"


def _counts(row: Cells) -> list[str]:
    return [f"{meaning}: {row[column]}" for column, meaning in COUNTED.items() if row.get(column, "0") != "0"]


def _notes(rows: list[Cells], problems: str) -> Iterator[str]:
    yield from map(sentence, dict.fromkeys(note for row in rows for note in row["note"].split("; ") if note))
    if baselines := [float(row["mean_baseline_rmse_mm"]) for row in rows if row["mean_baseline_rmse_mm"]]:
        span = " to ".join(dict.fromkeys(f"{value:.2f}" for value in (min(baselines), max(baselines))))
        yield f"Predicting the training mean gives {span} mm."
    applying = {caveat for row in rows for caveat in row["caveats"].split(", ")}
    yield from (sentence(f"{caveat}: {words}") for caveat, words in CAVEATS.items() if caveat in applying)
    if any(row.get("faulty", "0") != "0" for row in rows):
        yield "Faulty EMA is not scored, in any condition. The column rmse_with_faulty_mm includes it."
    if problems and any(map(_counts, rows)):
        yield f"{problems} names the utterances and phones counted above."
    if any(row["simulated"] == "yes" for row in rows):
        yield SIMULATED
