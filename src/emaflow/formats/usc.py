"""USC-TIMIT's transcripts, which were cut out of one long alignment: start,end,phone,word,sentence,number."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from emaflow.core.transcript import SILENCES
from emaflow.formats.delimited import is_number, split_cells
from emaflow.formats.reading import FileError, Lines
from emaflow.formats.segments import Segment

LONGEST_HOLE_S = 0.1
LONGEST_OVERHANG_S = 1.0
FEWEST_PHONES_PER_WORD = 1.2  # a whole sentence has about three
_DELIMITER = re.compile(r'"?-?[\d.,]+"?([;\t])|"?-?[\d.]+"?(,)')


@dataclass(frozen=True)
class _Row:
    line: int
    start: float
    end: float
    phone: str
    word: str
    text: str
    sentence: str | None

    @property
    def is_speech(self) -> bool:
        return self.phone.lower() not in SILENCES


def is_transcript(lines: Lines) -> bool:
    """Most lines end in the number of a sentence."""
    return 2 * sum(bool((row := _row(*line)) and row.sentence) for line in lines) > len(lines)


def read_segments(path: Path, lines: Lines, duration_s: float | None) -> list[Segment]:
    """The phones that lie in the recording. Short holes that the aligner left between words are closed."""
    rows = _rows(path, lines, duration_s)
    for index in range(1, len(rows)):
        before, after = rows[index - 1 : index + 1]
        if 0 < after.start - before.end <= LONGEST_HOLE_S:
            middle = (before.end + after.start) / 2
            rows[index - 1 : index + 1] = replace(before, end=middle), replace(after, start=middle)
    strays = _stray_sentences(rows)
    return [
        Segment(
            row.phone,
            f"line {row.line}",
            (row.start, row.end),
            None,
            None if row.sentence in strays else row.sentence,
        )
        for row in rows
    ]


def read_words(path: Path, lines: Lines, duration_s: float | None) -> list[Segment]:
    runs = [list(run) for _, run in groupby(_rows(path, lines, duration_s), lambda row: row.word)]
    return [Segment(run[0].word, f"line {run[0].line}", (run[0].start, run[-1].end)) for run in runs]


def _row(number: int, line: str) -> _Row | None:
    """The sentence's text may hold commas. A pause between sentences has no word, text or number."""
    if not (match := _DELIMITER.match(line)):
        return None
    cells = [cell.strip() for cell in split_cells(line, match[1] or match[2])]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) < 3 or not all(map(is_number, cells[:2])):
        return None
    start, end = (float(cell.replace(",", ".")) for cell in cells[:2])
    sentence = re.fullmatch(r"0*(\d+)(\.0)?", cells[-1]) if len(cells) > 5 else None
    return _Row(
        number,
        start,
        end,
        cells[2],
        [*cells, ""][3],
        " ".join(cells[4:-1]),
        sentence[1] if sentence else None,
    )


def _rows(path: Path, lines: Lines, duration_s: float | None) -> list[_Row]:
    """A word that straddles two files leaves lines before 0, past the end, or ending before they start."""
    given: list[_Row] = []
    for number, line in lines:
        if row := _row(number, line):
            given.append(row)
        elif given and not line.startswith("# "):
            raise FileError(path, f"line {number} is not start,end,phone,word,sentence,number: {line[:40]!r}")
    spoken_s = max((row.end for row in given if row.is_speech), default=0.0)
    # Labels that reach far past the audio belong to another recording, which clipping would hide.
    limit = duration_s if duration_s and spoken_s < duration_s + LONGEST_OVERHANG_S else float("inf")
    rows: list[_Row] = []
    for row in given:
        reached = rows[-1].end if rows else 0.0
        start = max(row.start, reached if row.start >= reached - LONGEST_HOLE_S else 0.0)
        if (end := min(row.end, limit)) > start:
            rows.append(replace(row, start=start, end=end))
    return rows


def _stray_sentences(rows: list[_Row]) -> set[str | None]:
    """The first and the last sentence, if most of their words are in the neighbouring file."""
    spoken = [row for row in rows if row.is_speech]
    return {
        edge.sentence
        for edge in spoken[:1] + spoken[-1:]
        if sum(row.sentence == edge.sentence for row in spoken)
        < FEWEST_PHONES_PER_WORD * len(edge.text.split())
    }
