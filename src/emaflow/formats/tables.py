"""Tab-separated tables, for people and their spreadsheets."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from emaflow.core.files import atomic

_FORMULA = re.compile(r"\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def write_table(
    path: Path, rows: Sequence[Mapping[str, object]], columns: Sequence[str] | None = None
) -> None:
    """Write one line a row. Without `columns`, every key is a column. None and NaN leave a cell empty."""
    if columns is None:
        columns = list(dict.fromkeys(key for row in rows for key in row))
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(map(as_cell, columns))
        writer.writerows([as_cell(row.get(column)) for column in columns] for row in rows)


def as_cell(value: object) -> str:
    """Put a value on one line, behind an apostrophe if a spreadsheet would run it as a formula."""
    if value is None or value != value:
        return ""
    text = re.sub(r"[\t\r\n]+", " ", str(value))
    is_formula = isinstance(value, str) and _FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text
