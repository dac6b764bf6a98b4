"""A corpus's lists of ids, and its palate trace."""

import re
from collections.abc import Container, Sequence
from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats import delimited, matlab, ssff, suffixes
from emaflow.formats.ema import read_ema
from emaflow.formats.measurement import position_of
from emaflow.formats.reading import FileError, read_head, read_text

# What heads a column of ids, the likeliest first. Common Voice has its ids under `path`.
ID_HEADS = (
    *("id", "ids", "utterance_id", "utt_id", "uttid", "recording_id", "file_id", "audio_id", "path"),
    *("file", "filename", "file_name", "file_path", "wav_filename", "audio_filepath", "audio_file"),
    *("audio_path", "wav", "audio", "recording", "utterance", "utt", "name"),
)
LINES_OF_TITLE = 10
_GLOB = re.compile(r"[*?[]")


def recording_id(name: str) -> str:
    """An id as people list it: perhaps quoted, or as its file's name or path."""
    return longer_ids(name)[0]


def longer_ids(name: str) -> list[str]:
    """`recording_id`, then the same behind each further folder of its path: 001, A/001, day1/A/001."""
    path = PureWindowsPath(name.strip().strip('"').strip())
    is_file = path.suffix.lower() in suffixes.AUDIO + suffixes.EMA + suffixes.LABELS
    parts = [*path.parts[:-1], path.stem if is_file else path.name]
    return ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]


def heading_of(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip('"#\N{NO-BREAK SPACE} ').lower())


def column_headed(cells: Sequence[str], heads: Sequence[str]) -> int | None:
    names = [heading_of(cell) for cell in cells]
    return next((names.index(head) for head in heads if head in names), None)


def read_ids(path: Path, known: Container[str]) -> tuple[str, ...]:
    """One id or glob a line, or several in a row. Notes beside them, and other columns, are passed over.

    An id in `known` may itself hold spaces, commas or a folder.
    """
    lines = [line for line in read_text(path).split("\n") if line.strip(' \t,;"')]
    rows = [re.split(r"[\t,;|]", re.split(r"(?:^|\s)#", line)[0]) for line in lines]
    for index, cells in enumerate(rows[:LINES_OF_TITLE]):
        if any(_listed(cell, known) in known for cell in cells):
            break
        if (column := column_headed(cells, ID_HEADS)) is not None:
            is_table = sum(bool(cell.strip()) for cell in cells) > 1
            body = [(line, row) for line, row in zip(lines, rows, strict=True) if row != cells][index:]
            lines, rows = (
                [line for line, _ in body],
                [row[column:][: 1 if is_table else None] for _, row in body],
            )
            break
    ids: list[str] = []
    for line, cells in zip(lines, rows, strict=True):
        ids += (
            [whole] if (whole := _listed(line, known)) in known and line[0] != "#" else _in_row(cells, known)
        )
    return tuple(dict.fromkeys(ids))


def _listed(name: str, known: Container[str]) -> str:
    forms = longer_ids(name)
    return next((form for form in reversed(forms) if form in known), forms[-1 if _GLOB.search(name) else 0])


def _in_row(cells: list[str], known: Container[str]) -> list[str]:
    """The first id, and those that follow it until a word that is no id, nor shaped like the first."""
    parted = [[cell] if _listed(cell, known) in known else cell.split() for cell in cells]
    groups = [names for words in parted if (names := [name for w in words if (name := _listed(w, known))])]
    start = next((index for index, names in enumerate(groups) if names[0] in known), 0)
    names = [name for group in groups[start:] for name in group]
    shapes = [re.sub(r"\d+", "0", name) for name in names]
    listed = takewhile(
        lambda pair: pair[0] in known or pair[1] == shapes[0] or "*" in pair[0],
        zip(names, shapes, strict=True),
    )
    return [name for name, _ in listed]


def read_palate(path: Path, plane: Sequence[str] | None = None) -> Floats:
    """(points, 2), in mm: two columns as they stand, or the `plane` of three."""
    head = read_head(path)
    if matlab.is_matlab(head) or head.startswith((ssff.MAGIC, np.lib.format.MAGIC_PREFIX)):
        measurement = read_ema(path)
        names, values = list(measurement.names or ()), measurement.values
        values = values.T if len(values) <= 3 < values.shape[1] else values
        axes = _palate_axes(path, names, values.shape[1], plane)
        points = values[:, axes]
    else:
        heading, batches = delimited.split_heading(path, delimited.split_rows(path, read_text(path)))
        rows = [row for batch in batches for row in batch]
        width = max((delimited.filled_width(cells) for _, cells in rows), default=0)
        axes = _palate_axes(path, heading[-1][1][:width] if heading else [], width, plane)
        columns = delimited.columns_of(path, rows, width)
        points = np.column_stack([delimited.numbers(path, columns[index], rows) for index in axes])
    return points[np.isfinite(points).all(axis=1)]


def _palate_axes(path: Path, heads: list[str], width: int, plane: Sequence[str] | None) -> list[int]:
    """The columns of the horizontal and the vertical axis."""
    names = [re.sub(r"[\W_]*mm\W*", "", head.strip().lower()) for head in heads]
    names = [
        found.axis if (found := position_of(head)) else name for head, name in zip(heads, names, strict=True)
    ]
    named = {axis: names.index(axis) for axis in "xyz" if names.count(axis) == 1}
    if len(named) < 2 and width not in (2, 3):
        raise FileError(
            path, f"has {width} columns", "Give two, x and y, in mm and in the plane of the channels."
        )
    columns = named if len(named) > 1 else dict(zip("xyz", range(width), strict=False))
    if len(columns) == 2:
        return list(columns.values())
    if plane is None:
        remedy = "Set corpus.plane in a config, or give two columns, x and y, in the plane of the channels."
        raise FileError(path, "has three axes, and does not say which two are the midsagittal plane", remedy)
    return [columns[axis] for axis in plane]
