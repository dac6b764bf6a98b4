"""The score table that ends a run on the terminal. Light to import."""

import csv
from pathlib import Path

HEADINGS = ("condition", "engine", "RMSE mm", "95% interval", "r", "")
COUNTED = {
    "unscored": "not scored",
    "unaligned_train": "unaligned in training",
    "unaligned_test": "unaligned in the test",
    "backed_off_phones": "unseen phones",
}


def format_summary(path: Path) -> str:
    """Lay out summary.tsv as aligned columns, with the notes that apply below them."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    table = [HEADINGS, *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(cells, "<<>>><", widths, strict=True))
        for cells in table
    ]
    return "\n".join(line.rstrip() for line in [*lines, *_notes(rows)])


def _cells(row: dict[str, str]) -> tuple[str, ...]:
    low, high = _number(row["rmse_low_mm"]), _number(row["rmse_high_mm"])
    counts = [f"{meaning}: {row[column]}" for column, meaning in COUNTED.items() if row[column] != "0"]
    return (
        row["condition"],
        row["engine"],
        _number(row["rmse_mm"]),
        f"{low} to {high}" if row["rmse_low_mm"] else "-",
        _number(row["r"]),
        "; ".join(filter(None, [row["caveats"], *counts])),
    )


def _number(text: str) -> str:
    return f"{float(text):.3f}" if text else "-"


def _notes(rows: list[dict[str, str]]) -> list[str]:
    notes = [f"{note[0].upper()}{note[1:]}." for note in dict.fromkeys(row["note"] for row in rows) if note]
    if baselines := [float(row["mean_baseline_rmse_mm"]) for row in rows if row["mean_baseline_rmse_mm"]]:
        span = " to ".join(dict.fromkeys(f"{value:.2f}" for value in (min(baselines), max(baselines))))
        notes.append(f"Predicting the training mean gives {span} mm.")
    if any(row[column] != "0" for row in rows for column in COUNTED):
        notes.append("tables/problems.tsv names the utterances and phones counted above.")
    if any(row["simulated"] == "yes" for row in rows):
        notes.append("The corpus is simulated: these scores say nothing about human speech.")
    return ["", *notes] if notes else []
