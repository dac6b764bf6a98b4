"""Putting queries to a model of either method."""

from collections.abc import Sequence

from emaflow.core.arrays import Ints
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.records import Recording
from emaflow.features.articulation import articulatory_features
from emaflow.features.streams import EMA, FEATURE_SETS
from emaflow.hmm.engines.interface import Engine
from emaflow.neural import prediction as neural
from emaflow.system.model import Model


def predict(model: Model, queries: Sequence[Query], engine: Engine) -> list[Prediction]:
    if model.network:
        return [
            neural.predict_neural(model.network, query, model.inventory, model.aligner) for query in queries
        ]
    from emaflow.hmm.generate.prediction import predict_with_hmms  # networks need not wait for SciPy

    assert model.hmms is not None and model.inventory is not None and model.condition.method == "hmm"
    return predict_with_hmms(model.hmms, model.condition, model.inventory, model.channels, engine, queries)


def natural_durations(model: Model, recordings: Sequence[Recording], engine: Engine) -> dict[str, Ints]:
    """State durations by Viterbi alignment of the measured EMA, for the recordings that allow it."""
    measured = {
        recording.id: (recording.transcript, track, recording.duration_s)
        for recording in recordings
        if recording.transcript and (track := for_training(recording).track)
    }
    inventory, features = model.inventory, model.features
    if not measured or inventory is None:
        return {}
    if model.hmms:
        from emaflow.hmm.generate.first_pass import align

        contexts = [inventory.encode(transcript) for transcript, _, _ in measured.values()]
        statics = [
            {EMA: articulatory_features(track, FEATURE_SETS[features].frames(duration_s), features)}
            for _, track, duration_s in measured.values()
        ]
        found = align(model.hmms.model, engine, contexts, statics)
    else:
        assert model.network is not None
        found = [neural.natural_durations(model.network, *parts, inventory) for parts in measured.values()]
    return {name: durations for name, durations in zip(measured, found, strict=True) if durations is not None}
