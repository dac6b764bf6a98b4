"""Phone times from acoustic monophones and a prior on each phone's length.

On a small corpus, plain HMMs let some phones swell and squeeze the others. Against that, the model has few
parameters, the acoustic scale is low (and at first lower still), and times are posterior means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from emaflow.alignment.acoustic_model import (
    ANY_SPEECH,
    FIRST_PHONE,
    MFCC_COLUMNS,
    SILENCE,
    AcousticModel,
    fit_acoustic_model,
    frame_features,
    loud,
)
from emaflow.alignment.chain import PARTS
from emaflow.alignment.duration_prior import SHORTEST, DurationPrior, fit_duration_prior
from emaflow.alignment.pieces import Expectation, expect
from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.parallel import ordered_map
from emaflow.core.transcript import SILENCES, Transcript
from emaflow.features.streams import FEATURE_SETS

FRAME_S = FEATURE_SETS["mfcc"].frame_s
_ACOUSTIC_SCALE = 0.2
_WARM_UP = np.geomspace(0.05, _ACOUSTIC_SCALE, 14)[:-1]  # the acoustic scale of each early pass
_WARM_UP_FRAMES = 30_000  # the early passes need no more of a corpus than this
_FULL_PASSES = 3
# Outside the slots a pause is allowed too, at a high price, lest a long one drag phones into it.
_SLOT_NATS, _STRAY_NATS = 6.0, 25.0


@dataclass(frozen=True, eq=False)
class AlignerInput:
    """A recording and its phones.

    Attributes:
        mfcc: (frames, 13), from `acoustic_features`; or the frames that another aligner was trained on.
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
class ForcedAligner:
    """A speaker's monophones. `phones` are the units from `FIRST_PHONE` on; any other is just speech.

    Attributes:
        columns: Those of a frame that the acoustic model takes.
        least_agreement: Phones with a lower `agreement` belong to another recording.
    """

    phones: tuple[str, ...]
    acoustic_model: AcousticModel
    duration_prior: DurationPrior
    columns: tuple[int, ...] = MFCC_COLUMNS
    least_agreement: float = 0.25

    def units(self, transcript: Transcript) -> Ints:
        return _units(self.phones, transcript)

    def align(self, example: AlignerInput) -> Timing | None:
        """Time the phones, ignoring any times that they have. None if the audio is too short for them."""
        if not _long_enough(example):
            return None
        features = frame_features(example.mfcc, self.columns)
        units, pause_nats, first = _first_pass(self, example, features, _ACOUSTIC_SCALE)
        # Settle the pauses and the pace, and align again.
        kept = first.skips < 0.5
        if SHORTEST * kept.sum() > len(features):
            kept = pause_nats == 0
        speech_frames = first.durations[units != SILENCE].sum()
        chain = self.duration_prior.chain(units[kept], np.zeros(kept.sum()), speech_frames)
        return _timing(
            expect(chain, self.acoustic_model, features, _ACOUSTIC_SCALE).durations,
            pause_nats[kept],
            len(features),
        )


def train_aligner(
    examples: Sequence[AlignerInput], threads: int = 1, columns: tuple[int, ...] = MFCC_COLUMNS
) -> ForcedAligner:
    """Learn from the times of timed examples, and from the others by EM. Those that cannot fit are unused."""
    examples = [example for example in examples if _long_enough(example)]
    phones = tuple(sorted({phone for example in examples for phone in example.transcript.phones} - SILENCES))
    aligner = _reestimate(phones, columns, None, examples, 0.0, threads)
    if any(example.transcript.boundaries is None for example in examples):
        stride = max(sum(len(example.mfcc) for example in examples) // _WARM_UP_FRAMES, 1)
        for acoustic_scale in _WARM_UP:
            aligner = _reestimate(phones, columns, aligner, examples[::stride], acoustic_scale, threads)
        for _ in range(_FULL_PASSES):
            aligner = _reestimate(phones, columns, aligner, examples, _ACOUSTIC_SCALE, threads)
    return aligner


def _long_enough(example: AlignerInput) -> bool:
    return SHORTEST * len(example.transcript.phones) < len(example.mfcc)


def _units(phones: Sequence[str], transcript: Transcript) -> Ints:
    known = dict.fromkeys(SILENCES, SILENCE) | {phone: FIRST_PHONE + i for i, phone in enumerate(phones)}
    return np.array([known.get(phone, ANY_SPEECH) for phone in transcript.phones])


def _first_pass(
    aligner: ForcedAligner, example: AlignerInput, features: Floats, acoustic_scale: float
) -> tuple[Ints, Floats, Expectation]:
    """Align with an optional pause wherever no silence is marked. Also gives the units and prices."""
    units = aligner.units(example.transcript)
    speech = np.pad(units != SILENCE, 1, constant_values=True)
    gaps = np.flatnonzero(speech[:-1] & speech[1:])
    prices = np.where(np.isin(gaps, example.pause_slots), _SLOT_NATS, _STRAY_NATS)
    units, pause_nats = np.insert(units, gaps, SILENCE), np.insert(np.zeros(len(units)), gaps, prices)
    chain = aligner.duration_prior.chain(units, pause_nats, loud(features).sum())
    return units, pause_nats, expect(chain, aligner.acoustic_model, features, acoustic_scale)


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
    return Timing(tuple(pauses.tolist()), np.delete(bounds, strays) * FRAME_S)


def _reestimate(
    phones: tuple[str, ...],
    columns: tuple[int, ...],
    aligner: ForcedAligner | None,
    examples: Sequence[AlignerInput],
    acoustic_scale: float,
    threads: int,
) -> ForcedAligner:
    """One pass. With no aligner yet, untimed examples teach only speech from silence."""
    width = 2 * len(columns) + 1
    sums, scatter = np.zeros((FIRST_PHONE + len(phones), PARTS, width)), np.zeros((width, width))
    utterances = []
    for each in ordered_map(
        partial(_accumulate, phones, columns, aligner, acoustic_scale), examples, threads
    ):
        sums += each.sums
        scatter += each.scatter
        utterances.append((each.units, each.durations))
    return ForcedAligner(
        phones, fit_acoustic_model(sums, scatter), fit_duration_prior(utterances, len(sums)), columns
    )


@dataclass(frozen=True, eq=False)
class _Statistics:
    """What one example tells `fit_acoustic_model` and `fit_duration_prior`."""

    sums: Floats
    scatter: Floats
    units: Ints
    durations: Floats


def _accumulate(
    phones: tuple[str, ...],
    columns: tuple[int, ...],
    aligner: ForcedAligner | None,
    acoustic_scale: float,
    example: AlignerInput,
) -> _Statistics:
    features, times = frame_features(example.mfcc, columns), example.transcript.boundaries
    if times is None and aligner is not None:
        units, _, expected = _first_pass(aligner, example, features, acoustic_scale)
        kept = expected.skips < 0.5
        return _Statistics(expected.sums, features.T @ features, units[kept], expected.durations[kept])

    units = _units(phones, example.transcript)
    sums = np.zeros((FIRST_PHONE + len(phones), PARTS, features.shape[1]))
    if times is None:
        np.add.at(sums[:, 0], np.where(loud(features), ANY_SPEECH, SILENCE), features)
        return _Statistics(sums, features.T @ features, units[:0], np.zeros(0))

    centres = (np.arange(len(features)) + 0.5) * FRAME_S
    parts = (PARTS * np.interp(centres, times, np.arange(len(times)), left=len(units))).astype(int)
    labelled = parts < PARTS * len(units)
    features, parts = features[labelled], parts[labelled]
    np.add.at(sums, (units[parts // PARTS], parts % PARTS), features)
    return _Statistics(sums, features.T @ features, units, np.diff(times) / FRAME_S)
