"""Finding phone times with acoustic monophones and a prior on each phone's length."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emaflow.arrays import Bools, Floats, Ints, Singles
from emaflow.parallel import ordered_map
from emaflow.timing.chain import PARTS, Chain
from emaflow.timing.pieces import piecewise
from emaflow.timing.sounds import ANY_SPEECH, FIRST_PHONE, SILENCE, Sounds, describe, fit_sounds, loud
from emaflow.transcript import SILENCES, Transcript

FRAME_S = 0.01
SHORTEST = 3  # frames

_TRUST = 0.25
_SCHEDULE = (0.05, 0.05, 0.07, 0.07, 0.1, 0.1, 0.15, 0.15, 0.2, 0.25)
_SPREAD = 0.35
_STRETCH = -3.0
_SHORTEST_PAUSE = 10
_SLOT_NATS, _STRAY_NATS = -4.0, -10.0
_PRIOR_PHONES = 10.0
_SHARE = 0.5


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
    """Where the phones are.

    Attributes:
        pauses: The slots in which a pause was found, rising.
        boundaries: (phones + pauses + 1,), in seconds, from 0 to the last frame's centre.
    """

    pauses: tuple[int, ...]
    boundaries: Floats


@dataclass(frozen=True, eq=False)
class PhoneTimer:
    phones: tuple[str, ...]
    sounds: Sounds
    log_lengths: Floats
    final_lengthening: float

    def align(self, example: Example) -> Timing | None:
        if not _fits(example):
            return None
        features = describe(example.mfcc)
        units, pause = _layout(self.phones, example)
        durations, skips, _ = _expect(self, features, units, pause, loud(example.mfcc[:, -1]).sum(), _TRUST)
        keep = skips < 0.5
        if SHORTEST * keep.sum() > len(features):
            keep = pause == 0
        speech = durations[units != SILENCE].sum()
        durations, _, _ = _expect(self, features, units[keep], np.zeros(keep.sum()), speech, _TRUST)
        durations = SHORTEST + np.maximum(durations - SHORTEST, 0)
        bounds = np.append(0, durations.cumsum())
        bounds[-1] = len(features)
        pause = pause[keep]
        stray = np.flatnonzero(pause == _STRAY_NATS)
        for n in stray:
            share = 0 if n == 0 else 1 if n == len(pause) - 1 else _SHARE
            bounds[n] = bounds[n + 1] = bounds[n] + share * durations[n]
        found = (pause == 0).cumsum()[pause == _SLOT_NATS]
        return Timing(tuple(found.tolist()), np.delete(bounds, stray) * FRAME_S)


def _fits(example: Example) -> bool:
    return SHORTEST * len(example.transcript.phones) < len(example.mfcc)


def _units(phones: Sequence[str], transcript: Transcript) -> Ints:
    known = dict.fromkeys(SILENCES, SILENCE) | {phone: FIRST_PHONE + i for i, phone in enumerate(phones)}
    return np.array([known.get(phone, ANY_SPEECH) for phone in transcript.phones])


def _layout(phones: Sequence[str], example: Example) -> tuple[Ints, Floats]:
    units = _units(phones, example.transcript)
    speech = np.pad(units != SILENCE, 1, constant_values=True)
    gaps = np.flatnonzero(speech[:-1] & speech[1:])
    weights = np.where(np.isin(gaps, example.pause_slots), _SLOT_NATS, _STRAY_NATS)
    return np.insert(units, gaps, SILENCE), np.insert(np.zeros(len(units)), gaps, weights)


def _final(units: Ints, sure: Bools) -> Bools:
    return np.append((units == SILENCE)[1:] & sure[1:], False)


def _expect(
    timer: PhoneTimer, features: Floats, units: Ints, pause: Floats, speech_frames: float, trust: float
) -> tuple[Floats, Floats, Floats]:
    speech = units != SILENCE
    typical = (timer.log_lengths[units] + timer.final_lengthening * _final(units, pause == 0))[speech]
    if speech.any():
        typical += np.log(max(speech_frames, 1) / np.exp(typical + _SPREAD**2 / 2).sum())
    d = np.log(np.arange(SHORTEST, 61))
    z = (d - np.clip(typical, d[0], d[-1])[:, None]) / _SPREAD
    lengths = np.full((len(units), 61), -np.inf)
    lengths[speech, SHORTEST:] = np.where(z < 3.5, -0.5 * z**2 - d - np.log(_SPREAD * 2.5066), -np.inf)
    lengths[~speech & (pause == 0), SHORTEST] = 0
    lengths[pause < 0, 0] = 0
    lengths[pause < 0, _SHORTEST_PAUSE] = pause[pause < 0]
    chain = Chain(units, lengths, np.where(speech, _STRETCH, 0.0))
    durations, skips = np.zeros(len(units)), np.ones(len(units))
    sums = np.zeros_like(timer.sounds.weights)
    for segments, frames, piece in piecewise(chain, len(features), lambda span: timer.sounds.scores(features[span], trust)):
        durations[segments] += piece.durations
        skips[segments] *= piece.skips
        sums += piece.occupancy @ features[frames]
    return durations, skips, sums


def _observe(timer: PhoneTimer | None, phones: Sequence[str], trust: float, example: Example) -> tuple:
    features = describe(example.mfcc)
    units = _units(phones, example.transcript)
    sums = np.zeros((FIRST_PHONE + len(phones), PARTS, features.shape[1]))
    if (times := example.transcript.boundaries) is not None:
        place = np.interp((np.arange(len(features)) + 0.5) * FRAME_S, times, np.arange(len(times)), -1, -1)
        features = features[place >= 0]
        segment, part = np.divmod(np.minimum((PARTS * place[place >= 0]).astype(int), PARTS * len(units) - 1), PARTS)
        np.add.at(sums, (units[segment], part), features)
        durations, sure = np.diff(times) / FRAME_S, np.ones(len(units), bool)
    elif timer is None:
        np.add.at(sums[:, 0], np.where(loud(example.mfcc[:, -1])[1:], ANY_SPEECH, SILENCE), features)
        durations, sure = np.ones(len(units)), np.ones(len(units), bool)
    else:
        units, pause = _layout(phones, example)
        durations, skips, sums = _expect(timer, features, units, pause, loud(example.mfcc[:, -1]).sum(), trust)
        sure = skips < 0.5
    speech = units != SILENCE
    logs = np.log(np.maximum(durations[speech], 1))
    return sums, features.T @ features, units[speech], _final(units, sure)[speech], logs - logs.sum() / max(len(logs), 1)


def train_timer(examples: Sequence[Example], threads: int = 1) -> PhoneTimer:
    examples = [example for example in examples if _fits(example)]
    phones = tuple(sorted({phone for example in examples for phone in example.transcript.phones} - SILENCES))
    untimed = any(example.transcript.boundaries is None for example in examples)
    timer = None
    for trust in (0.0, *_SCHEDULE) if untimed else (0.0,):
        sums, scatter, units, final, logs = zip(*ordered_map(partial(_observe, timer, phones, trust), examples, threads))
        units, final, logs = map(np.concatenate, (units, final, logs))
        size = FIRST_PHONE + len(phones)
        lengthening = 0.0
        for _ in range(3):
            lengths = np.bincount(units, logs - lengthening * final, size) / (np.bincount(units, minlength=size) + _PRIOR_PHONES)
            lengthening = (logs - lengths[units])[final].sum() / (final.sum() + _PRIOR_PHONES)
        timer = PhoneTimer(phones, fit_sounds(sum(sums), sum(scatter)), lengths, float(lengthening))
    return timer
