"""Fingerprints of content, by which work is named and reused."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from emaflow.core.files import write_text

_CLOCK_TICK_NS = 2_000_000_000  # of the coarsest file systems


def digest(*parts: object) -> str:
    """Of values whose `repr` shows all that they hold."""
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """Empty for a file that cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return ""


class FileDigests:
    """Digests of files, remembered in `memory` so that a large corpus is read only when it changes."""

    def __init__(self, memory: Path | None = None) -> None:
        self._memory = memory
        self._earlier: dict[str, str] = {}
        self._used: dict[str, str] = {}
        with suppress(OSError, ValueError):
            self._earlier = json.loads(memory.read_bytes()) if memory else {}

    def of_file(self, path: Path) -> str:
        try:
            status = path.stat()
        except OSError:
            return ""
        # Unlike the time of modification, that of the last change cannot be set back.
        state = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        found = self._used.get(state) or self._earlier.get(state) or file_digest(path)
        if time.time_ns() - status.st_ctime_ns > _CLOCK_TICK_NS:
            self._used[state] = found
        return found

    def of_files(self, paths: Iterable[Path], root: Path) -> str:
        """Of their content and their names, wherever `root` lies."""
        return digest([(str(path).removeprefix(str(root)), self.of_file(path)) for path in paths])

    def of_place(self, place: Path) -> str:
        """Of a file, or of all that a folder holds."""
        return self.of_files(sorted(filter(Path.is_file, (place, *place.rglob("[!.]*")))), place)

    def remember(self) -> None:
        if self._memory and self._used != self._earlier:
            write_text(self._memory, json.dumps(self._used))
