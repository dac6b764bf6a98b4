"""Putting queries to a model of either method."""

from collections.abc import Sequence

from emaflow.arrays import Ints
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.records import Recording
from emaflow.engines.interface import Engine
from emaflow.features.articulation import articulatory_features
from emaflow.features.streams import EMA, FEATURE_SETS
from emaflow.generate.first_paths import align
from emaflow.generate.hmm_prediction import predict_with_hmms
from emaflow.generate.query import Query
from emaflow.model.file import Model
from emaflow.results import Prediction


def predict(model: Model, queries: Sequence[Query], engine: Engine) -> list[Prediction]:
    if not queries:
        return []
    assert model.hmms is not None and model.inventory is not None
    return predict_with_hmms(model.hmms, model.condition, model.inventory, model.channels, engine, queries)


def natural_durations(model: Model, recordings: Sequence[Recording], engine: Engine) -> dict[str, Ints]:
    """State durations by Viterbi alignment of the measured EMA, for the recordings that allow it."""
    measured = [
        (recording, recording.transcript, track)
        for recording in recordings
        if recording.transcript and (track := for_training(recording).track)
    ]
    if not measured or model.hmms is None or model.inventory is None:
        return {}
    features = model.condition.features
    contexts = [model.inventory.encode(transcript) for _, transcript, _ in measured]
    statics = [
        {EMA: articulatory_features(track, FEATURE_SETS[features].frames(recording.duration_s), features)}
        for recording, _, track in measured
    ]
    found = align(model.hmms.model, engine, contexts, statics)
    return {
        recording.id: path
        for (recording, _, _), path in zip(measured, found, strict=True)
        if path is not None
    }
