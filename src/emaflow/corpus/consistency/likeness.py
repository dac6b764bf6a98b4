"""Recordings that sound alike: copies of one take, and repetitions of one sentence.

Each recording gets a short outline, and only those with the nearest outlines are compared in full.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints, Singles
from emaflow.corpus.consistency.frames import (
    ENERGY,
    on_frames,
    smoothed,
    speech_frames,
    standardised,
    unit_rows,
)
from emaflow.corpus.consistency.groups import Groups
from emaflow.corpus.records import Recording

# Higher cepstra say more of the voice than of the words.
_CEPSTRA = [ENERGY, *range(8)]
_STEP = 3  # frames
_LONGEST = 1000  # steps; 30 s of speech tell enough
_OUTLINE_TERMS = 10
_NEIGHBOURS = 4
_BLOCK = 512

_COPY_OUTLINE, _COPY_DETAIL = 0.6, 0.45
# Distances after time warping. Different sentences lie about _UNRELATED apart, and never within _SURE.
_SURE, _LIKELY, _UNRELATED = 0.37, 0.52, 0.6
_SOUND_ALONE = 0.05  # added to the distance in sound, which chance brings lower than that in both
_USUAL_STEPS = 80


@dataclass(frozen=True, eq=False)
class _Take:
    """A recording's speech without its pauses, as unit vectors of values and slopes."""

    sound: Singles
    movement: Singles | None


class Likeness:
    """Compares recordings that have their `mfcc`. It names them by their place in the sequence."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._recordings = recordings
        self._mfcc = [recording.mfcc for recording in recordings if recording.mfcc is not None]
        self._outlines = np.array([_outline(mfcc) for mfcc in self._mfcc], np.float32)
        self._speakers = np.unique([recording.speaker for recording in recordings], return_inverse=True)[1]
        self._take = cache(self._make_take)

    def copies(self) -> list[tuple[int, int]]:
        groups = Groups(len(self._mfcc))
        while pairs := [
            pair
            for pair in self._neighbours(groups, least=_COPY_OUTLINE)
            if _shared_detail(*(self._mfcc[index] for index in pair)) > _COPY_DETAIL
        ]:
            groups.join_all(pairs)
        return list(enumerate(groups.firsts()))

    def repetitions(self, unknown: Bools) -> list[tuple[int, int]]:
        """Links from the recordings whose sentence is `unknown` to others of the same sentence."""
        groups, distance, speakers = Groups(len(unknown)), cache(self._distance), self._speakers
        # Where all sentences are alike, as in a carrier phrase, repetitions must be closer still.
        some = np.random.default_rng(0).integers(len(unknown), size=(60, 2))
        scale = min(np.percentile([distance(*pair) for pair in some.tolist()], 80) / _UNRELATED, 1)

        def candidates(*, across: bool) -> list[tuple[int, int]]:
            def allowed(rows: slice) -> Bools:
                return ((speakers[rows, None] != speakers) == across) & (unknown[rows, None] | unknown)

            return sorted(self._neighbours(groups, allowed), key=lambda pair: distance(*pair))

        def link(limit: float, is_wanted: Callable[[int, int], bool], *, across: bool = False) -> None:
            before = 0
            while before != groups.count:
                before = groups.count
                for pair in candidates(across=across):
                    if distance(*pair) < limit and is_wanted(*pair):
                        groups.join(*pair)

        def is_stray(*pair: int) -> bool:
            return any(2 * len(groups.members(index)) <= usual[speakers[index]] for index in pair)

        def share_no_speaker(one: int, other: int) -> bool:
            return set(speakers[groups.members(one)]).isdisjoint(speakers[groups.members(other)])

        link(scale * _SURE, lambda *_: True)
        # Once a speaker is seen to repeat sentences, an odd take needs less evidence to find its own.
        sizes = Counter(firsts := groups.firsts())
        of_each = np.array([sizes[first] for first in firsts])
        usual = [np.percentile(of_each[speakers == speaker], 70) for speaker in range(speakers.max() + 1)]
        if max(usual) >= 2:
            link(scale * _LIKELY, is_stray)
        if speakers.any():
            ranked = [(distance(*pair), *pair) for pair in candidates(across=True)]
            is_shared = _share_a_script(ranked, groups.firsts(), speakers)
            link(scale * (_LIKELY if is_shared else _SURE), share_no_speaker, across=True)
        return list(enumerate(groups.firsts()))

    def _neighbours(
        self, groups: Groups, allowed: Callable[[slice], Bools] | None = None, least: float = 0.0
    ) -> list[tuple[int, int]]:
        """For each recording, those outside its group with the nearest outlines."""
        firsts = np.array(groups.firsts())

        def pairs() -> Iterator[tuple[int, int]]:
            for start in range(0, len(firsts), _BLOCK):
                rows = slice(start, start + _BLOCK)
                cosines = self._outlines[rows] @ self._outlines.T * (firsts[rows, None] != firsts)
                if allowed:
                    cosines *= allowed(rows)
                for _ in range(_NEIGHBOURS):
                    nearest = np.arange(len(cosines)), cosines.argmax(axis=1)
                    for row in np.flatnonzero(cosines[nearest] > least):
                        one, other = sorted((start + int(row), int(nearest[1][row])))
                        yield one, other
                    cosines[nearest] = 0

        return sorted(set(pairs()))

    def _make_take(self, index: int) -> _Take:
        mfcc, track = self._mfcc[index], self._recordings[index].track
        steps = speech_frames(mfcc)[::_STEP][:_LONGEST]

        def described(values: Floats) -> Singles:
            slopes = np.gradient(smoothed(values, 5), axis=0)
            return unit_rows(standardised(np.hstack([values, slopes])[steps])).astype(np.float32)

        return _Take(
            described(smoothed(mfcc[:, _CEPSTRA].astype(np.float64), 3)),
            described(on_frames(track, len(mfcc))) if track else None,
        )

    def _distance(self, one: int, other: int) -> float:
        from emaflow.corpus.consistency.warping import warped_distance  # numba is slow to import

        first, second = self._take(one), self._take(other)
        costs = 1 - first.sound @ second.sound.T
        distance = warped_distance(costs) + _SOUND_ALONE
        if first.movement is not None and second.movement is not None:
            distance = min(distance, warped_distance((costs + 1 - first.movement @ second.movement.T) / 2))
        # Short stretches match more easily by chance.
        return _UNRELATED - (_UNRELATED - distance) * min(sum(costs.shape) / 2 / _USUAL_STEPS, 1.2) ** 0.5


def _share_a_script(ranked: list[tuple[float, int, int]], firsts: list[int], speakers: Ints) -> bool:
    """Whether most sentences match one of another speaker's far better than they match the next best.

    Args:
        ranked: Distances, rising, with the two recordings of each.
    """
    best, rest = [], []
    matched: dict[tuple[int, int], int] = {}
    for distance, one, other in ranked:
        claims = {(firsts[one], speakers[other]): firsts[other], (firsts[other], speakers[one]): firsts[one]}
        if matched.keys().isdisjoint(claims):
            best.append(distance)
            matched |= claims
        elif not claims.items() <= matched.items():
            rest.append(distance)
    return bool(rest) and best[len(best) // 2] < rest[len(rest) // 20]


def _outline(mfcc: Singles) -> Floats:
    """The slow course of the spectrum through the speech, whatever its pace, as a unit vector."""
    sound = standardised(mfcc[speech_frames(mfcc)][:, _CEPSTRA].astype(np.float64))
    angles = np.outer(np.arange(1, _OUTLINE_TERMS + 1), np.arange(len(sound)) + 0.5) * np.pi / len(sound)
    return unit_rows((np.cos(angles) @ unit_rows(sound)).ravel())


def _shared_detail(first: Singles, second: Singles) -> float:
    """How alike the quickest changes of two sounds are at their best offset, in their least alike third.

    Nobody says a sentence twice with the same timing to 10 ms, but no codec or filter changes it.
    """
    details = []
    for mfcc in sorted((first, second), key=len):
        values = mfcc.astype(np.float64)
        details.append((standardised(values - smoothed(values, 9)), speech_frames(mfcc)))
    (short, speech), (long, _) = details
    size = len(short) + len(long)
    spectra = np.fft.rfft(short, size, axis=0).conj() * np.fft.rfft(long, size, axis=0)
    offset = np.fft.irfft(spectra.sum(axis=1), size).argmax()
    long = np.pad(long, ((0, len(short)), (0, 0)))
    # The true offset may fall between two frames.
    matches = [long[(speech + offset) % size] + long[(speech + offset + side) % size] for side in (-1, 0, 1)]
    thirds = np.array_split(np.arange(len(speech)), 3)
    return max(
        min(float(unit_rows(short[speech[part]].ravel()) @ unit_rows(match[part].ravel())) for part in thirds)
        for match in matches
    )
