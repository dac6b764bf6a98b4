"""What HTK adds to a label file: quoting, alternatives, scores, states, and master label files."""

import re
from itertools import pairwise, takewhile
from pathlib import Path, PureWindowsPath

from emaflow.formats.reading import FileError, Lines, decoded
from emaflow.formats.segments import Segment

MLF_MAGIC = "#!MLF!#"
Label = tuple[list[str], str, tuple[float, float] | None]  # its name and further columns, its place, its span

# HTK would refuse a quote that never closes. Here it is SAMPA's mark of stress, and stays.
_NAME = re.compile(r""""((?:[^"\\]|\\.)*)"(?!\S)|'((?:[^'\\\s]|\\.)+)'(?!\S)|(\S+)""")
_BYTES = re.compile(r"(?:\\[0-3][0-7]{2})+")
# Other backslashes stay too, as X-SAMPA's r\` needs.
_ESCAPE = re.compile(rf"""{_BYTES.pattern}|\\([\\"'])""")
_SCORE = re.compile(r"[-+]?\d+\.\d+([eE][-+]?\d+)?|-\d+")
_HALF_FRAME = (10_000, 100_000)  # in 100 ns
_STATE = re.compile(r"(.+)\[(\d+)\]")
_BARE_STATE = re.compile(r"s(\d+)")


def names(text: str) -> list[str]:
    """The columns of a line, without their quotes and escapes."""
    if not any(mark in text for mark in "\"'\\"):
        return text.split()
    return [_ESCAPE.sub(_unescaped, "".join(groups)) for groups in _NAME.findall(text)]


def has_score(cells: list[str]) -> bool:
    return len(cells) > 1 and bool(_SCORE.fullmatch(cells[1]))


def is_state(name: str) -> bool:
    return bool(_STATE.fullmatch(name) or _BARE_STATE.fullmatch(name))


def from_centres(labels: list[Label]) -> list[Label]:
    """HVite's -o C gives the centres of the first and last frames, which leaves a frame between labels."""
    spans = [span for _, _, span in labels if span]
    half = spans[0][0]
    if not (len(spans) > 1 and _HALF_FRAME[0] <= half <= _HALF_FRAME[1]):
        return labels
    if any(start - end != 2 * half for (_, end), (start, _) in pairwise(spans)):
        return labels
    return [(cells, place, (span[0] - half, span[1] + half)) for cells, place, span in labels if span]


def first_alternative(lines: Lines) -> Lines:
    return list(takewhile(lambda line: line[1] != "///", lines))


def to_segments(path: Path, labels: list[Label]) -> list[Segment]:
    """One segment for each phone, joining its states: `a[2]`, `a[3]`, or HVite's `s2 a`, `s3`."""
    states = [_STATE.fullmatch(cells[0]) for cells, _, _ in labels]
    if all(states):
        owners = [(state[1], int(state[2])) for state in states if state]
    elif (
        len(labels) > 1
        and labels[0][0][0] == "s2"
        and all(_BARE_STATE.fullmatch(cells[0]) for cells, _, _ in labels)
    ):
        owners = []
        for cells, place, _ in labels:
            named = [cell for cell in cells[1:] if not _SCORE.fullmatch(cell)]
            number = int(cells[0][1:])
            if not (named or (owners and number > owners[-1][1])):
                raise FileError(path, f"{place} names a state, but no phone", "Run HVite without -o M.")
            owners.append((named[0] if named else owners[-1][0], number))
    else:
        return [Segment(cells[0], place, span) for cells, place, span in labels]
    # Phones can repeat, so one also starts where the number stops rising.
    starts = [
        index
        for index, (phone, number) in enumerate(owners)
        if index == 0 or phone != owners[index - 1][0] or number <= owners[index - 1][1]
    ]
    segments = []
    for start, stop in pairwise([*starts, len(labels)]):
        (_, place, first), (_, _, last) = labels[start], labels[stop - 1]
        segments.append(Segment(owners[start][0], place, (first[0], last[1]) if first and last else None))
    return segments


def mlf_entries(path: Path, lines: Lines) -> dict[str, Lines]:
    """The lines of each utterance in a master label file, by its id."""
    entries: dict[str, Lines] = {}
    name = None
    for number, line in lines:
        if name is None and line == MLF_MAGIC:  # it recurs in files that were joined
            continue
        if name is None:
            if "->" in line or "=>" in line:
                raise FileError(
                    path, f"line {number} only points to a folder", "Set corpus.labels to that folder."
                )
            name = PureWindowsPath(_BYTES.sub(_unescaped, line.strip("\"'"))).stem.lstrip("*")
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


def _unescaped(escape: re.Match[str]) -> str:
    codes = re.findall(r"\d{3}", escape[0])
    return decoded(bytes(int(code, 8) for code in codes)) if codes else escape[1]
