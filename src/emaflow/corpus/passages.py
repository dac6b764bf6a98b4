"""Which pieces of long recordings are known sentences, and so may go to different sides of a split."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from emaflow.core.transcript import SILENCES
from emaflow.corpus.consistency.groups import Groups
from emaflow.corpus.records import Recording
from emaflow.corpus.sentences import sentences_of

TELLING_PHONES = 10  # fewer may recur by chance


def with_sentences(recordings: Sequence[Recording]) -> list[Recording]:
    """Settle each recording's `sentence`, and keep its `passage` only where that has to hold pieces together.

    Passages cannot be held out whole if the corpus has just one, or if their sentences are read again in
    other passages. There, a piece that is known by its phones or by its repetitions stands alone.
    """
    sentences = sentences_of(recordings)
    cut = {r.passage for r in recordings if r.whole}
    recordings = [
        replace(r, sentence=sentences[r.id], passage=r.passage if r.passage in cut else "")
        for r in recordings
    ]
    loose = _inseparable(recordings)
    takes = Counter(r.sentence for r in recordings)
    freed = [r for r in recordings if r.passage in loose and (r.transcript or takes[r.sentence] > 1)]
    if not freed:
        return recordings
    names = sorted(takes)
    numbers, groups = {name: number for number, name in enumerate(names)}, Groups(len(names))
    for one, other in (*_overlaps(freed), *_containments(freed)):
        groups.join(numbers[one.sentence], numbers[other.sentence])
    firsts, ids = groups.firsts(), {r.id for r in freed}
    return [
        replace(r, sentence=names[firsts[numbers[r.sentence]]], passage="" if r.id in ids else r.passage)
        for r in recordings
    ]


def _inseparable(recordings: Sequence[Recording]) -> set[str]:
    """The only passage, or those of which most pieces are also read outside them."""
    if len(only := {r.passage for r in recordings}) == 1:
        return only - {""}
    homes = defaultdict(set)
    for r in recordings:
        homes[r.sentence].add(r.passage)
    balance: Counter[str] = Counter()
    for r in recordings:
        balance[r.passage] += 1 if len(homes[r.sentence]) > 1 else -1
    return {passage for passage, count in balance.items() if passage and count > 0}


def _overlaps(pieces: Sequence[Recording]) -> Iterator[tuple[Recording, Recording]]:
    """Readings of one text may be cut at different pauses. Only the cuts that they all have part it."""
    readings: dict[str, dict[str, list[Recording]]] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        if piece.transcript:
            readings[piece.passage][piece.file_id].append(piece)
    for by_file in readings.values():
        starts = [list(accumulate((len(_phones(p)) for p in own), initial=0)) for own in by_file.values()]
        common = sorted(set.intersection(*map(set, starts)))
        first: dict[int, Recording] = {}
        for own, own_starts in zip(by_file.values(), starts, strict=True):
            for piece, start in zip(own, own_starts, strict=False):
                yield piece, first.setdefault(bisect(common, start), piece)


def _containments(pieces: Sequence[Recording]) -> Iterator[tuple[Recording, Recording]]:
    """A piece whose phones all recur within a longer one, where a pause was too short to cut at."""
    phones = [_phones(piece) for piece in pieces]
    openings: dict[tuple[str, ...], dict[tuple[str, ...], Recording]] = defaultdict(dict)
    for piece, own in zip(pieces, phones, strict=True):
        if len(own) >= TELLING_PHONES:
            openings[own[:TELLING_PHONES]][own] = piece
    for piece, own in zip(pieces, phones, strict=True):
        for start in range(len(own)):
            for inner, other in openings.get(own[start : start + TELLING_PHONES], {}).items():
                if own[start : start + len(inner)] == inner:
                    yield piece, other


def _phones(piece: Recording) -> tuple[str, ...]:
    return tuple(
        phone for phone in (piece.transcript.phones if piece.transcript else ()) if phone not in SILENCES
    )
