"""Training the networks of the `-best` conditions."""

from pathlib import Path

from emaflow import store
from emaflow.conditions import Condition
from emaflow.errors import ConfigError
from emaflow.jobs.inputs import FoldFiles
from emaflow.model.file import load_model
from emaflow.neural.model import NeuralModel
from emaflow.neural.training import train_neural


def train_network(files: FoldFiles, output: str, condition: Condition, threads: int) -> None:
    prepared = files.prepared
    base = _base(Path(condition.adapt_from)) if condition.adapt_from else None
    recordings = prepared.recordings(files.corpus())
    store.save(
        Path(output), train_neural(condition, recordings, prepared.inventory, prepared.timer, base, threads)
    )


def _base(path: Path) -> NeuralModel:
    if (network := load_model(path).network) is None:
        raise ConfigError(f"{path}: holds HMMs, which cannot be adapted. Set adapt_from to a -best model.")
    return network
