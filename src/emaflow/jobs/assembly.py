"""Putting a condition's trained parts into its model file."""

from collections.abc import Mapping
from pathlib import Path

from emaflow.core import store
from emaflow.core.conditions import Condition
from emaflow.hmm.model.system import DurationModel, HmmSystem, Recogniser
from emaflow.hmm.model.tied import Trained
from emaflow.jobs.inputs import FoldFiles
from emaflow.neural.model import NeuralModel
from emaflow.system.model import Model, save_model
from emaflow.text.frontend import FrontEnd


def assemble_model(
    files: FoldFiles, parts: Mapping[str, str], output: str, condition: Condition, engine: str
) -> None:
    """`parts` are paths: "front_end", and any of "hmms", "durations", "aligner", "recogniser", "network"."""
    corpus, prepared = files.corpus(), files.prepared
    model = Model(
        condition,
        engine,
        corpus.channels,
        corpus.palate,
        corpus.simulated,
        store.load(Path(parts["front_end"]), FrontEnd),
        prepared.inventory,
        prepared.aligner,
        hmms=_system(parts) if "hmms" in parts else None,
        network=store.load(Path(parts["network"]), NeuralModel) if "network" in parts else None,
    )
    save_model(Path(output), model)


def _system(parts: Mapping[str, str]) -> HmmSystem:
    def part(name: str, kind: type[store.Record]) -> store.Record | None:
        return store.load(Path(parts[name]), kind) if name in parts else None

    aligner = part("aligner", Trained)
    return HmmSystem(
        store.load(Path(parts["hmms"]), Trained).model,
        part("durations", DurationModel),
        aligner.model if aligner else None,
        part("recogniser", Recogniser),
    )
