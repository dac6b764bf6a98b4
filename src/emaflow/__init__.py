"""Predict tongue, jaw and lip movement from text, audio or both."""

from os import PathLike
from typing import TYPE_CHECKING

from emaflow.core.errors import EmaflowError

if TYPE_CHECKING:
    from emaflow.system.predictor import Predictor

__all__ = ["EmaflowError", "load"]
__version__ = "0.1.0"


def load(path: str | PathLike[str]) -> "Predictor":
    """Open a model file, for `load(path).predict(text=..., audio=...)`."""
    from emaflow.system.predictor import Predictor  # importing the package stays instant

    return Predictor(path)
