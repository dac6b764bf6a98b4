"""How a model's file names its encoder, without a path of the machine that trained it."""

import os
from math import isclose
from pathlib import Path

from emaflow.core.errors import ConfigError
from emaflow.features.encoder.cache import cache_path, keep
from emaflow.features.encoder.states import checksum


def portable_name(encoder: str) -> str:
    """A name on the hub as it is, or "./NAME" for a folder, whose place this machine remembers."""
    if not (folder := Path(encoder).expanduser().absolute()).is_dir():
        return encoder
    keep(_note(checksum(encoder)), os.fsencode(folder))
    return f"./{folder.name}"


def locate(name: str, expected: float, exact: bool = False) -> str:
    """The folder or the name at which the encoder with the `expected` checksum is found."""
    note = cache_path(_note(expected))
    remembered = os.fsdecode(note.read_bytes()) if note.is_file() else None
    named = os.environ.get("EMAFLOW_ENCODER")
    for encoder in filter(None, (named, remembered if remembered and Path(remembered).is_dir() else None)):
        if isclose(checksum(encoder, exact), expected, rel_tol=1e-4):
            return encoder
    if not isclose(checksum(name, exact), expected, rel_tol=1e-4):
        raise ConfigError(
            f"The encoder {name!r} has other weights than when this model was trained. "
            "Set EMAFLOW_ENCODER to a folder that has them, or train the model again."
        )
    return name


def _note(checksum: float) -> str:
    return f"folder-of-{checksum:.6g}.txt"
