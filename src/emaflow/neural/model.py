"""A trained `-best` system, as it is saved."""

from dataclasses import dataclass

from emaflow.core.arrays import Floats, Singles
from emaflow.neural.duration_model import PhoneDurationModel
from emaflow.neural.ensemble import Ensemble
from emaflow.neural.normaliser import AcousticNormaliser


@dataclass(frozen=True, eq=False)
class Oracle:
    """The part of a text model that takes natural state durations.

    Attributes:
        targets: (phones + 1, states, channels), mean positions in mm; the last phone stands for any other.
    """

    targets: Floats
    ensemble: Ensemble


@dataclass(frozen=True, eq=False)
class NeuralModel:
    """The networks, and what turns a query into their input.

    Attributes:
        normaliser: Set if the model listens.
        phones: Each phone's vector, if the model reads.
        duration_model, oracle: Set if it only reads.
    """

    channels: tuple[str, ...]
    ensemble: Ensemble
    normaliser: AcousticNormaliser | None = None
    phones: dict[str, Singles] | None = None
    duration_model: PhoneDurationModel | None = None
    oracle: Oracle | None = None
