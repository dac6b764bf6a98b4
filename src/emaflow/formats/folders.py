"""A folder as a batch, of which no file is passed over in silence."""

import logging
from collections.abc import Iterable
from pathlib import Path

from emaflow.core.errors import InputError

MOST_NAMED = 20

log = logging.getLogger(__name__)


def list_folder(folder: Path) -> list[Path]:
    """What lies directly in a folder, by name, without hidden files."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed ({error.strerror}). Check its path.") from error


def warn_of_unread(folder: Path, paths: Iterable[Path], read: Iterable[Path], kind: str) -> None:
    """Name the files and subfolders that are left, first those that share no name with one that is read."""
    read = set(read)
    stems = {path.stem for path in read}
    left = sorted((path for path in paths if path not in read), key=lambda path: path.stem in stems)
    if left:
        names = ", ".join(path.name + "/" * path.is_dir() for path in left[:MOST_NAMED])
        rest = f" and {len(left) - MOST_NAMED} more" if len(left) > MOST_NAMED else ""
        log.warning("%s: not read as %s: %s%s.", folder, kind, names, rest)
