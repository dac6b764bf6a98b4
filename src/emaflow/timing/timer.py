"""Phone times from acoustic monophones and a prior on each phone's length.

On a small corpus, plain HMMs let some phones swell and squeeze the others. Against that, the model has few
parameters, the sound is trusted little (and at first hardly at all), and times are posterior means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emaflow.arrays import Floats, Ints, Singles
from emaflow.features.streams import FEATURE_SETS
from emaflow.parallel import ordered_map
from emaflow.timing.chain import PARTS
from emaflow.timing.lengths import SHORTEST, Lengths, fit_lengths
from emaflow.timing.pieces import Expectation, expect
from emaflow.timing.sounds import (
    ANY_SPEECH,
    FEATURES,
    FIRST_PHONE,
    SILENCE,
    Sounds,
    describe,
    fit_sounds,
    loud,
)
from emaflow.transcript import SILENCES, Transcript

_FRAME_S = FEATURE_SETS["mfcc"].frame_s
_TRUST = 0.2
_WARM_UP = np.geomspace(0.05, _TRUST, 14)[:-1]  # the trust of each early pass
_WARM_UP_FRAMES = 30_000  # the early passes need no more of a corpus than this
_FULL_PASSES = 3
# Outside the slots a pause is allowed too, at a high price, lest a long one drag phones into it.
_SLOT_NATS, _STRAY_NATS = 6.0, 25.0


@dataclass(frozen=True, eq=False)
class Example:
    """A recording and its phones.

    Attributes:
        mfcc: (frames, 13), from `acoustic_features`.
        pause_slots: Indices of the phones before which an unmarked pause may be found.
    """

    mfcc: Singles
    transcript: Transcript
    pause_slots: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Timing:
    """Where the phones are. Each segment lasts at least 30 ms.

    Attributes:
        pauses: The slots in which a pause was found, rising.
        boundaries: (phones + pauses + 1,), in seconds, from 0 to the last frame's centre, which is less
            than 10 ms before the audio's end.
    """

    pauses: tuple[int, ...]
    boundaries: Floats


@dataclass(frozen=True, eq=False)
class PhoneTimer:
    """A speaker's monophones. `phones` are the units from `FIRST_PHONE` on; any other is just speech."""

    phones: tuple[str, ...]
    sounds: Sounds
    lengths: Lengths

    def align(self, example: Example) -> Timing | None:
        """Time the phones, ignoring any times that they have. None if the audio is too short for them."""
        if not _fits(example):
            return None
        features = describe(example.mfcc)
        units, pause_nats, first = _first_look(self, example, features, _TRUST)
        # Settle the pauses and the pace, and look again.
        kept = first.skips < 0.5
        if SHORTEST * kept.sum() > len(features):
            kept = pause_nats == 0
        speech_frames = first.durations[units != SILENCE].sum()
        chain = self.lengths.chain(units[kept], np.zeros(kept.sum()), speech_frames)
        return _timing(
            expect(chain, self.sounds, features, _TRUST).durations, pause_nats[kept], len(features)
        )


def train_timer(examples: Sequence[Example], threads: int = 1) -> PhoneTimer:
    """Learn from the times of timed examples, and from the others by EM. Those that cannot fit are unused."""
    examples = [example for example in examples if _fits(example)]
    phones = tuple(sorted({phone for example in examples for phone in example.transcript.phones} - SILENCES))
    timer = _fit(phones, None, examples, 0.0, threads)
    if any(example.transcript.boundaries is None for example in examples):
        stride = max(sum(len(example.mfcc) for example in examples) // _WARM_UP_FRAMES, 1)
        for trust in _WARM_UP:
            timer = _fit(phones, timer, examples[::stride], trust, threads)
        for _ in range(_FULL_PASSES):
            timer = _fit(phones, timer, examples, _TRUST, threads)
    return timer


def _fits(example: Example) -> bool:
    return SHORTEST * len(example.transcript.phones) < len(example.mfcc)


def _units(phones: Sequence[str], transcript: Transcript) -> Ints:
    known = dict.fromkeys(SILENCES, SILENCE) | {phone: FIRST_PHONE + i for i, phone in enumerate(phones)}
    return np.array([known.get(phone, ANY_SPEECH) for phone in transcript.phones])


def _first_look(
    timer: PhoneTimer, example: Example, features: Floats, trust: float
) -> tuple[Ints, Floats, Expectation]:
    """Align with an optional pause wherever no silence is marked. Also gives the units and prices."""
    units = _units(timer.phones, example.transcript)
    speech = np.pad(units != SILENCE, 1, constant_values=True)
    gaps = np.flatnonzero(speech[:-1] & speech[1:])
    prices = np.where(np.isin(gaps, example.pause_slots), _SLOT_NATS, _STRAY_NATS)
    units, pause_nats = np.insert(units, gaps, SILENCE), np.insert(np.zeros(len(units)), gaps, prices)
    chain = timer.lengths.chain(units, pause_nats, loud(features).sum())
    return units, pause_nats, expect(chain, timer.sounds, features, trust)


def _timing(durations: Floats, pause_nats: Floats, frames: int) -> Timing:
    spare = np.maximum(durations - SHORTEST, 1e-9)  # rescaled, to undo rounding
    bounds = np.append(0, np.cumsum(SHORTEST + spare * (frames - SHORTEST * len(spare)) / spare.sum()))
    bounds[-1] = frames
    # The neighbours of a pause outside the slots share it.
    strays = np.flatnonzero(pause_nats == _STRAY_NATS)
    for n in strays:
        middle = 0 if n == 0 else frames if n == len(spare) - 1 else bounds[n : n + 2].mean()
        bounds[n : n + 2] = middle
    pauses = np.cumsum(pause_nats == 0)[pause_nats == _SLOT_NATS]
    return Timing(tuple(pauses.tolist()), np.delete(bounds, strays) * _FRAME_S)


def _fit(
    phones: tuple[str, ...], timer: PhoneTimer | None, examples: Sequence[Example], trust: float, threads: int
) -> PhoneTimer:
    """One pass. With no timer yet, untimed examples teach only speech from silence."""
    sums, scatter = np.zeros((FIRST_PHONE + len(phones), PARTS, FEATURES)), np.zeros((FEATURES, FEATURES))
    utterances = []
    for seen in ordered_map(partial(_observe, phones, timer, trust), examples, threads):
        sums += seen.sums
        scatter += seen.scatter
        utterances.append((seen.units, seen.durations))
    return PhoneTimer(phones, fit_sounds(sums, scatter), fit_lengths(utterances, len(sums)))


@dataclass(frozen=True, eq=False)
class _Seen:
    """What one example tells `fit_sounds` and `fit_lengths`."""

    sums: Floats
    scatter: Floats
    units: Ints
    durations: Floats


def _observe(phones: tuple[str, ...], timer: PhoneTimer | None, trust: float, example: Example) -> _Seen:
    features, times = describe(example.mfcc), example.transcript.boundaries
    if times is None and timer is not None:
        units, _, expected = _first_look(timer, example, features, trust)
        kept = expected.skips < 0.5
        return _Seen(expected.sums, features.T @ features, units[kept], expected.durations[kept])

    units = _units(phones, example.transcript)
    sums = np.zeros((FIRST_PHONE + len(phones), PARTS, FEATURES))
    if times is None:
        np.add.at(sums[:, 0], np.where(loud(features), ANY_SPEECH, SILENCE), features)
        return _Seen(sums, features.T @ features, units[:0], np.zeros(0))

    centres = (np.arange(len(features)) + 0.5) * _FRAME_S
    parts = (PARTS * np.interp(centres, times, np.arange(len(times)), left=len(units))).astype(int)
    labelled = parts < PARTS * len(units)
    features, parts = features[labelled], parts[labelled]
    np.add.at(sums, (units[parts // PARTS], parts % PARTS), features)
    return _Seen(sums, features.T @ features, units, np.diff(times) / _FRAME_S)
