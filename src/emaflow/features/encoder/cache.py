"""What emaflow keeps about encoders in the user's cache folder. All of it can be made again."""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from emaflow.core.errors import EmaflowError
from emaflow.core.files import atomic


def cache_path(name: str) -> Path:
    return user_cache_path("emaflow") / name


def keep(name: str, content: bytes) -> None:
    """Write it whole, if the folder can be written at all."""
    with suppress(EmaflowError), atomic(cache_path(name)) as partial:
        partial.write_bytes(content)
