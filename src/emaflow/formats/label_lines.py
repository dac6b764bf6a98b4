"""Label files with one phone a line: HTK and its MLFs, Festival, MOCHA, TIMIT and USC-TIMIT."""

import csv
import re
from itertools import pairwise
from pathlib import Path, PureWindowsPath

import numpy as np

from emaflow.formats.reading import FileError, numbered_lines, read_text
from emaflow.formats.segments import Segment

Lines = list[tuple[int, str]]
MLF_MAGIC = "#!MLF!#"
HTK_TICKS_PER_S = 1e7
TIMIT_RATE_HZ = 16_000.0
LAYOUT = "Write one phone a line, alone or after its start and end."

_TIME = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_TIMED = re.compile(rf"({_TIME})\s+({_TIME})(?:\s+(\S+).*)?")
_XLABEL = re.compile(rf"({_TIME})(?:\s+-?\d+(?:\s+(.*))?)?")
_DELIMITED = re.compile(rf'"?{_TIME}"?\s*([;,])\s*"?{_TIME}"?\s*\1')
_STATE = re.compile(r"(.+)\[(\d+)\]")


def read_segments(path: Path, lines: Lines, duration_s: float | None, rate_hz: float | None) -> list[Segment]:
    """Read one utterance. The audio's length and rate, if known, settle the unit of its times."""
    texts = [line for _, line in lines]
    if "#" in texts:
        body = lines[texts.index("#") + 1 :]
        if body and _XLABEL.fullmatch(body[0][1]) and not any(map(_TIMED.match, texts[: texts.index("#")])):
            return _xlabel(path, texts[: texts.index("#")], body)
    rows = [_timed(line) for line in texts]
    if not any(rows):
        return _merge_states(_untimed(path, lines))
    first = next(index for index, row in enumerate(rows) if row)
    segments = []
    for index, ((number, line), row) in enumerate(zip(lines, rows, strict=True)):
        if row:
            segments.append(Segment(row[2], f"line {number}", (_seconds(row[0]), _seconds(row[1]))))
        elif not line.startswith("#") and (index > first or not _is_heading(line)):
            raise FileError(path, f"line {number} is not a start, an end and a phone: {line[:40]!r}", LAYOUT)
    return _merge_states(_in_seconds(segments, duration_s, rate_hz))


def read_mlf(path: Path) -> dict[str, Lines]:
    """The lines of each utterance in a master label file, by its id."""
    entries: dict[str, Lines] = {}
    name = None
    for number, line in numbered_lines(read_text(path))[1:]:
        if name is None:
            if "->" in line or "=>" in line:
                raise FileError(
                    path, f"line {number} only points to a folder", "Set corpus.labels to that folder."
                )
            name = PureWindowsPath(line.strip('"')).stem
            if name in entries:
                raise FileError(
                    path, f"line {number} starts a second entry for {name!r}", "Keep one of them."
                )
            entries[name] = []
        elif line == ".":
            name = None
        else:
            entries[name].append((number, line))
    if name is not None:
        raise FileError(path, f"ends inside the entry for {name!r}")
    return entries


def _timed(line: str) -> tuple[str, str, str] | None:
    if delimited := _DELIMITED.match(line):
        # A semicolon leaves commas free to be decimal marks.
        cells = next(csv.reader([line], delimiter=";" if ";" in delimited[0] else ",", skipinitialspace=True))
        if len(cells) > 2 and all(re.fullmatch(_TIME, cell.strip()) for cell in cells[:2]):
            return cells[0], cells[1], cells[2].strip()
    match = _TIMED.fullmatch(line)
    return (match[1], match[2], match[3] or "") if match else None


def _is_heading(line: str) -> bool:
    """Several words, the first not a time: a lone word would be a phone that has lost its times."""
    return len(re.split(r"[\s,;]+", line)) > 1 and not re.match(_TIME, line)


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))


def _untimed(path: Path, lines: Lines) -> list[Segment]:
    lines = [(number, line) for number, line in lines if not line.startswith("# ")]
    for number, line in lines:
        if len(line.split()) > 1:
            raise FileError(
                path,
                f"line {number} is neither a phone nor a start, an end and a phone: {line[:40]!r}",
                f"{LAYOUT} Sentences in words go in prompts.tsv.",
            )
    return [Segment(line, f"line {number}") for number, line in lines]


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
        Segment(segment.name, segment.place, (start, end))
        for segment, (start, end) in zip(segments, (spans / per_second).tolist(), strict=True)
    ]


def _merge_states(segments: list[Segment]) -> list[Segment]:
    """Join names that end in [2] to [6]. Phones can repeat, so one starts where the number stops rising."""
    states = [match for segment in segments if (match := _STATE.fullmatch(segment.name))]
    if len(states) < len(segments):
        return segments
    starts = [
        index
        for index, state in enumerate(states)
        if index == 0 or int(state[2]) <= int(states[index - 1][2]) or state[1] != states[index - 1][1]
    ]
    phones = []
    for start, stop in pairwise([*starts, len(segments)]):
        first, last = segments[start], segments[stop - 1]
        span = (first.span[0], last.span[1]) if first.span and last.span else None
        phones.append(Segment(states[start][1], first.place, span))
    return phones
