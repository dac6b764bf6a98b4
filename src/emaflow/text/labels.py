"""Any label file, told by its content, as a transcript."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from emaflow.core.transcript import ABSENT, SILENCES, Transcript
from emaflow.formats import htk, label_lines, matlab, praat, prompts, textgrid, usc
from emaflow.formats.reading import FileError, Lines, numbered_lines, read_head, read_text
from emaflow.formats.segments import Segment
from emaflow.text import utterances
from emaflow.text.contexts import parse_labels
from emaflow.text.symbols import SILENCE, UNALIGNED, are_words, is_silence, is_word, usual_spelling

ROUNDING_S = 0.0011
SHORTEST_PAUSE_S = 0.0105
_EMPTY_ROW = re.compile(r"[,;]{2,}")
UNALIGNED_REMEDY = "Add the words that the aligner lacked to its dictionary, and align again."


class WordsError(FileError):
    """A label file holds words, which can serve as a prompt."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path, f"holds words, not phones: {text[:40]!r}", "Give them as the text or prompt.")
        self.text = text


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
    head = read_head(path)
    if matlab.is_matlab(head):
        return matlab.read_segments(path)
    if praat.is_praat(head):
        return textgrid.read_segments(path, tier, duration_s)
    text = read_text(path)
    if text.startswith(utterances.MAGIC):
        return utterances.read_segments(path, text)
    lines = numbered_lines(text)
    if lines[0][1] == htk.MLF_MAGIC:
        entries = htk.mlf_entries(path, lines)
        if len(entries) != 1:
            raise FileError(path, f"holds the labels of {len(entries)} utterances", "Give the labels of one.")
        [lines] = entries.values()
    return segments_of(path, lines, duration_s, rate_hz)


def read_master(path: Path) -> dict[str, Lines]:
    """The labels of many utterances, for `segments_of`: from an MLF, or a table of ids and their phones."""
    lines = numbered_lines(read_text(path))
    if lines[0][1] == htk.MLF_MAGIC:
        return htk.mlf_entries(path, lines)
    return {name: [line] for name, line in prompts.read_entries(path, prompts.PHONE_HEADS).items()}


def segments_of(path: Path, lines: Lines, duration_s: float | None, rate_hz: float | None) -> list[Segment]:
    """Read one utterance's lines: a phone on each, or a string of phones.

    Raises:
        WordsError: If they are words.
    """
    lines = [line for line in lines if not _EMPTY_ROW.fullmatch(line[1])]
    if usc.is_transcript(lines):
        return usc.read_segments(path, lines, duration_s)
    if running := _running_text(lines):
        segments = [Segment(name, f"line {number}") for number, line in running for name in line.split()]
        words = _spoken(segment.name for segment in segments)
    else:
        segments = label_lines.read_segments(path, lines, duration_s, rate_hz)
        words = _spoken(segment.name for segment in segments)
        if len(segments) > 1 and not are_words(words, is_running=False):
            return segments
        words = _spoken(label_lines.timed_words(lines)) or words  # as in TIMIT, a label may be a sentence
    if are_words(words, is_running=True):
        raise WordsError(path, " ".join(words))
    return segments


def _spoken(names: Iterable[str]) -> list[str]:
    return [name for name in names if not is_silence(name)]


def _running_text(lines: Lines) -> Lines | None:
    """The lines without comments, if labels stand side by side in them, as words or phones in a string."""
    lines = [line for line in htk.first_alternative(lines) if len(lines) == 1 or not line[1].startswith("# ")]
    rows = [line.split() for _, line in lines]
    seconds = [cells[1] for cells in rows if len(cells) > 1]
    if not seconds or label_lines.has_columns(lines):
        return None
    # Without times and scores, HVite writes a phone a line, and a word beside its first phone.
    are_beside = 2 * sum(is_word(name) or is_silence(name) for name in seconds) >= len(seconds)
    is_column = len(rows) > 2 and max(map(len, rows)) == 2
    return (
        None
        if are_beside and is_column and not are_words([cells[0] for cells in rows], is_running=True)
        else lines
    )


def segments_of_phones(phones: Iterable[str]) -> list[Segment]:
    return [Segment(phone, f"phone {number}") for number, phone in enumerate(phones, 1)]


def words_in(path: Path) -> str | None:
    """The text of a label file that holds words; None for phones, and for a file that cannot be read."""
    try:
        read_segments(path)
    except FileError as error:
        return error.text if isinstance(error, WordsError) else None
    return None


def read_words(path: Path, duration_s: float | None = None) -> list[Segment]:
    """The timed words that a label file gives beside its phones, if any."""
    head = read_head(path)
    if matlab.is_matlab(head):
        words = matlab.read_segments(path, "WORDS")
    elif praat.is_praat(head):
        words = textgrid.read_words(path, duration_s)
    else:
        lines = numbered_lines(read_text(path))
        words = usc.read_words(path, lines, duration_s) if usc.is_transcript(lines) else []
    return [word for word in words if not is_silence(word.name)]


def sentence_spans(segments: list[Segment]) -> list[tuple[str, float, float]]:
    """The number of each sentence that the file numbers, and when its speech starts and ends."""
    spoken = [(s.sentence, s.span) for s in segments if s.sentence and s.span and not is_silence(s.name)]
    runs = [(number, [span for _, span in run]) for number, run in groupby(spoken, lambda pair: pair[0])]
    return [(number, spans[0][0], spans[-1][1]) for number, spans in runs]


def unaligned_speech(transcript: Transcript) -> str | None:
    """A cause for a finding, if an aligner has left words without their phones."""
    marks = [phone for phone in transcript.phones if phone.lower() in UNALIGNED]
    if not marks:
        return None
    count = "once" if len(marks) == 1 else f"{len(marks)} times"
    return f"the labels have {marks[0]!r} {count}, an aligner's mark for speech whose phones it did not know"


def to_transcript(path: Path, segments: list[Segment], silences: Collection[str] = ()) -> Transcript:
    """Read the contexts and check the times. Unlabelled stretches become silence, and adjacent silences one.

    Args:
        silences: The user's symbols for silence, beyond the usual ones.
    """
    if not any(segment.name for segment in segments):
        raise FileError(path, "holds no phones", "Label it, or check corpus.tier.")
    phones, linguistic = parse_labels(
        [usual_spelling(" ".join(segment.name.split())) for segment in segments]
    )
    phones = tuple(SILENCE if phone in silences else usual_spelling(phone) for phone in phones)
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
