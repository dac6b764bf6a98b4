"""Tables saved as text, by programs or by spreadsheets."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats.reading import FileError

Row = tuple[int, list[str]]  # a line's number and its cells
MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "none", "-", "--", "?", "."})
_DELIMITERS = "\t;|,"
BATCH_ROWS = 2000
_SAMPLE_LINES = 50
_SPACED_NUMBERS = re.compile(r"\d +-?[\d.]+ +-?\d")


def split_rows(path: Path, text: str) -> Iterator[Row]:
    """The rows that are not blank, split at tabs, semicolons, bars or commas, or else at spaces."""
    lines = text.split("\n")
    sample = [line for line in lines[:: max(1, len(lines) // _SAMPLE_LINES)] if line.strip()]
    delimiter = next(
        (mark for mark in _DELIMITERS if 2 * sum(mark in line.strip(" ") for line in sample) > len(sample)),
        None,
    )
    if delimiter == "\t" and all(_SPACED_NUMBERS.search(line) for line in sample[1:]):
        delimiter = None  # ch_track parts the time with a tab, and the channels with spaces
    try:
        rows = (
            csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            if delimiter
            else map(str.split, lines)
        )
        yield from ((number, cells) for number, cells in enumerate(rows, 1) if "".join(cells).strip())
    except csv.Error as error:
        raise FileError(path, f"cannot be read as a table ({error})") from error


def split_cells(line: str, delimiter: str) -> list[str]:
    """A line that holds words. Quotation marks that do not enclose a whole cell are the text's own."""
    if delimiter in "\t|" or '"' not in line:
        return [unquoted(cell) for cell in line.split(delimiter)]
    cell = rf'(?:^|{delimiter})( *"(?:[^"]|"")*" *(?={delimiter}|$)|[^{delimiter}]*)'
    return [unquoted(text) for text in re.findall(cell, " " + line)]


def unquoted(text: str) -> str:
    """Undo a spreadsheet's quoting."""
    match = re.fullmatch(r'"((?:[^"]|"")*)"', text.strip())
    return match[1].replace('""', '"') if match else text


def is_number(cell: str) -> bool:
    try:
        float(_plain(cell))
    except ValueError:
        return False
    return True


def split_heading(path: Path, all_rows: Iterator[Row]) -> tuple[list[Row], Iterator[list[Row]]]:
    """The titles and header, and the batches of numbers below them."""
    rows = list(islice(all_rows, BATCH_ROWS))
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0] if rows else 0
    for index, (_, cells) in enumerate(rows):
        filled = [cell for cell in cells if cell.strip().lower() not in MISSING]
        is_counting = (
            index == 0 and len(filled) > 3 and filled == list(map(str, range(len(filled))))
        )  # pandas' header
        if 2 * len(cells) > width and 2 * sum(map(is_number, filled)) > len(filled) and not is_counting:
            return rows[:index], batches(chain(rows[index:], all_rows), rows[:index])
    raise FileError(path, "holds no rows of numbers", "Check that it is the right file, and export it again.")


def batches(rows: Iterable[Row], heading: list[Row]) -> Iterator[list[Row]]:
    """Rows without comments and repeated headers, a few at a time: as text, cells take much memory."""
    repeats = [cells for _, cells in heading]
    rest = (row for row in rows if not (_is_comment(row[1]) or row[1] in repeats))
    while batch := list(islice(rest, BATCH_ROWS)):
        yield batch


def columns_of(path: Path, rows: list[Row], width: int) -> list[tuple[str, ...]]:
    """Turn rows of `width` cells into columns. Empty cells past the width are dropped."""
    for number, cells in rows:
        if len(cells) < width or "".join(cells[width:]).strip():
            raise FileError(path, f"line {number} has {len(cells)} cells where {width} are expected")
    return list(zip(*(cells[:width] for _, cells in rows), strict=True))


def filled_width(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell.strip())


def numbers(path: Path, cells: Sequence[str], rows: list[Row]) -> Floats:
    """One column's values, with a decimal point or comma; NaN where a cell marks a gap."""
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        pass
    has_points = any("." in cell and cell.strip() != "." for cell in cells)
    values = np.full(len(cells), np.nan)
    for index, cell in enumerate(cells):
        if cell.strip().lower() in MISSING:
            continue
        if not is_number(cell) or (has_points and "," in cell):
            raise FileError(
                path,
                f"line {rows[index][0]} has {cell.strip()[:40]!r} where a number is expected",
                "Write plain numbers, with one kind of decimal mark, and leave missing values empty.",
            )
        values[index] = float(_plain(cell))
    return values


def _is_comment(cells: list[str]) -> bool:
    """A spreadsheet's #DIV/0! is no comment."""
    return cells[0].startswith("#") and not re.fullmatch(r"#[A-Z][A-Z/0]+[!?]?", cells[0])


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace(",", ".").replace("\N{MINUS SIGN}", "-")
