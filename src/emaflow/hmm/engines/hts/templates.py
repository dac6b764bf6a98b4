"""Filling the templates of htk_templates/."""

import re
from functools import cache
from string import Template

import numpy as np

from emaflow.core.arrays import Array
from emaflow.core.resources import HTK_TEMPLATES


@cache
def _read(name: str) -> str:
    return (HTK_TEMPLATES / name).read_text(encoding="utf-8")


def fill(name: str, **values: object) -> str:
    return Template(_read(name)).substitute(values)


def fill_rows(name: str, **values: Array | int) -> Array:
    """Fill a template for many rows at once: (rows, bytes).

    A value is a number for all rows, or (rows, bytes) with each row's own text.
    """
    rows = next(len(value) for value in values.values() if not isinstance(value, int))
    pieces = re.split(r"\$\{?(\w+)\}?", _read(name))
    parts = [values[piece] if index % 2 else piece for index, piece in enumerate(pieces)]
    return np.hstack([part if isinstance(part, np.ndarray) else repeat(str(part), rows) for part in parts])


def repeat(text: str | bytes, rows: int) -> Array:
    """The same text on every row: (rows, bytes)."""
    data = text.encode() if isinstance(text, str) else text
    return np.broadcast_to(np.frombuffer(data, np.uint8), (rows, len(data)))
