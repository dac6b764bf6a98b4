"""Files that give a text for each id: prompts, or strings of phones."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from emaflow.formats.delimited import split_cells, unquoted
from emaflow.formats.lists import ID_HEADS, LINES_OF_TITLE, column_headed, longer_ids
from emaflow.formats.reading import FileError, Lines, numbered_lines, read_text

TEXT_HEADS = (
    *("text", "normalized_text", "normalised_text", "normalized_transcription", "prompt", "transcript"),
    *("transcription", "raw_text", "sentence", "words", "word"),
)
PHONE_HEADS = ("phones", "phonemes", "labels", "pronunciation", "transcription")
Entry = tuple[int, str, str]  # a line's number, its id and its text

_SENTENCE_HEADS = ("sentence_id", "sentence", "number", "no")  # these head the ids where nothing else does
_SAMPLE_ROWS = 100
_DELIMITERS = "\t|;,"
_FESTIVAL = re.compile(r'\(\s*(\S+)\s+"(.*)"\s*\)')
_ID_AND_TEXT = re.compile(r'("[^"]*"|[^\s,;|]+?)[.:]?(?:\s*[,;|]\s*|\s+(?::\s)?)(.*)')
# Four words, two and a stop, or a run of a script that has no spaces.
_SENTENCE = r"\S \S+ \S+ \S|\S \S.*[.?!]\W*$|[\u0e00-\u0eff\u3040-\u9fff]{4}"


def read_prompts(path: Path) -> dict[str, str]:
    return {name: text for name, (_, text) in read_entries(path, TEXT_HEADS).items()}


def read_entries(path: Path, heads: Sequence[str]) -> dict[str, tuple[int, str]]:
    """Each id's line number and text, from a table, MOCHA's `001. text` or Festival's `( id "text" )`.

    Args:
        heads: What may head the column of texts, the likeliest first.
    """
    content = read_text(path)
    delimiter = _delimiter(numbered_lines(content))
    if delimiter and delimiter != "|":  # a spreadsheet's cell may span lines
        quoted = rf'(?<={delimiter})"(?:[^"\t]|"")*"(?=[{delimiter}\n])'
        content = re.sub(quoted, lambda cell: cell[0].replace("\n", " "), content)
    lines = [(number, line.strip(" ")) for number, line in enumerate(content.split("\n"), 1) if line.strip()]
    entries = _under_header(lines, heads)
    if entries is None:
        entries = _without_header(
            path, [line for line in lines if not line[1].startswith("#")], delimiter, heads
        )
    listed = [(number, longer_ids(name), " ".join(text.split())) for number, name, text in entries]
    listed = [entry for entry in listed if entry[1][0] and entry[2]]
    found: dict[str, tuple[int, str]] = {}
    for (number, _, text), name in zip(listed, _shortest([forms for _, forms, _ in listed]), strict=True):
        if found.setdefault(name, (number, text))[1] != text:
            raise FileError(
                path, f"line {number} gives {name!r} a second, different text", "Keep one of them."
            )
    if not found or 2 * sum(bool(name.count(" ") > 2) for name in found) > len(found):
        remedy = (
            f"Start each line with an id, or add a first line that heads the columns 'id' and {heads[0]!r}."
        )
        raise FileError(path, f"has no lines that give an id and then its {heads[0]}", remedy)
    return found


def _shortest(ids: list[list[str]]) -> list[str]:
    """Each id with as few of its folders as tell it from the others."""
    counts = Counter(form for forms in set(map(tuple, ids)) for form in forms)
    return [next((form for form in forms if counts[form] == 1), forms[-1]) for forms in ids]


def _delimiter(lines: Lines) -> str | None:
    """The mark that follows the id in most lines."""
    lines = [line for line in lines if not line[1].startswith("#")]
    for mark in _DELIMITERS:
        pattern = re.compile(rf"[^{mark}]*[{mark}]" if mark in "\t|" else rf'("[^"]*"|[^\s{mark}]*) *{mark}')
        if 2 * sum(bool(pattern.match(line)) for _, line in lines) >= len(lines):
            return mark
    return None


def _under_header(lines: Lines, heads: Sequence[str]) -> list[Entry] | None:
    """The rows of a table whose header names its id and text columns, which may be among others."""
    for index, (_, line) in enumerate(lines[:LINES_OF_TITLE]):
        for delimiter in _DELIMITERS:
            cells = line.rstrip(delimiter).split(delimiter)
            if (text := column_headed(cells, heads)) is None:
                continue
            others = [cell * (column != text) for column, cell in enumerate(cells)]
            if (name := column_headed(others, ID_HEADS + _SENTENCE_HEADS)) is not None:
                return [
                    (number, *_headed_cells(row, delimiter, name, text, len(cells)))
                    for number, row in lines[index + 1 :]
                    if row != line and not row.startswith("#")
                ]
    return None


def _headed_cells(line: str, delimiter: str, id_column: int, text_column: int, width: int) -> tuple[str, str]:
    if delimiter not in line:
        return _id_and_text(line)
    cells = split_cells(line, delimiter)
    if text_column == width - 1 and delimiter in ",;" and not re.search(f'{delimiter}"', line):
        cells = line.rstrip(delimiter + " ").split(delimiter, text_column)  # typed, and so not quoted
    elif (spare := len(cells) - width) > 0 and delimiter in ",;" and "".join(cells[width:]).strip():
        last = text_column + spare + 1
        cells[text_column:last] = [delimiter.join(cells[text_column:last])]
    elif text_column == width - 1 and cells[width:] and cells[width].startswith(" "):
        cells[text_column] = ",".join(filter(None, cells[text_column:]))  # a spreadsheet split it at commas
    cells += [""] * width
    return cells[id_column], cells[text_column]


def _without_header(path: Path, lines: Lines, delimiter: str | None, heads: Sequence[str]) -> list[Entry]:
    rows = [_row(line, delimiter) for _, line in lines]
    if delimiter in (",", ";") and 5 * sum(len(cells) > 2 for cells in rows) < 4 * len(rows):
        rows = [list(_id_and_text(line.rstrip(delimiter))) for _, line in lines]  # the marks were punctuation
    filled = [[cell for cell in cells[1:] if cell.strip()] for cells in rows]
    if all(len(cells) < 2 for cells in filled):
        texts = ["".join(cells) for cells in filled]
    else:
        width = max(map(len, rows))
        columns = [[(cells + [""] * width)[column].strip() for cells in rows] for column in range(1, width)]
        texts = _text_column(path, columns, heads[0])
    return [(number, cells[0], text) for (number, _), cells, text in zip(lines, rows, texts, strict=True)]


def _row(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None or delimiter not in line:
        return list(_id_and_text(line))
    name, *cells = split_cells(line, delimiter)
    joined = cells[:1]
    for cell in cells[1:]:
        if delimiter in ",;" and cell.startswith(" "):  # as prose has it
            joined[-1] += delimiter + cell
        else:
            joined.append(cell)
    return [name.strip().rstrip("."), *joined]


def _text_column(path: Path, columns: list[list[str]], head: str) -> list[str]:
    """The one column that can be the text: not a speaker, a number or a remark."""

    def share(cells: list[str], pattern: str) -> float:
        return sum(bool(re.search(pattern, cell)) for cell in cells) / len(cells)

    def agree(first: list[str], second: list[str]) -> bool:
        """Whether one is the other with its numbers and abbreviations spelt out."""
        pairs = [(a.lower(), b.lower()) for a, b in zip(first, second, strict=True) if a and b][:_SAMPLE_ROWS]
        alike = [re.search(r"\d", a) or SequenceMatcher(None, a, b, False).ratio() > 0.8 for a, b in pairs]
        return 2 * sum(map(bool, alike)) > len(pairs)

    live = [cells for cells in columns if share(cells, r"\S") > 0.5 and share(cells, r"^\S*\d\S*$") <= 0.5]
    live = [cells for cells in live if len(set(cells)) > 1] or live
    candidates = [cells for cells in live if share(cells, _SENTENCE) >= 0.5] or live
    if not candidates or not all(agree(candidates[0], other) for other in candidates[1:]):
        examples = ", ".join(repr(max(cells, key=len)[:30]) for cells in candidates or columns)
        raise FileError(
            path,
            f"has several columns after the id, and it is unclear which to read: {examples}",
            f"Add a first line that heads the columns, with 'id' and {head!r} among them.",
        )
    # LJSpeech gives a text twice, the second time with its numbers spelt out.
    return [next(filter(None, reversed(versions)), "") for versions in zip(*candidates, strict=True)]


def _id_and_text(line: str) -> tuple[str, str]:
    line = line.strip()
    if "\t" in line:
        name, text = line.split("\t", 1)
        return name.strip().rstrip("."), unquoted(text)
    if match := _FESTIVAL.fullmatch(line):
        return match[1], match[2].replace('\\"', '"')
    return (match[1], unquoted(match[2])) if (match := _ID_AND_TEXT.fullmatch(line)) else (line, "")
