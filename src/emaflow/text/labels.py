"""Any label file, told by its content, as a transcript."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.transcript import ABSENT, SILENCES, Transcript
from emaflow.formats import label_lines, matlab, textgrid
from emaflow.formats.reading import FileError, numbered_lines, read_bytes, read_text
from emaflow.formats.segments import Segment
from emaflow.text import utterances
from emaflow.text.contexts import parse_labels

SILENCE = "sil"
OTHER_SILENCES = frozenset({"", "SIL", "PAU", "SP", "<sil>", "<SIL>", "<p:>"})
ROUNDING_S = 0.0011
SHORTEST_PAUSE_S = 0.0105


class LabelTimesError(FileError):
    """The times of a label file contradict each other. Its phones can still serve."""

    def __init__(self, path: Path, cause: str, untimed: Transcript) -> None:
        super().__init__(
            path,
            cause,
            "Correct the times, or set corpus.label_times to false to have all phones aligned afresh.",
        )
        self.untimed = untimed


def read_transcript(
    path: Path, *, duration_s: float | None = None, tier: str | int | None = None
) -> Transcript:
    """Read one utterance's phones. `duration_s`, the length of its audio, settles the unit of the times."""
    return to_transcript(path, read_segments(path, duration_s=duration_s, tier=tier))


def read_segments(
    path: Path,
    *,
    duration_s: float | None = None,
    rate_hz: float | None = None,
    tier: str | int | None = None,
) -> list[Segment]:
    content = read_bytes(path)
    if matlab.is_matlab(content):
        return matlab.read_phones(path)
    if content.startswith(b"ooBinaryFile"):
        raise FileError(path, "is a binary Praat file", "Save it again from Praat, as a text file.")
    text = read_text(path)
    if textgrid.is_textgrid(text):
        return textgrid.read_segments(path, text, tier)
    if text.startswith(utterances.MAGIC):
        return utterances.read_segments(path, text)
    lines = numbered_lines(text)
    if lines[0][1] == label_lines.MLF_MAGIC:
        entries = label_lines.read_mlf(path)
        if len(entries) != 1:
            raise FileError(path, f"holds the labels of {len(entries)} utterances", "Give the labels of one.")
        [lines] = entries.values()
    return label_lines.read_segments(path, lines, duration_s, rate_hz)


def to_transcript(path: Path, segments: list[Segment], silences: Collection[str] = ()) -> Transcript:
    """Read the contexts and check the times. Unlabelled stretches become silence, and adjacent silences one.

    Args:
        silences: The user's symbols for silence, beyond the usual ones.
    """
    if not any(segment.name for segment in segments):
        raise FileError(path, "holds no phones", "Label it, or check corpus.tier.")
    phones, linguistic = parse_labels([" ".join(segment.name.split()) or SILENCE for segment in segments])
    phones = tuple(SILENCE if phone in OTHER_SILENCES or phone in silences else phone for phone in phones)
    if segments[0].contexts is not None:
        linguistic = np.array([segment.contexts for segment in segments], np.int64)
    plain = Transcript(phones, None, linguistic)
    spans = [segment.span for segment in segments if segment.span]
    if not any(start or end for start, end in spans):
        return _select(plain, [(row, 0.0) for row in range(len(phones))], timed=False)
    if fault := _time_fault(segments, spans):
        raise LabelTimesError(path, fault, to_transcript(path, untimed(segments), silences))
    ends: list[tuple[int | None, float]] = []
    reached = 0.0
    for row, (start, end) in enumerate(spans):
        if start - reached > SHORTEST_PAUSE_S:
            ends.append((None, start))
        if end > start or phones[row] not in SILENCES:
            reached = max(reached, end)
            ends.append((row, reached))
    return _select(plain, ends, timed=True)


def untimed(segments: list[Segment]) -> list[Segment]:
    return [replace(segment, span=None) for segment in segments]


def _time_fault(segments: list[Segment], spans: list[tuple[float, float]]) -> str | None:
    reached = 0.0
    for segment, (start, end) in zip(segments, spans, strict=True):
        if not start - ROUNDING_S <= end < np.inf:
            return f"{segment.place} ends at {end:g} s, before it starts at {start:g} s"
        if start < reached - ROUNDING_S:
            before = f"the previous phone ends at {reached:g} s" if reached else "the recording does"
            return f"{segment.place} starts at {start:g} s, before {before}"
        reached = end
    return None if any(end > start for start, end in spans) else "gives no phone any length"


def _select(source: Transcript, ends: list[tuple[int | None, float]], *, timed: bool) -> Transcript:
    """Take the given rows of `source`, each with its end; None is a new silence. Adjacent silences merge."""
    kept: list[tuple[int | None, float]] = []
    was_silent = False
    for row, end in ends:
        is_silent = row is None or source.phones[row] in SILENCES
        if is_silent and was_silent:
            kept[-1] = (row if kept[-1][0] is None else kept[-1][0], end)
        else:
            kept.append((row, end))
        was_silent = is_silent
    linguistic = source.linguistic
    if linguistic is not None:
        linguistic = linguistic[[row or 0 for row, _ in kept]]
        linguistic[[row is None for row, _ in kept]] = ABSENT
    return Transcript(
        tuple(SILENCE if row is None else source.phones[row] for row, _ in kept),
        np.array([0.0, *(end for _, end in kept)]) if timed else None,
        linguistic,
    )
