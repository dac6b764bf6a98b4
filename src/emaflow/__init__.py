"""Predict tongue, jaw and lip movement from text, audio or both."""

from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emaflow.core.errors import EmaflowError
from emaflow.core.version import __version__

if TYPE_CHECKING:
    from emaflow.api import read_corpus, score, train
    from emaflow.system.predictor import Predictor

__all__ = ["EmaflowError", "__version__", "load", "read_corpus", "score", "train"]


def load(path: str | PathLike[str]) -> "Predictor":
    """Open a model file, for `load(path).predict(text=..., audio=...)`."""
    from emaflow.system.model import load_model
    from emaflow.system.predictor import Predictor

    return Predictor(load_model(Path(path)), str(path))


def __getattr__(name: str) -> Any:
    """Importing the package stays instant."""
    if name not in __all__:
        raise AttributeError(f"module 'emaflow' has no attribute {name!r}")
    return getattr(import_module("emaflow.api"), name)


def __dir__() -> list[str]:
    return __all__
