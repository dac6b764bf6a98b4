"""A trained `-best` or `-light` system, as it is saved."""

from dataclasses import dataclass

from emaflow.alignment.robust import RobustAligner
from emaflow.core.arrays import Floats, Singles
from emaflow.neural.doubts import Familiar
from emaflow.neural.duration_model import PhoneDurationModel
from emaflow.neural.ensemble import Ensemble
from emaflow.neural.normaliser import AcousticNormaliser
from emaflow.neural.studio import Studio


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
        normaliser, familiar, studio: For audio. Format 1 has only the first.
        phones: Each phone's vector, for text.
        duration_model: For text alone.
        oracle: For text with natural durations.
        aligner: For text and audio. Format 1 uses the fold's aligner instead.
    """

    channels: tuple[str, ...]
    ensemble: Ensemble
    normaliser: AcousticNormaliser | None = None
    phones: dict[str, Singles] | None = None
    duration_model: PhoneDurationModel | None = None
    oracle: Oracle | None = None
    aligner: RobustAligner | None = None
    familiar: Familiar | None = None
    studio: Studio | None = None
