"""Steps that test a model on its fold's test side."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from emaflow.core.arrays import Ints
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query, Recognition
from emaflow.corpus.records import Corpus, Recording
from emaflow.evaluate.results import FoldResult
from emaflow.experiment import visibility
from emaflow.experiment.analyses import CLEAN, Analysis, audio_version
from emaflow.experiment.assembly import Trained
from emaflow.experiment.context import Context, EngineSpec
from emaflow.experiment.folds import PreparedFold, in_common_space
from emaflow.features.degradation import TEST_DEGRADATIONS
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.generate import first_pass
from emaflow.hmm.generate.prediction import timed
from emaflow.hmm.model.system import Recogniser
from emaflow.hmm.model.tied import TrainedStage
from emaflow.hmm.train import recognisers
from emaflow.hmm.train.context_classes import context_classes
from emaflow.hmm.train.specs import Grammar
from emaflow.system import prediction
from emaflow.system.model import Model

Shard = tuple[int, int]  # its number, and how many there are
Recognised = dict[str, dict[str, Recognition | None]]  # by version of the audio, then by id

logger = logging.getLogger(__name__)


def build_recogniser(_: Context, prepared: PreparedFold, hmms: TrainedStage, grammar: Grammar) -> Recogniser:
    assert prepared.inventory is not None
    text = list(visibility.bigram_text(prepared, grammar.bigram))
    return recognisers.build_recogniser(hmms.model, prepared.inventory, grammar, text)


def recognise(
    context: Context,
    prepared: PreparedFold,
    recogniser: Recogniser,
    beam: float,
    analysis: Analysis,
    degraded: int,
    shard: Shard,
    engine: EngineSpec,
) -> Recognised:
    """Once for all the conditions that share the recogniser."""
    recordings, made, result = context.corpus().recordings, engine.make(context.threads), {}
    for version, names in _versions(prepared, degraded, shard).items():
        queries = [
            Query(acoustics=context.analyses.get(recordings[name], analysis, version)) for name in names
        ]
        result[version] = dict(zip(names, first_pass.recognise(recogniser, made, queries, beam), strict=True))
    return result


def predict(
    context: Context,
    prepared: PreparedFold,
    trained: Trained,
    analysis: Analysis | None,
    degraded: int,
    shard: Shard,
    engine: EngineSpec,
    recognised: Recognised | None = None,
) -> FoldResult:
    corpus, model, made = context.corpus(), trained.model, engine.make(context.threads)
    condition, space = model.condition, prepared.test_space(corpus)
    versions = _versions(prepared, degraded, shard)
    visible: dict[str, Recording] = {}
    for recording in map(corpus.recordings.__getitem__, versions[CLEAN]):
        phones = visibility.readable(condition, corpus, prepared, recording.id)
        if (phones or condition.input == "audio") and recording.placement in space.placements:
            visible[recording.id] = replace(recording, transcript=phones)
    natural = prediction.natural_durations(model, [in_common_space(r, space) for r in visible.values()], made)

    def answers(version: str) -> dict[str, Prediction]:
        queries = {}
        for name in filter(visible.__contains__, versions[version]):
            acoustics = context.analyses.get(visible[name], analysis, version) if analysis else {}
            query = visibility.query(model, visible[name], acoustics, natural.get(name))
            if analysis and condition.method == "network":
                query = replace(query, samples=audio_version(visible[name].samples(), version))
            queries[name] = replace(query, recognition=recognised[version][name]) if recognised else query
        found = zip(queries, prediction.predict(model, list(queries.values()), made), strict=True)
        return {name: space.from_common(answer, visible[name].placement) for name, answer in found}

    by_version = {version: answers(version) for version in versions}
    clean, sample = by_version[CLEAN], prepared.test_sample(degraded)
    result = FoldResult(
        condition,
        model.engine,
        prepared.fold,
        clean,
        anatomy=model.anatomy,
        degraded=by_version | {CLEAN: {name: clean[name] for name in sample if name in clean}}
        if sample
        else {},
        caveats=visibility.caveats(model, corpus, prepared),
    )
    result = _with_model_facts(_with_natural(result, visible, natural, model), trained, corpus, prepared)
    if shard[0] == 0:
        _warn(result)
    return result


def join_shards(_: Context, shards: Sequence[FoldResult]) -> FoldResult:
    def joined(parts: list[dict]) -> dict:
        return dict(sorted(item for part in parts for item in part.items()))

    return replace(
        shards[0],
        predictions=joined([shard.predictions for shard in shards]),
        natural=joined([shard.natural for shard in shards]),
        degraded={kind: joined([shard.degraded[kind] for shard in shards]) for kind in shards[0].degraded},
        without_oracle=tuple(sorted(name for shard in shards for name in shard.without_oracle)),
    )


def _versions(prepared: PreparedFold, degraded: int, shard: Shard) -> dict[str, list[str]]:
    """The shard's recordings to predict from each version of the audio."""
    names, sample = prepared.fold.test[shard[0] :: shard[1]], prepared.test_sample(degraded)
    few = [name for name in names if name in sample]
    return {CLEAN: list(names)} | dict.fromkeys(TEST_DEGRADATIONS if sample else (), few)


def _with_natural(
    result: FoldResult, visible: dict[str, Recording], natural: dict[str, Ints], model: Model
) -> FoldResult:
    frame_s = FEATURE_SETS[model.features].frame_s
    alignments = {
        n: timed(r.transcript, natural[n], frame_s)
        for n, r in visible.items()
        if r.transcript and n in natural
    }
    durations = model.condition.durations
    lacking = [
        name
        for name, recording in visible.items()
        if (durations == "natural" and name not in natural)
        or (durations == "labels" and recording.transcript and recording.transcript.boundaries is None)
    ]
    return replace(result, natural=alignments, without_oracle=tuple(lacking))


def _with_model_facts(
    result: FoldResult, trained: Trained, corpus: Corpus, prepared: PreparedFold
) -> FoldResult:
    condition, inventory = trained.model.condition, trained.model.inventory
    if inventory is None:
        return result
    transcripts = filter(None, (corpus.recordings[name].transcript for name in prepared.fold.test))
    phones = {phone for transcript in transcripts for phone in transcript.phones}
    result = replace(
        result,
        models=len(inventory.phones),
        unaligned_training=trained.unaligned,
        substitutes={} if condition.input == "audio" else inventory.substitutes(phones),
        at_minimum=prepared.at_minimum,
    )
    if condition.method != "hmm" or trained.model.hmms is None:
        return result
    hmms = trained.model.hmms.model
    result = replace(result, leaves=hmms.leaf_counts())
    if hmms.allophones is None:
        return result
    classes, dendrograms = context_classes(condition.classes, inventory, prepared.midpoints)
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
