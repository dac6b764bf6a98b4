"""The step that puts a condition's trained parts together as a model."""

from dataclasses import dataclass, replace
from pathlib import Path

from emaflow.core.conditions import TrainedCondition
from emaflow.corpus.records import Corpus, Fold
from emaflow.experiment.context import Context
from emaflow.experiment.folds import PreparedFold
from emaflow.hmm.model.system import DurationModel, HmmSystem, Recogniser
from emaflow.hmm.model.tied import TrainedStage
from emaflow.neural.model import NeuralModel, Oracle
from emaflow.system.model import Model, Provenance, load_model


@dataclass(frozen=True, eq=False)
class Trained:
    """A model, and the training recordings through whose phones no path was found."""

    model: Model
    unaligned: tuple[str, ...]


def assemble_model(
    context: Context,
    condition: TrainedCondition,
    prepared: PreparedFold,
    engine: str,
    *,
    hmms: TrainedStage | None = None,
    first_pass: TrainedStage | None = None,
    durations: DurationModel | None = None,
    recogniser: Recogniser | None = None,
    network: NeuralModel | None = None,
    oracle: Oracle | None = None,
) -> Trained:
    corpus = context.corpus()
    aligner = first_pass.model if first_pass and condition.input == "both" else None
    model = Model(
        _portable(condition),
        engine,
        corpus.channels,
        corpus.palate,
        corpus.simulated,
        context.front_end(),
        prepared.inventory,
        prepared.aligner,
        hmms=HmmSystem(hmms.model, durations, aligner, recogniser) if hmms else None,
        network=network and replace(network, oracle=oracle),
        reading=corpus.reading,
        space=prepared.space,
        anatomy=prepared.anatomy,
        provenance=_provenance(corpus, prepared.fold, condition),
    )
    unaligned = {name for stage in (hmms, first_pass) if stage for name in stage.unaligned}
    return Trained(model, tuple(sorted(unaligned.union(prepared.untimed))))


def _portable(condition: TrainedCondition) -> TrainedCondition:
    """Models get passed around, so they name files and folders without their place."""
    if condition.method == "hmm":
        return condition
    paths = {"encoder": condition.encoder, "adapt_from": condition.adapt_from}
    names: dict = {key: Path(path).name for key, path in paths.items() if path and Path(path).is_absolute()}
    return replace(condition, **names)


def _provenance(corpus: Corpus, fold: Fold, condition: TrainedCondition) -> Provenance:
    names = fold.train + fold.partial * (condition.method == "network")
    recordings = [corpus.recordings[name] for name in names]
    seen, is_traced = {recording.audio_digest for recording in recordings}, True
    if condition.method == "network" and condition.adapt_from:
        base = load_model(Path(condition.adapt_from)).provenance
        seen.update(base.trained_on if base else ())
        is_traced = base is not None and base.is_traced
    minutes = sum(recording.duration_s for recording in recordings) / 60
    return Provenance(
        corpus.name, corpus.digest, corpus.plane, len(names), minutes, tuple(sorted(seen)), is_traced
    )
