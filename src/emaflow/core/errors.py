"""Errors that users see without a traceback. Each message gives the file, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class EmaflowError(Exception):
    """Something that the user can put right."""


class ConfigError(EmaflowError):
    """A setting is unknown, out of range, or asks for what the corpus cannot give."""


class InputError(EmaflowError):
    """A file, a corpus or a text cannot be used."""


class EngineError(EmaflowError):
    """An external program is missing or has failed."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """Point to the nearest valid name, or list them all if none is near."""
    names = sorted(valid)
    nearest = get_close_matches(name, names, 1, 0.5) or get_close_matches(name.lower(), names, 1, 0.5)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Valid names: {', '.join(names)}."
