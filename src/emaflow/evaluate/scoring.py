"""Scoring one condition's predictions against the measured EMA."""

import logging
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus
from emaflow.evaluate.phones import score_durations, score_phones, score_recognition
from emaflow.evaluate.records import ModelFacts, Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.sums import TERMS, Sums, ratio, sum_frames
from emaflow.evaluate.utterances import Trial, collect_trials
from emaflow.text.phonesets import phone_set_for

__all__ = ["Scores", "score_condition"]

log = logging.getLogger(__name__)


def score_condition(
    corpus: Corpus, folds: Sequence[FoldResult], reference: Mapping[str, Transcript], phone_set: str = "auto"
) -> Scores:
    """Pool the folds of one condition.

    Args:
        reference: By id, the timed phones that all conditions share for scores by phone.
        phone_set: A phone set's name, or "auto" to recognise it.
    """
    condition = folds[0].condition
    trials, unscored = collect_trials(corpus, folds)
    for utterance, reason in unscored.items():
        log.warning("%s: test utterance %s is not scored: %s.", condition.name, utterance, reason)
    transcripts = [recording.transcript for recording in corpus.recordings.values() if recording.transcript]
    phones = sorted({phone for transcript in transcripts for phone in transcript.phones})
    known_set = phone_set_for(phones, phone_set) if phones else None
    recognises = (
        condition.method == "hmm" and condition.recogniser != "none" and condition.durations != "labels"
    )
    width = len(corpus.channels)

    def stack(sums: list[Floats]) -> Sums:
        return Sums(np.reshape(sums, (-1, width, TERMS)))

    predicted = [(trial, trial.resample(trial.prediction.track.positions)) for trial in trials]
    return Scores(
        condition=condition,
        engine=folds[0].engine,
        simulated=corpus.simulated,
        channels=corpus.channels,
        utterances=tuple(trial.recording.id for trial in trials),
        sentences=tuple(trial.recording.sentence for trial in trials),
        unscored=unscored,
        unaligned=tuple(
            sorted(name for fold in folds for name, made in fold.predictions.items() if not made.aligned)
        ),
        speech=stack([_speech_sums(trial, positions) for trial, positions in predicted]),
        whole=stack([sum_frames(_during_audio(trial), positions) for trial, positions in predicted]),
        worst=np.reshape([_worst(trial, positions) for trial, positions in predicted], (-1, width)),
        baseline=stack([_baseline_sums(trial) for trial in trials]).total(),
        rounds=stack(_round_sums(trials)),
        coverage=_coverage(predicted),
        phones=score_phones(trials, reference, known_set),
        phone_types=known_set.types if known_set else {},
        durations=() if recognises else score_durations(trials, known_set),
        recognition=score_recognition(trials) if recognises else None,
        model=_model_facts(corpus, folds),
    )


def _speech_sums(trial: Trial, positions: Floats) -> Floats:
    return sum_frames(trial.measured.positions[trial.speech], positions[trial.speech])


def _baseline_sums(trial: Trial) -> Floats:
    return _speech_sums(trial, np.broadcast_to(trial.result.training_mean, trial.measured.positions.shape))


def _during_audio(trial: Trial) -> Floats:
    """The measured positions, NaN where the EMA runs on past the audio, as nothing is predicted there."""
    times = trial.measured.times
    inside = (times >= 0) & (times <= trial.recording.duration_s)
    return np.where(inside[:, None], trial.measured.positions, np.nan)


def _worst(trial: Trial, positions: Floats) -> Floats:
    return np.fmax.reduce(np.abs(positions - _during_audio(trial)), axis=0)


def _round_sums(trials: Sequence[Trial]) -> list[Floats]:
    """An utterance that stopped early keeps its last positions in the later rounds."""

    def after(round_index: int, trial: Trial) -> Floats:
        earlier = trial.prediction.earlier_rounds
        positions = earlier[round_index] if round_index < len(earlier) else trial.prediction.track.positions
        return _speech_sums(trial, trial.resample(positions))

    rounds = max((len(trial.prediction.earlier_rounds) + 1 for trial in trials), default=0)
    return [np.sum([after(index, trial) for trial in trials], axis=0) for index in range(rounds)]


def _coverage(predicted: Sequence[tuple[Trial, Floats]]) -> Floats | None:
    inside, frames = [], []
    for trial, positions in predicted:
        if trial.prediction.half_width is not None:
            errors = np.abs(positions - trial.measured.positions)[trial.speech]
            inside.append((errors <= trial.resample(trial.prediction.half_width)[trial.speech]).sum(axis=0))
            frames.append(np.isfinite(errors).sum(axis=0))
    return ratio(np.sum(inside, axis=0), np.sum(frames, axis=0)) if frames else None


def _model_facts(corpus: Corpus, folds: Sequence[FoldResult]) -> ModelFacts:
    seconds = [sum(corpus.recordings[name].duration_s for name in result.fold.train) for result in folds]
    return ModelFacts(
        training_utterances=fmean(len(result.fold.train) for result in folds),
        training_minutes=fmean(seconds) / 60,
        leaves={stream: fmean(result.leaves[stream] for result in folds) for stream in folds[0].leaves},
        models=fmean(result.models for result in folds),
        at_minimum=fmean(result.at_minimum for result in folds),
        unaligned=tuple(sorted({name for result in folds for name in result.unaligned_training})),
        substitutes={phone: other for result in folds for phone, other in result.substitutes.items()},
        context_classes=folds[0].context_classes,
        dendrograms=folds[0].dendrograms,
    )
