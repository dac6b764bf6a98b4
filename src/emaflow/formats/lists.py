"""A corpus's small files: its prompts, its lists of ids and its palate trace."""

import csv
import re
from pathlib import Path, PureWindowsPath

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats import delimited, suffixes
from emaflow.formats.reading import FileError, numbered_lines, read_text

_ID_HEADS = frozenset({"id", "ids", "utterance", "utt", "file", "filename", "name"})
_TEXT_HEADS = frozenset({"text", "prompt", "sentence", "transcript", "transcription"})
_QUOTED_CELL = re.compile(r'(?<=[\t,;])"(?:[^"\t]|"")*"(?=[\t,;\n])')  # may span lines
_FESTIVAL = re.compile(r'\(\s*(\S+)\s+"(.*)"\s*\)')
_PROMPT = re.compile(r'("[^"]*"|[^\s,;|]+?)\.?(?:\s*[,;|]\s*|\s+)(.*)')


def recording_id(name: str) -> str:
    """An id as people list it: perhaps quoted, or as its file's name or path."""
    path = PureWindowsPath(name.strip().strip('"').strip())
    is_file = path.suffix.lower() in suffixes.AUDIO + suffixes.EMA + suffixes.LABELS
    return path.stem if is_file else path.name


def read_ids(path: Path, known: set[str]) -> tuple[str, ...]:
    """One id a line, or several with spaces or commas between. An id in `known` may hold these itself."""
    ids: list[str] = []
    for _, line in numbered_lines(read_text(path)):
        if recording_id(line) in known:
            ids.append(recording_id(line))
        else:
            ids += filter(None, map(recording_id, re.split(r"[\s,;]+", re.split(r"(?:^|\s)#", line)[0])))
    return tuple(dict.fromkeys(name for name in ids if name in known or name.lower() not in _ID_HEADS))


def read_prompts(path: Path) -> dict[str, str]:
    """Lines of an id and a text: a table, MOCHA's `001. text`, or Festival's `( id "text" )`."""
    content = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), read_text(path))
    lines = [(number, line) for number, line in numbered_lines(content) if not line.startswith("#")]
    prompts: dict[str, str] = {}
    for number, name, text in _under_header(lines) or [(number, *_prompt(line)) for number, line in lines]:
        name, text = recording_id(name), " ".join(text.split())
        if name and text and prompts.setdefault(name, text) != text:
            raise FileError(
                path, f"line {number} gives {name!r} a second, different text", "Keep one of them."
            )
    return prompts


def read_palate(path: Path) -> Floats:
    """(points, 2), from a table of x and y in mm."""
    heading, rows = delimited.split_heading(path, delimited.split_rows(path, read_text(path)))
    names = [re.sub(r"[\W_]*mm\W*", "", cell.strip().lower()) for cell in heading[-1][1]] if heading else []
    width = max(delimited.filled_width(cells) for _, cells in rows)
    is_named = "x" in names[:width] and "y" in names[:width] and "z" not in names
    if width != 2 and not is_named:
        raise FileError(
            path, f"has {width} columns", "Give two, x and y, in mm and in the plane of the channels."
        )
    columns = delimited.columns_of(path, rows, width)
    order = [names.index("x"), names.index("y")] if is_named else [0, 1]
    points = np.column_stack([delimited.numbers(path, columns[index], rows) for index in order])
    return points[np.isfinite(points).all(axis=1)]


def _under_header(lines: list[tuple[int, str]]) -> list[tuple[int, str, str]] | None:
    """The rows of a table whose header names its id and text columns, which may be among others."""
    for index, (_, line) in enumerate(lines[:10]):
        for delimiter in "\t;|,":
            heads = [cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)]
            ids = [column for column, head in enumerate(heads) if head in _ID_HEADS]
            texts = [column for column, head in enumerate(heads) if head in _TEXT_HEADS]
            if ids and texts:
                return [
                    (number, *_cells(row, delimiter, ids[0], texts[0], len(heads)))
                    for number, row in lines[index + 1 :]
                    if row != line
                ]
    return None


def _cells(line: str, delimiter: str, id_column: int, text_column: int, width: int) -> tuple[str, str]:
    if delimiter not in line:
        return _prompt(line)
    if text_column == width - 1:  # the text may hold the delimiter, and quotation marks of its own
        *cells, text = line.split(delimiter, text_column)
        cells.append(_unquoted(text.rstrip(delimiter + " ")))
    else:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    cells = [""] * (len(cells) == width - 1 and id_column > 0) + cells + [""] * width
    return cells[id_column], cells[text_column]


def _prompt(line: str) -> tuple[str, str]:
    if "\t" in line:
        name, text = line.split("\t", 1)
        return name.strip().rstrip("."), _unquoted(text)
    match = _FESTIVAL.fullmatch(line) or _PROMPT.fullmatch(line)
    return (match[1], _unquoted(match[2])) if match else (line, "")


def _unquoted(text: str) -> str:
    """Undo a spreadsheet's quoting."""
    match = re.fullmatch(r'"((?:[^"]|"")*)"', text.strip())
    return match[1].replace('""', '"') if match else text
