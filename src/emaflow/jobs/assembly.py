"""Putting a condition's trained parts into its model file."""

from collections.abc import Mapping
from pathlib import Path

from emaflow import store
from emaflow.conditions import Condition
from emaflow.jobs.inputs import FoldFiles
from emaflow.model.file import Model
from emaflow.model.system import DurationModel, HmmSystem, Recogniser
from emaflow.model.tied import TiedHmms
from emaflow.model.trees import CENTRE
from emaflow.text.frontend import FrontEnd
from emaflow.train.bigram import bigram_recogniser
from emaflow.train.phone_loop import phone_loop
from emaflow.train.preparation import PreparedFold
from emaflow.train.recipe import Trained


def assemble_model(
    files: FoldFiles, parts: Mapping[str, str], output: str, condition: Condition, engine: str
) -> None:
    """`parts` has the paths of "front_end", and of any of "hmms", "listener", "durations" and "network"."""
    corpus, prepared = files.corpus(), files.prepared
    model = Model(
        condition,
        engine,
        corpus.channels,
        corpus.palate,
        corpus.simulated,
        store.load(Path(parts["front_end"]), FrontEnd),
        prepared.inventory,
        prepared.timer,
        hmms=_system(parts, condition, prepared) if "hmms" in parts else None,
    )
    store.save(Path(output), model)


def _system(parts: Mapping[str, str], condition: Condition, prepared: PreparedFold) -> HmmSystem:
    main = store.load(Path(parts["hmms"]), Trained).model
    listener = store.load(Path(parts["listener"]), Trained).model if "listener" in parts else None
    durations = store.load(Path(parts["durations"]), DurationModel) if "durations" in parts else None
    if condition.input == "audio":
        return HmmSystem(main, durations, recogniser=_recogniser(listener or main, condition, prepared))
    return HmmSystem(main, durations, aligner=listener)


def _recogniser(model: TiedHmms, condition: Condition, prepared: PreparedFold) -> Recogniser:
    inventory, penalty = prepared.inventory, condition.insertion_penalty
    assert inventory is not None
    if condition.recogniser != "bigram":
        return phone_loop(model, inventory, penalty)
    transcripts = prepared.reference | prepared.timed if condition.bigram == "corpus" else prepared.timed
    sentences = [inventory.encode(transcript)[:, CENTRE] for transcript in transcripts.values()]
    return bigram_recogniser(
        model,
        sentences,
        inheritance=condition.inheritance,
        scale=condition.bigram_scale,
        insertion_penalty=penalty,
    )
