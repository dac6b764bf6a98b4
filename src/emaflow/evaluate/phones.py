"""Scores that follow the phones: errors and dispersion by phone, durations and recognition."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.transcript import SILENCES, Transcript
from emaflow.evaluate.recognition import Recognition, match_phones
from emaflow.evaluate.records import DurationError, PhoneScores
from emaflow.evaluate.speech import phone_at
from emaflow.evaluate.sums import Sums, sum_frames
from emaflow.evaluate.utterances import Trial
from emaflow.text.phonesets import PhoneSet


def score_phones(
    trials: Sequence[Trial], reference: Mapping[str, Transcript], phone_set: PhoneSet | None
) -> tuple[PhoneScores, ...]:
    frames: dict[str, list[Floats]] = defaultdict(list)
    midpoints: dict[str, list[Floats]] = defaultdict(list)
    for trial in trials:
        transcript = reference.get(trial.recording.id)
        if transcript is None or transcript.boundaries is None:
            continue
        measured, predicted, edges = trial.measured, trial.predicted, transcript.boundaries
        both = np.stack([measured.positions, predicted.at(measured.times)], axis=1)
        owner = np.where(trial.speech, phone_at(edges, measured.times), -1)
        centres = (edges[:-1] + edges[1:]) / 2
        at_centres = np.stack([measured.at(centres), predicted.at(centres)], axis=1)
        for index, phone in enumerate(transcript.phones):
            frames[phone].append(both[owner == index])
            midpoints[phone].append(at_centres[index])
    return tuple(
        _score_phone(phone, np.concatenate(frames[phone]), np.array(midpoints[phone]), phone_set)
        for phone in sorted(frames.keys() - SILENCES)
    )


def _score_phone(phone: str, frames: Floats, midpoints: Floats, phone_set: PhoneSet | None) -> PhoneScores:
    """Both arrays are (count, 2, channels): measured, then predicted."""
    midpoints = midpoints[np.isfinite(midpoints).all(axis=(1, 2))]
    means = midpoints.sum(axis=0) / max(len(midpoints), 1)
    offsets = midpoints - means
    return PhoneScores(
        phone=phone,
        type=(phone_set and phone_set.type_of(phone)) or "",
        sums=Sums(sum_frames(frames[:, 0], frames[:, 1])),
        instances=len(midpoints),
        means=means,
        covariances=np.einsum("nki,nkj->kij", offsets, offsets) / max(len(midpoints) - 1, 1),
    )


def score_durations(trials: Sequence[Trial], phone_set: PhoneSet | None) -> tuple[DurationError, ...]:
    """Ling's Table 2, over the utterances whose alignments hold the true phones."""
    errors: dict[tuple[str, str], list[float]] = defaultdict(list)
    for trial in trials:
        natural = trial.result.natural.get(trial.recording.id)
        first = trial.prediction.first_alignment
        for stage, alignment in (("first", first), ("final", trial.prediction.alignment)):
            if natural is None or alignment is None or _spoken(natural) != _spoken(alignment):
                continue
            differences = _durations_ms(alignment) - _durations_ms(natural)
            for phone, difference in zip(_spoken(natural), differences, strict=True):
                errors[stage, "all"].append(difference)
                if phone_set and phone_set.type_of(phone):
                    errors[stage, "vowels" if phone_set.is_vowel(phone) else "consonants"].append(difference)
    return tuple(
        DurationError(stage, group, len(values), float(np.sqrt(np.mean(np.square(values)))))
        for (stage, group), values in errors.items()
    )


def score_recognition(trials: Sequence[Trial]) -> Recognition | None:
    """Count over the utterances with a transcript. Silences are left out on both sides."""
    total = Recognition()
    for trial in trials:
        true, recognised = trial.recording.transcript, trial.prediction.alignment
        if true is not None:
            total += match_phones(_spoken(true), _spoken(recognised) if recognised else ())
    return total if total.phones else None


def _spoken(transcript: Transcript) -> tuple[str, ...]:
    return tuple(compress(transcript.phones, transcript.is_speech))


def _durations_ms(alignment: Transcript) -> Floats:
    assert alignment.boundaries is not None
    return 1000 * np.diff(alignment.boundaries)[alignment.is_speech]
