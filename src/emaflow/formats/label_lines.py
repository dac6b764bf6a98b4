"""Label files with one phone a line: HTK, Festival and EMU, MOCHA, TIMIT, and tables."""

import csv
import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from emaflow.formats import htk
from emaflow.formats.reading import FileError, Lines
from emaflow.formats.segments import Segment

HTK_TICKS_PER_S = 1e7
TIMIT_RATE_HZ = 16_000.0
LAYOUT = "Write one phone a line, alone or after its start and end."

_TIME = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_TIMED = re.compile(rf"({_TIME})\s+({_TIME})(?:\s+(.+))?")
_STARTED = re.compile(rf"({_TIME})\s+(\S+)")
_XLABEL = re.compile(rf"({_TIME})(?:\s+-?\d+(?:\s+(.*))?)?")
_DELIMITED = re.compile(rf'"?{_TIME}"?\s*([;,])\s*"?{_TIME}"?\s*\1')


def read_segments(path: Path, lines: Lines, duration_s: float | None, rate_hz: float | None) -> list[Segment]:
    """Read one utterance. The audio's length and rate, if known, settle the unit of its times."""
    texts = [line for _, line in lines]
    if "#" in texts:
        header, body = texts[: texts.index("#")], lines[texts.index("#") + 1 :]
        if body and _XLABEL.fullmatch(body[0][1]) and not any(map(_TIMED.match, header)):
            return _xlabel(path, header, body)
    lines = htk.first_alternative(lines)
    rows = [_timed(line) for _, line in lines]
    scored = [htk.has_score(line.split()) for (_, line), row in zip(lines, rows, strict=True) if not row]
    if not any(rows) or 2 * sum(scored) > len(rows):  # SAMPA's 9 and a score look like two times
        lines = [(number, line) for number, line in lines if not line.startswith("# ")]
        return _without_ends(path, lines, duration_s, rate_hz)
    first = next(index for index, row in enumerate(rows) if row)
    labels: list[htk.Label] = []
    for index, ((number, line), row) in enumerate(zip(lines, rows, strict=True)):
        if row:
            labels.append((row[2], f"line {number}", (_seconds(row[0]), _seconds(row[1]))))
        elif not line.startswith("#") and (index > first or not _is_heading(line)):
            raise FileError(path, f"line {number} is not a start, an end and a phone: {line[:40]!r}", LAYOUT)
    return _in_seconds(htk.to_segments(path, htk.from_centres(labels)), duration_s, rate_hz)


def has_columns(lines: Lines) -> bool:
    """Whether there are times, scores or states, which no sentence or string of phones has."""
    rows = [line.split() for _, line in lines]
    is_started = len(rows) > 1 and all(_STARTED.fullmatch(line) for _, line in lines)
    are_states = all(htk.is_state(cells[0]) for cells in rows)
    return (
        is_started
        or are_states
        or any(
            line == "#" or _timed(line) or (len(rows) > 1 and htk.has_score(cells))
            for (_, line), cells in zip(lines, rows, strict=True)
        )
    )


def timed_words(lines: Lines) -> list[str]:
    """All that follows each line's start and end, up to any score."""
    rows = [row[2] for _, line in htk.first_alternative(lines) if (row := _timed(line))]
    return [word for cells in rows for word in (cells[:1] if htk.has_score(cells) else cells)]


def _timed(line: str) -> tuple[str, str, list[str]] | None:
    """The start, the end, and the name with any further columns."""
    if delimited := _DELIMITED.match(line):
        # A semicolon leaves commas free to be decimal marks.
        cells = next(csv.reader([line], delimiter=";" if ";" in delimited[0] else ",", skipinitialspace=True))
        if len(cells) > 2 and all(re.fullmatch(_TIME, cell.strip()) for cell in cells[:2]):
            return cells[0], cells[1], [cells[2].strip()]
    match = _TIMED.fullmatch(line)
    return (match[1], match[2], htk.names(match[3] or "") or [""]) if match else None


def _is_heading(line: str) -> bool:
    """Several words, the first not a time: a lone word would be a phone that has lost its times."""
    return len(re.split(r"[\s,;]+", line)) > 1 and not re.match(_TIME, line)


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))


def _without_ends(path: Path, lines: Lines, duration_s: float | None, rate_hz: float | None) -> list[Segment]:
    """Names alone, with a recogniser's scores, or each after its start, as HTK allows."""
    started = [match for _, line in lines if (match := _STARTED.fullmatch(line))]
    if len(started) == len(lines) > 1 and not (starts := [_seconds(match[1]) for match in started])[0]:
        spans = pairwise([*starts, starts[-1] + float(np.median(np.diff(starts)))])
        labels: list[htk.Label] = [
            (htk.names(match[2]), f"line {number}", span)
            for (number, _), match, span in zip(lines, started, spans, strict=True)
        ]
        *segments, last = _in_seconds(htk.to_segments(path, labels), duration_s, rate_hz)
        assert last.span is not None
        return [*segments, replace(last, span=(last.span[0], max(last.span[0], duration_s or last.span[1])))]
    return htk.to_segments(path, [(htk.names(line), f"line {number}", None) for number, line in lines])


def _xlabel(path: Path, header: list[str], lines: Lines) -> list[Segment]:
    """Each line gives a phone's end, a colour and its name."""
    separator = next((line.split()[-1] for line in header if line.startswith("separator ")), ";")
    segments, start = [], 0.0
    for number, line in lines:
        if not (match := _XLABEL.fullmatch(line)):
            raise FileError(path, f"line {number} is not an end time, a colour and a phone: {line[:40]!r}")
        end = _seconds(match[1])
        segments.append(Segment((match[2] or "").split(separator)[0].strip(), f"line {number}", (start, end)))
        start = end
    return segments


def _in_seconds(segments: list[Segment], duration_s: float | None, rate_hz: float | None) -> list[Segment]:
    """Of seconds, ms, samples and 100 ns, take the unit that best fits the audio, or else speech."""
    spans = np.array([segment.span for segment in segments])
    if not spans.max() > 0:
        return segments
    if duration_s is None:
        lengths = spans[:, 1] - spans[:, 0]
        measured, expected = float(np.median(lengths[lengths > 0])) if lengths.max() > 0 else 1.0, 0.08
    else:
        measured, expected = float(spans.max()), duration_s
    units = [1.0, 1e3, TIMIT_RATE_HZ, rate_hz or TIMIT_RATE_HZ, HTK_TICKS_PER_S]
    per_second = min(units, key=lambda unit: abs(np.log(measured / unit / expected)))
    return [
        replace(segment, span=(start, end))
        for segment, (start, end) in zip(segments, (spans / per_second).tolist(), strict=True)
    ]
