"""USC-TIMIT's transcripts, which were cut out of one long alignment: start,end,phone,word,sentence,number."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from emaflow.formats.reading import FileError, Lines
from emaflow.formats.segments import Segment

LONGEST_HOLE_S = 0.1
LONGEST_OVERHANG_S = 1.0
_TIME = r"\s*(-?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)\s*"
_LINE = re.compile(rf"{_TIME},{_TIME},([^,]*),([^,]*),(.*),\s*(\d*)")


@dataclass(frozen=True)
class _Row:
    segment: Segment
    word: str
    text: str


def is_transcript(lines: Lines) -> bool:
    """Most lines name a sentence by its words and its number."""
    rows = [_LINE.fullmatch(line) for _, line in lines]
    return 2 * sum(bool(row and row[6] and row[4].strip() and row[5].strip()) for row in rows) > len(rows)


def read_segments(path: Path, lines: Lines, duration_s: float | None) -> list[Segment]:
    """The phones that lie in the recording. Short holes that the aligner left between words are closed."""
    rows = _rows(path, lines, duration_s)
    strays = _stray_sentences(rows)
    segments: list[Segment] = []
    for row in rows:
        segment = replace(row.segment, sentence=None) if row.segment.sentence in strays else row.segment
        assert segment.span is not None
        if segments and (last := segments[-1].span) and 0 < segment.span[0] - last[1] <= LONGEST_HOLE_S:
            middle = (last[1] + segment.span[0]) / 2
            segments[-1] = replace(segments[-1], span=(last[0], middle))
            segment = replace(segment, span=(middle, segment.span[1]))
        segments.append(segment)
    return segments


def read_words(path: Path, lines: Lines, duration_s: float | None) -> list[Segment]:
    words = []
    for word, group in groupby(_rows(path, lines, duration_s), lambda row: row.word):
        spans = [row.segment.span for row in group if row.segment.span]
        words.append(Segment(word, "", (spans[0][0], spans[-1][1])))
    return words


def _rows(path: Path, lines: Lines, duration_s: float | None) -> list[_Row]:
    """A word that straddles two files leaves lines before 0, past the end, or ending before they start."""
    matches = [(number, _LINE.fullmatch(line)) for number, line in lines]
    spoken_s = max(float(match[2]) for _, match in matches if match and match[4].strip())
    # Labels that reach far past the audio belong to another recording, which clipping would hide.
    limit = duration_s if duration_s and spoken_s < duration_s + LONGEST_OVERHANG_S else float("inf")
    rows: list[_Row] = []
    reached = 0.0
    for (number, match), (_, line) in zip(matches, lines, strict=True):
        if match is None:
            if rows and not line.startswith("#") and line.strip(","):
                raise FileError(path, f"line {number} is not start,end,phone,word,sentence,number")
            continue
        start, end = max(float(match[1]), 0.0), min(float(match[2]), limit)
        start = reached if reached - LONGEST_HOLE_S <= start < reached else start
        if end > start:
            sentence = match[6].lstrip("0") or None
            segment = Segment(match[3].strip(), f"line {number}", (start, end), sentence=sentence)
            rows.append(_Row(segment, match[4].strip(), match[5]))
            reached = end
    return rows


def _stray_sentences(rows: list[_Row]) -> set[str | None]:
    """The first and the last sentence, if most of their words are in the neighbouring file."""
    spoken = [row for row in rows if row.word]
    strays = set()
    for edge in spoken[:1] + spoken[-1:]:
        words = {row.word for row in spoken if row.segment.sentence == edge.segment.sentence}
        if 2 * len(words) < len(set(edge.text.split())):
            strays.add(edge.segment.sentence)
    return strays
