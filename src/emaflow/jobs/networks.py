"""Training the networks of the `-best` conditions."""

from pathlib import Path

from emaflow.core import store
from emaflow.core.conditions import Condition
from emaflow.core.errors import ConfigError
from emaflow.jobs.inputs import FoldFiles
from emaflow.neural.model import NeuralModel
from emaflow.neural.training import train_neural
from emaflow.system.model import load_model


def train_network(files: FoldFiles, output: str, condition: Condition, threads: int) -> None:
    prepared = files.prepared
    base = _base(Path(condition.adapt_from)) if condition.adapt_from else None
    recordings = prepared.recordings(files.corpus())
    store.save(
        Path(output), train_neural(condition, recordings, prepared.inventory, prepared.aligner, base, threads)
    )


def _base(path: Path) -> NeuralModel:
    if (network := load_model(path).network) is None:
        raise ConfigError(f"{path}: holds HMMs, which cannot be adapted. Set adapt_from to a -best model.")
    return network
