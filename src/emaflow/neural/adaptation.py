"""Whether training can start from another model."""

from math import isclose

from emaflow.core.conditions import NetworkCondition
from emaflow.core.errors import ConfigError
from emaflow.features.encoder import checksum
from emaflow.neural.model import NeuralModel


def check_base(condition: NetworkCondition, base: NeuralModel, channels: tuple[str, ...]) -> None:
    base_input = "text" if not base.normaliser else "both" if base.phones else "audio"
    projection = base.normaliser.projection if base.normaliser else None
    if base_input != condition.input:
        fault = f"its input is {base_input}, not {condition.input}"
    elif set(base.channels) != set(channels):
        fault = f"its channels are {', '.join(base.channels)}, and the corpus has {', '.join(channels)}"
    elif condition.encoder and not projection:
        fault = "it was trained without an encoder"
    elif projection and not (
        condition.encoder and isclose(checksum(condition.encoder), projection.checksum, rel_tol=1e-4)
    ):
        fault = f"its encoder is {projection.encoder}"
    else:
        return
    raise ConfigError(
        f"Training cannot start from {condition.adapt_from}: {fault}. "
        "Set adapt_from to a model with the same input, channels and encoder."
    )
