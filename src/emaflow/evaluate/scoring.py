"""Scoring one condition's predictions against the measured EMA."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.transcript import SILENCES, Transcript
from emaflow.corpus.findings import some
from emaflow.corpus.records import Corpus
from emaflow.evaluate.breakdowns import problem_rows
from emaflow.evaluate.phones import score_durations, score_phones, score_recognition
from emaflow.evaluate.placements import Placements
from emaflow.evaluate.records import DegradedScores, FoldFacts, ModelFacts, Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.sums import TERMS, Pooled, Sums, sum_frames
from emaflow.evaluate.utterances import NO_PREDICTION, Utterance, collect_utterances
from emaflow.features.measures import measures_of
from emaflow.text.phonesets import phone_set_for

__all__ = ["Scores", "score_condition"]

log = logging.getLogger(__name__)


def score_condition(
    corpus: Corpus, folds: Sequence[FoldResult], reference: Mapping[str, Transcript], phone_set: str = "auto"
) -> Scores:
    """Pool the folds of one condition. What its predictions lack is logged as a warning.

    Args:
        reference: By id, the timed phones that all conditions share for scores by phone.
        phone_set: A phone set's name, or "auto" to recognise it.
    """
    condition, width = folds[0].condition, len(corpus.channels)
    measured, unscored = collect_utterances(corpus, folds)
    unscored |= {found.id: "its EMA is faulty" for found in measured if not found.is_trusted}
    utterances = [found for found in measured if found.id not in unscored]
    placements = Placements.of([found.recording for found in utterances])
    incomplete = {found.id: lack for found in utterances if (lack := found.lack)}
    caveats = [*condition.caveats, *(caveat for result in folds for caveat in result.caveats)]
    fold_of = {name: index for index, result in enumerate(folds) for name in result.fold.test}
    phones = sorted(_phones_of(corpus, corpus.recordings))
    known_set = phone_set_for(phones, phone_set) if phones else None
    recognises = (
        condition.method == "hmm" and condition.recogniser != "none" and condition.durations != "labels"
    )
    scores = Scores(
        condition=condition,
        engine=folds[0].engine,
        caveats=tuple(dict.fromkeys(caveats + ["incomplete"] * bool(incomplete))),
        simulated=corpus.simulated,
        channels=corpus.channels,
        utterances=tuple(found.id for found in utterances),
        sentences=tuple(found.recording.sentence for found in utterances),
        placements=placements,
        groups=_groups(utterances),
        folds=tuple(FoldFacts(result.fold.held_out, len(result.fold.train)) for result in folds),
        tested_in=tuple(fold_of[found.id] for found in utterances),
        unscored=dict(sorted(unscored.items())),
        faulty={found.id: faulty for found in measured if (faulty := found.result.fold.faulty.get(found.id))},
        incomplete=incomplete,
        unaligned=tuple(found.id for found in utterances if not found.prediction.aligned),
        without_oracle=tuple(sorted(name for result in folds for name in result.without_oracle)),
        speech=_stack(map(_speech_sums, utterances), width),
        whole=_stack(map(_whole_sums, utterances), width),
        baseline=_stack(map(_baseline_sums, utterances), width),
        worst=np.reshape([*map(_worst, utterances)], (-1, width)),
        with_faulty=_pool(measured, _sums_with_faults, width),
        measures=_measures(utterances, placements),
        palate_estimated=any(found.anatomy.palate_estimated for found in utterances),
        degraded=tuple(_degraded(utterances, width)),
        rounds=tuple(_rounds(utterances, placements, width)),
        phones=score_phones(utterances, placements, reference, known_set),
        phone_types=known_set.types if known_set else {},
        untrained_phones=_untrained_phones(corpus, folds),
        durations=() if recognises else score_durations(utterances, known_set),
        recognition=score_recognition(utterances) if recognises else None,
        model=_model_facts(corpus, folds),
    )
    _warn(scores)
    return scores


def _stack(sums: Iterable[Floats], width: int) -> Sums:
    return Sums(np.reshape(list(sums), (-1, width, TERMS)))


def _pool(utterances: Sequence[Utterance], sums_of: Callable[[Utterance], Floats], width: int) -> Pooled:
    placements = Placements.of([found.recording for found in utterances])
    return placements.pool(_stack(map(sums_of, utterances), width))


def _speech_sums(found: Utterance, positions: Floats | None = None) -> Floats:
    """For its prediction, or for other positions in its place."""
    speech, measured = found.speech, found.measured.positions
    if positions is not None:
        return sum_frames(measured[speech], np.broadcast_to(positions, measured.shape)[speech])
    half_width = None if found.half_width is None else found.half_width[speech]
    return sum_frames(measured[speech], found.predicted.positions[speech], half_width)


def _baseline_sums(found: Utterance) -> Floats:
    return _speech_sums(found, found.training_mean)


def _sums_with_faults(found: Utterance) -> Floats:
    assert found.recording.track is not None
    return sum_frames(found.recording.track.positions[found.speech], found.predicted.positions[found.speech])


def _whole_sums(found: Utterance) -> Floats:
    frames = found.during_audio
    return sum_frames(found.measured.positions[frames], found.predicted.positions[frames])


def _worst(found: Utterance) -> Floats:
    errors = np.abs(found.predicted.positions - found.measured.positions)[found.during_audio]
    return np.fmax.reduce(errors, axis=0, initial=np.nan)


def _rounds(utterances: Sequence[Utterance], placements: Placements, width: int) -> Iterator[Pooled]:
    if earlier := max((len(found.prediction.earlier_rounds) for found in utterances), default=0):
        for index in range(earlier + 1):
            sums = (_speech_sums(found, found.after_round(index)) for found in utterances)
            yield placements.pool(_stack(sums, width))


def _measures(utterances: Sequence[Utterance], placements: Placements) -> dict[str, Pooled]:
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros((len(utterances), 1, TERMS)))
    for index, found in enumerate(utterances):
        measured, predicted = (
            measures_of(track, found.anatomy) for track in (found.measured, found.predicted)
        )
        values = sum_frames(measured.positions[found.speech], predicted.positions[found.speech])
        for name, terms in zip(measured.channels, values, strict=True):
            sums[name][index] = terms
    return {name: placements.pool(Sums(values)) for name, values in sums.items()}


def _degraded(utterances: Sequence[Utterance], width: int) -> Iterator[DegradedScores]:
    """Every kind is scored on the same utterances."""
    tried = [
        found for found in utterances if any(found.id in made for made in found.result.degraded.values())
    ]
    for kind in dict.fromkeys(kind for found in tried for kind in found.result.degraded):
        heard = [
            replace(found, prediction=found.result.degraded.get(kind, {}).get(found.id, NO_PREDICTION))
            for found in tried
        ]
        yield DegradedScores(
            kind,
            len(heard),
            _pool(heard, _speech_sums, width),
            _pool(tried, _baseline_sums, width),
            refused=sum(bool(found.lack) for found in heard),
            warned=sum(bool(found.prediction.doubts) for found in heard),
        )


def _groups(utterances: Sequence[Utterance]) -> dict[str, tuple[str, ...]]:
    recordings = [found.recording for found in utterances]
    each = [{"speaker": found.speaker, "session": found.session, **found.groups} for found in recordings]
    names = dict.fromkeys(group for groups in each for group, value in groups.items() if value)
    return {group: tuple(groups.get(group, "") for groups in each) for group in names}


def _phones_of(corpus: Corpus, ids: Iterable[str]) -> set[str]:
    transcripts = (corpus.recordings[name].transcript for name in ids if name in corpus.recordings)
    return {phone for transcript in transcripts if transcript for phone in transcript.phones}


def _untrained_phones(corpus: Corpus, folds: Sequence[FoldResult]) -> tuple[str, ...]:
    lacking = (_phones_of(corpus, each.fold.test) - _phones_of(corpus, each.fold.train) for each in folds)
    return tuple(sorted({phone for phones in lacking for phone in phones} - SILENCES))


def _model_facts(corpus: Corpus, folds: Sequence[FoldResult]) -> ModelFacts:
    seconds = [sum(corpus.recordings[name].duration_s for name in result.fold.train) for result in folds]
    is_network = folds[0].condition.method == "network"
    return ModelFacts(
        training_utterances=fmean(len(result.fold.train) for result in folds),
        training_minutes=fmean(seconds) / 60,
        leaves={stream: fmean(result.leaves[stream] for result in folds) for stream in folds[0].leaves},
        models=fmean(result.models for result in folds),
        at_minimum=fmean(result.at_minimum for result in folds),
        unaligned=tuple(sorted({name for result in folds for name in result.unaligned_training})),
        partial=tuple(sorted({name for result in folds for name in result.fold.partial if is_network})),
        substitutes={phone: other for result in folds for phone, other in result.substitutes.items()},
        context_classes=folds[0].context_classes,
        dendrograms=folds[0].dendrograms,
    )


def _warn(scores: Scores) -> None:
    """One line for each cause. Another tool may be scored outside a run, with no table of problems."""
    told = (
        ("incomplete", "not scored", "faulty EMA")
        if scores.condition.method == "external"
        else ("incomplete",)
    )
    items = defaultdict(list)
    for row in problem_rows(scores):
        if row["problem"] in told:
            items[row["problem"], row["detail"]].append(row["item"])
    for (problem, detail), names in items.items():
        log.warning("%s: %s, %s: %s.", scores.name, some(names, 20), problem, detail)
