"""Predicting a fold's test side. What each condition may see of a test utterance is decided here alone."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from emaflow.core import store
from emaflow.core.arrays import Ints, Singles
from emaflow.core.conditions import Condition
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query, Recognition
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus, Recording
from emaflow.evaluate.results import FoldResult
from emaflow.experiment.preparation import PreparedFold
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.generate.prediction import timed
from emaflow.hmm.model.tied import Unaligned
from emaflow.hmm.train.context_classes import context_classes
from emaflow.jobs.inputs import FoldFiles, read_features
from emaflow.system.model import Model, load_model
from emaflow.system.prediction import natural_durations, predict

logger = logging.getLogger(__name__)


def predict_shard(
    files: FoldFiles,
    model_path: str,
    stages: Sequence[str],
    recognised: str | None,
    output: str,
    shard: int,
    shards: int,
    engine: Engine,
) -> None:
    """`stages` are the trained HMMs behind the model, which name the utterances that they could not align."""
    model, corpus, prepared = load_model(Path(model_path)), files.corpus(), files.prepared
    condition = model.condition
    recordings = [
        replace(corpus.recordings[name], transcript=_readable(condition, corpus, prepared, name))
        for name in prepared.fold.test[shard::shards]
    ]
    recordings = [recording for recording in recordings if recording.transcript or condition.input == "audio"]
    natural = natural_durations(model, recordings, engine)
    acoustics = read_features(files.feature_paths, {recording.id for recording in recordings})
    queries = [_query(condition, r, acoustics.get(r.id, {}), natural.get(r.id)) for r in recordings]
    if recognised:
        heard = store.load(Path(recognised), dict[str, Recognition | None])
        queries = [
            replace(query, recognition=heard[r.id]) for query, r in zip(queries, recordings, strict=True)
        ]
    predictions = dict(
        zip((recording.id for recording in recordings), predict(model, queries, engine), strict=True)
    )
    frame_s = FEATURE_SETS[condition.features if condition.method == "hmm" else "lsf"].frame_s
    measured = {
        r.id: timed(r.transcript, natural[r.id], frame_s)
        for r in recordings
        if r.transcript and r.id in natural
    }
    unaligned = {name for path in stages for name in store.load(Path(path), Unaligned).unaligned}
    result = _result(model, corpus, prepared, predictions, measured, unaligned)
    if shard == 0:
        _warn(result)
    store.save(Path(output), result)


def _readable(condition: Condition, corpus: Corpus, prepared: PreparedFold, name: str) -> Transcript | None:
    """The phones that the condition may read."""
    if condition.input == "audio":
        return None
    transcript, heard = corpus.recordings[name].transcript, prepared.reference.get(name)
    if condition.durations == "labels":
        return heard or transcript
    if condition.input == "both" and corpus.from_prompts:
        transcript = heard or transcript  # with the pauses that the audio shows
    if transcript is None or (
        condition.method == "hmm" and condition.context == "full" and transcript.linguistic is None
    ):
        return None
    return transcript.untimed()


def _query(
    condition: Condition, recording: Recording, acoustics: Mapping[str, Singles], natural: Ints | None
) -> Query:
    listens = condition.input != "text"
    return Query(
        samples=recording.samples() if listens and condition.method == "network" else None,
        transcript=recording.transcript,
        duration_s=recording.duration_s,
        state_durations=natural if condition.durations == "natural" else None,
        acoustics=acoustics,
    )


def _result(
    model: Model,
    corpus: Corpus,
    prepared: PreparedFold,
    predictions: dict[str, Prediction],
    natural: dict[str, Transcript],
    unaligned: set[str],
) -> FoldResult:
    inventory, hmms = model.inventory, model.hmms.model if model.hmms else None
    transcripts = filter(None, (corpus.recordings[name].transcript for name in prepared.fold.test))
    test_phones = {phone for transcript in transcripts for phone in transcript.phones}
    result = FoldResult(
        model.condition,
        model.engine,
        prepared.fold,
        predictions,
        prepared.mean,
        natural,
        leaves=hmms.leaf_counts() if hmms else {},
        models=len(inventory.phones) if inventory else 0,
        unaligned_training=tuple(sorted(unaligned.union(prepared.untimed))),
        substitutes=inventory.substitutes(test_phones)
        if inventory and model.condition.input != "audio"
        else {},
        at_minimum=prepared.at_minimum,
    )
    if not (hmms and hmms.allophones and inventory):
        return result
    classes, dendrograms = context_classes(model.condition.classes, inventory, prepared.midpoints)
    return replace(
        result, models=int(hmms.allophones.seen.sum()), context_classes=classes, dendrograms=dendrograms
    )


def _warn(result: FoldResult) -> None:
    name = result.condition.name
    if result.unaligned_training:
        logger.warning(
            "%s: could not align, so trained without: %s", name, ", ".join(result.unaligned_training)
        )
    if result.substitutes:
        pairs = ", ".join(f"{phone} by {stand_in}" for phone, stand_in in result.substitutes.items())
        logger.warning("%s: replaced phones that training lacked: %s", name, pairs)
