"""Where to cut a long recording: at its transcript's sentence numbers, or else at pauses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints, Singles
from emaflow.core.errors import InputError
from emaflow.core.transcript import Transcript
from emaflow.corpus.gaps import runs_of
from emaflow.formats.audio import LEVEL_STEP_S, swing_db
from emaflow.text.frontend import FrontEnd

LONG_S = 15.0  # a longer recording is cut, and so is a longer piece if it can be
PAUSE_S = 0.4  # a pause this long is a cut, if it leaves `SHORTEST_SPEECH_S` on each side
LONG_PAUSE_S = 1.0  # and this long, whatever it leaves
CLICK_S = 0.08
SHORTEST_PAUSE_S = 0.15
SHORTEST_SPEECH_S = 0.8
MARGIN_S = 0.4  # the most silence that a piece keeps at each end
QUIET_DB = 35.0
_PHRASE_END = re.compile(r"""[.,;:?!…—–][)\]"'”’»]*\s+|[。，、；：？！][”」）]*\s*""")


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of a recording, or the whole of one.

    Attributes:
        transcript: With times that count from `start_s`, if it has any.
        sentence: Its number in the labels, if they number their sentences.
    """

    start_s: float
    end_s: float
    transcript: Transcript | None = None
    text: str | None = None
    sentence: str = ""


class _Pause(NamedTuple):
    """A place to cut. `place` counts the phrases before it."""

    start_s: float
    end_s: float
    place: int = 0


def by_sentences(
    spans: Sequence[tuple[str, float, float]], timed: Transcript, duration_s: float
) -> list[Piece]:
    """One piece for each (number, start_s, end_s). Speech outside them all is in none."""
    times = timed.boundaries
    assert times is not None
    starts, ends = times[:-1][timed.is_speech], times[1:][timed.is_speech]
    pieces = []
    for number, first_s, last_s in spans:
        before = ends[ends <= first_s + 1e-6].max(initial=-first_s)
        after = starts[starts >= last_s - 1e-6].min(initial=2 * duration_s - last_s)
        start_s, end_s = _padded(_Pause(before, first_s), _Pause(last_s, after), duration_s)
        if end_s > start_s:
            pieces.append(Piece(start_s, end_s, _between(timed, start_s, end_s), sentence=number))
    return pieces


def by_label_times(timed: Transcript, duration_s: float) -> list[Piece]:
    times = timed.boundaries
    assert times is not None
    starts, ends = times[:-1][timed.is_speech], times[1:][timed.is_speech]
    pauses = list(map(_Pause, [0.0, *ends], [*starts, duration_s]))
    spans = [_padded(*pair, duration_s) for pair in pairwise(_chosen(pauses, duration_s))]
    return [Piece(*span, _between(timed, *span)) for span in spans if span[1] > span[0]]


def by_level(levels: Floats, duration_s: float) -> list[Piece]:
    """Where speech never stops, the quietest moment of each few seconds stands in for a pause."""
    quiet = _quiet(levels)
    block = round(LONG_S / 3 / LEVEL_STEP_S)
    lulls = [first + levels[first : first + block].argmin() for first in range(0, len(levels), block)]
    pauses = [*_audible_pauses(quiet), *((lull, lull) for lull in lulls if not quiet[lull])]
    chosen = _chosen(sorted(_Pause(*np.multiply(pause, LEVEL_STEP_S)) for pause in pauses), duration_s)
    spoken = [(before, after) for before, after in pairwise(chosen) if after.start_s - before.end_s > CLICK_S]
    return [Piece(*_padded(*pair, duration_s)) for pair in spoken]


def by_phones(untimed: Transcript, levels: Floats, mfcc: Singles, duration_s: float) -> list[Piece]:
    """Cut where a silence among the phones can be heard. Both pieces keep that silence."""
    runs = runs_of(untimed.is_speech)
    phrases = [untimed.phones[first:stop] for first, stop in runs]
    pieces = []
    for before, after in pairwise(_chosen(_placed(phrases, levels, mfcc), duration_s)):
        rows = slice(max(runs[before.place, 0] - 1, 0), runs[after.place - 1, 1] + 1)
        pieces.append(Piece(*_padded(before, after, duration_s), _rows(untimed, rows)))
    return pieces


def by_prompt(
    text: str, front_end: FrontEnd, levels: Floats, mfcc: Singles, duration_s: float
) -> list[Piece]:
    """Cut where a punctuation mark can be heard."""
    edges = sorted({0, *(mark.end() for mark in _PHRASE_END.finditer(text)), len(text)})
    quick = replace(front_end, program="builtin")
    phrases = [_rough_phones(text[first:stop], quick) for first, stop in pairwise(edges)]
    return [
        Piece(
            *_padded(before, after, duration_s), text=text[edges[before.place] : edges[after.place]].strip()
        )
        for before, after in pairwise(_chosen(_placed(phrases, levels, mfcc), duration_s))
    ]


def _rough_phones(phrase: str, front_end: FrontEnd) -> Sequence[str]:
    try:
        return [phone for word in front_end.read(phrase).words for phone in word.phones]
    except InputError:  # reported for its piece; here its length will do
        return ["?"] * sum(map(str.isalnum, phrase))


def _placed(phrases: Sequence[Sequence[str]], levels: Floats, mfcc: Singles) -> list[_Pause]:
    """The pauses that fall between phrases, one for each such place, and those at both ends."""
    from emaflow.alignment.passages import place_pauses  # numba is slow to import

    steps = _audible_pauses(_quiet(levels))
    places = [0, *place_pauses(mfcc, steps, phrases)[1:-1], len(phrases)]
    placed: dict[int, _Pause] = {}
    for (start_s, end_s), place in zip(steps * LEVEL_STEP_S, places, strict=True):
        # A breath parts one pause into two.
        if place in placed:
            placed[place] = placed[place]._replace(end_s=end_s)
        elif place >= 0:
            placed[place] = _Pause(start_s, end_s, place)
    return list(placed.values())


def _quiet(levels: Floats) -> Bools:
    """By percentiles, as the loudest moment of a long recording may be a knock."""
    top = np.percentile(levels[np.isfinite(levels)], 98)
    return levels <= top - min(QUIET_DB, 0.6 * swing_db(levels))


def _audible_pauses(quiet: Bools) -> Ints:
    """(pauses, 2) in steps. The first and the last are the recording's edges, however short."""
    runs = runs_of(np.pad(quiet, 1, constant_values=True))
    kept = np.diff(runs)[:, 0] * LEVEL_STEP_S >= SHORTEST_PAUSE_S
    kept[[0, -1]] = True
    return np.clip(runs[kept] - 1, 0, len(quiet))


def _chosen(pauses: Sequence[_Pause], duration_s: float) -> list[_Pause]:
    """Of pauses in order, the two at the edges, and the longest in each stretch that needs a cut."""
    starts, ends, _ = np.array(pauses).T
    kept, pending = {0, len(pauses) - 1}, [(0, len(pauses) - 1)]
    while pending:
        first, last = pending.pop()
        inner = np.arange(first + 1, last)
        shorter_side = np.minimum(starts[inner] - ends[first], starts[last] - ends[inner])
        lengths = ends[inner] - starts[inner]
        is_needed = (lengths >= PAUSE_S) | (starts[last] - ends[first] > LONG_S)
        if (fit := is_needed & (shorter_side >= SHORTEST_SPEECH_S) | (lengths >= LONG_PAUSE_S)).any():
            # Among equal pauses, the nearest to the middle.
            cut = int(inner[fit][np.lexsort((shorter_side[fit], lengths[fit].round(2)))[-1]])
            kept.add(cut)
            pending += [(first, cut), (cut, last)]
    chosen = [pauses[index] for index in sorted(kept)]
    # No neighbour shares the silence at an edge.
    chosen[0] = chosen[0]._replace(start_s=-chosen[0].end_s)
    chosen[-1] = chosen[-1]._replace(end_s=2 * duration_s - chosen[-1].start_s)
    return chosen


def _padded(before: _Pause, after: _Pause, duration_s: float) -> tuple[float, float]:
    """The speech between two pauses, with a margin of up to half of each, on the 10 ms grid of the frames."""
    start_s = max(before.end_s - MARGIN_S, (before.start_s + before.end_s) / 2, 0.0)
    end_s = min(after.start_s + MARGIN_S, (after.start_s + after.end_s) / 2)
    return round(float(start_s), 2), min(round(float(end_s), 2), duration_s)


def _between(timed: Transcript, start_s: float, end_s: float) -> Transcript:
    """The phones of a span, without a neighbour's sliver that rounding left in it."""
    times = timed.boundaries
    assert times is not None
    first = min(int(np.searchsorted(times[1:], start_s + 0.006)), len(timed.phones) - 1)
    stop = max(int(np.searchsorted(times[:-1], end_s - 0.006)), first + 1)
    boundaries = np.clip(times[first : stop + 1] - start_s, 0, end_s - start_s).round(7)
    boundaries[0] = 0
    return replace(_rows(timed, slice(first, stop)), boundaries=boundaries)


def _rows(transcript: Transcript, rows: slice) -> Transcript:
    linguistic = transcript.linguistic
    return Transcript(transcript.phones[rows], None, None if linguistic is None else linguistic[rows])
