"""A trained condition, and the one file that holds it."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError

from emaflow import __version__, store
from emaflow.arrays import Floats
from emaflow.conditions import Condition
from emaflow.errors import InputError
from emaflow.model.system import HmmSystem
from emaflow.neural.model import NeuralModel
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import Inventory
from emaflow.timing.timer import PhoneTimer

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Model:
    """All that prediction needs. Exactly one of `hmms` and `network` is set.

    Attributes:
        engine: The one that trained it; any can predict with it.
        palate: (points, 2), in mm.
    """

    condition: Condition
    engine: str
    channels: tuple[str, ...]
    palate: Floats | None
    simulated: bool
    front_end: FrontEnd
    inventory: Inventory | None
    timer: PhoneTimer | None
    hmms: HmmSystem | None = None
    network: NeuralModel | None = None
    format_version: int = FORMAT_VERSION
    emaflow_version: str = __version__


@dataclass(frozen=True)
class _Stamp:
    format_version: int
    emaflow_version: str


def load_model(path: Path) -> Model:
    if not path.is_file():
        raise InputError(
            f"{path}: there is no such file. A run writes its models to OUT/models/CONDITION.emaflow."
        )
    try:
        stamp = store.load(path, _Stamp)
        if stamp.format_version > FORMAT_VERSION:
            raise InputError(
                f"{path}: was saved by emaflow {stamp.emaflow_version} in format {stamp.format_version}, "
                f"but this is {__version__}, which reads up to format {FORMAT_VERSION}. Upgrade emaflow."
            )
        return store.load(path, Model)
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: is truncated, damaged or not an emaflow model ({error}). Copy or train it again."
        ) from error
