"""A trained condition, and the one file that holds it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from emaflow.alignment.aligner import ForcedAligner
from emaflow.core import store
from emaflow.core.arrays import Floats
from emaflow.core.conditions import TrainedCondition
from emaflow.core.errors import InputError
from emaflow.core.version import __version__
from emaflow.corpus.reading import ReadSettings
from emaflow.corpus.space import CommonSpace
from emaflow.features.measures import Anatomy
from emaflow.hmm.model.system import HmmSystem
from emaflow.neural.model import NeuralModel
from emaflow.system.migration import from_format_1
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import Inventory

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Provenance:
    """What a model was trained on, and how it scored.

    Attributes:
        plane: The axes of the corpus's files that became x and y.
        trained_on: The `audio_digest` of each recording that it, or a model that it was adapted from, saw.
        is_traced: False if it was adapted from a model that does not say what it saw.
        scores: Its row of summary.tsv, once it has been tested.
    """

    corpus: str
    corpus_digest: str
    plane: tuple[str, ...]
    recordings: int
    minutes: float
    trained_on: tuple[str, ...]
    is_traced: bool = True
    scores: dict[str, str | int | float | None] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model:
    """All that prediction needs. Exactly one of `hmms` and `network` is set.

    Attributes:
        engine: The one that trained it; any can predict with it.
        palate: (points, 2), in mm.
        anatomy: By placement of the sensors; "" is the only or the average speaker.
        provenance: None in a model of format 1.
    """

    condition: TrainedCondition
    engine: str
    channels: tuple[str, ...]
    palate: Floats | None
    simulated: bool
    front_end: FrontEnd
    inventory: Inventory | None
    aligner: ForcedAligner | None
    hmms: HmmSystem | None = None
    network: NeuralModel | None = None
    reading: ReadSettings = ReadSettings()
    space: CommonSpace = field(default_factory=CommonSpace)
    anatomy: dict[str, Anatomy] = field(default_factory=dict)
    provenance: Provenance | None = None
    emaflow_version: str = __version__

    @property
    def features(self) -> str:
        """The feature set whose frames and states the model's durations count."""
        return self.condition.features if self.condition.method == "hmm" else "lsf"


def save_model(path: Path, model: Model) -> None:
    store.save(path, model, format_version=FORMAT_VERSION, emaflow_version=__version__)


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such file. A run writes its models to OUT/models/CONDITION.emaflow."
        )

    def unpack(header: store.Header) -> Any:
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{path}: was saved by emaflow {header['emaflow_version']} in format {version}, "
                f"but this is {__version__}, which reads up to format {FORMAT_VERSION}. Upgrade emaflow."
            )
        return from_format_1(header) if version == 1 else store.content(header)

    try:
        return store.load(path, Model, unpack)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is truncated, damaged or not an emaflow model ({error}). Copy or train it again."
        ) from error
