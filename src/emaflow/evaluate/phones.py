"""Scores that follow the phones: errors and dispersion by phone, durations and recognition."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.transcript import SILENCES, Transcript
from emaflow.evaluate.placements import Placements
from emaflow.evaluate.recognition import RecognitionCounts, match_phones
from emaflow.evaluate.records import Dispersion, DurationError, PhoneScores
from emaflow.evaluate.speech import phone_at
from emaflow.evaluate.sums import Pooled, Sums, sum_frames
from emaflow.evaluate.utterances import Utterance
from emaflow.text.phonesets import PhoneSet


def score_phones(
    utterances: Sequence[Utterance],
    placements: Placements,
    reference: Mapping[str, Transcript],
    phone_set: PhoneSet | None,
) -> tuple[PhoneScores, ...]:
    frames: dict[tuple[str, str], list[Floats]] = defaultdict(list)
    midpoints: dict[tuple[str, str], list[Floats]] = defaultdict(list)
    for utterance in utterances:
        transcript = reference.get(utterance.id)
        if transcript is None or transcript.boundaries is None:
            continue
        measured, predicted, edges = utterance.measured, utterance.predicted, transcript.boundaries
        both = np.stack([measured.positions, predicted.positions], axis=1)
        owner = np.where(utterance.speech, phone_at(edges, measured.times), -1)
        centres = (edges[:-1] + edges[1:]) / 2
        at_centres = np.stack([measured.at(centres), utterance.predicted_at(centres)], axis=1)
        for index, phone in enumerate(transcript.phones):
            frames[phone, utterance.recording.placement].append(both[owner == index])
            midpoints[phone, utterance.recording.placement].append(at_centres[index : index + 1])

    def score(phone: str) -> PhoneScores:
        def joined(parts: Mapping[tuple[str, str], list[Floats]]) -> list[Floats]:
            """For each placement, (count, 2, channels): measured, then predicted."""
            none = np.empty((0, 2, len(utterances[0].measured.channels)))
            return [np.concatenate([none, *parts.get((phone, name), ())]) for name in placements.names]

        sums = np.array([sum_frames(part[:, 0], part[:, 1]) for part in joined(frames)])
        return PhoneScores(
            phone=phone,
            type=(phone_set and phone_set.type_of(phone)) or "",
            sums=Pooled(Sums(sums), placements.speakers),
            dispersions=tuple(map(_dispersion, joined(midpoints))),
        )

    return tuple(map(score, sorted({phone for phone, _ in frames} - SILENCES)))


def _dispersion(midpoints: Floats) -> Dispersion:
    midpoints = midpoints[np.isfinite(midpoints).all(axis=(1, 2))]
    means = midpoints.sum(axis=0) / max(len(midpoints), 1)
    offsets = midpoints - means
    covariances = np.einsum("nki,nkj->kij", offsets, offsets) / max(len(midpoints) - 1, 1)
    return Dispersion(len(midpoints), means, covariances)


def score_durations(utterances: Sequence[Utterance], phone_set: PhoneSet | None) -> tuple[DurationError, ...]:
    """Ling's Table 2, over the utterances whose alignments hold the true phones."""
    errors: dict[tuple[str, str], list[float]] = defaultdict(list)
    for utterance in utterances:
        natural = utterance.result.natural.get(utterance.id)
        first = utterance.prediction.first_alignment
        for stage, alignment in (("first", first), ("final", utterance.prediction.alignment)):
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


def score_recognition(utterances: Sequence[Utterance]) -> RecognitionCounts | None:
    """Count over the utterances with a transcript. Silences are left out on both sides."""
    total = RecognitionCounts()
    for utterance in utterances:
        true, recognised = utterance.recording.transcript, utterance.prediction.alignment
        if true is not None:
            total += match_phones(_spoken(true), _spoken(recognised) if recognised else ())
    return total if total.phones else None


def _spoken(transcript: Transcript) -> tuple[str, ...]:
    return tuple(compress(transcript.phones, transcript.is_speech))


def _durations_ms(alignment: Transcript) -> Floats:
    assert alignment.boundaries is not None
    return 1000 * np.diff(alignment.boundaries)[alignment.is_speech]
