"""Which files of a results folder emaflow wrote, and from what. It replaces or removes no others."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from emaflow.core.digests import file_digest
from emaflow.core.files import write_text

OUTDATED = "outdated"


@dataclass(frozen=True)
class Entry:
    """Files that one job publishes together.

    Attributes:
        key: Changes with all that they are made from.
        corpus: The corpus's fingerprint.
        held_out: Whether they belong to an evaluation, which a final model must not displace.
        files: The digest of each, by its path in the folder.
    """

    name: str
    key: str
    corpus: str
    held_out: bool
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Ledger:
    """What this run displaces goes to a folder of its own under `OUTDATED`, and is never deleted."""

    out: Path
    started: str = field(default_factory=lambda: time.strftime("%Y-%m-%d_%H.%M.%S"))

    @property
    def outdated(self) -> Path:
        return self.out / OUTDATED / self.started

    def entries(self) -> dict[str, Entry]:
        found = (self.entry(path.stem) for path in sorted((self.out / "ledger").glob("*.json")))
        return {entry.name: entry for entry in found if entry}

    def entry(self, name: str) -> Entry | None:
        with suppress(OSError, TypeError, ValueError):
            return Entry(**json.loads(self._path(name).read_bytes()))
        return None

    def is_whole(self, entry: Entry) -> bool:
        return all((self.out / file).exists() for file in entry.files)

    def is_ours(self, file: str, entry: Entry | None) -> bool:
        """A file that the user has edited is theirs."""
        return entry is not None and file in entry.files and file_digest(self.out / file) == entry.files[file]

    @contextmanager
    def publishing(self, entry: Entry) -> Iterator[Path]:
        """Yield an empty folder. What is written there becomes the entry's files in the results folder."""
        earlier = self.entry(entry.name)
        with TemporaryDirectory(prefix="draft-", dir=self.out / "work") as folder:
            yield Path(folder)
            drafts = sorted(filter(Path.is_file, Path(folder).rglob("*")))
            files = {draft.relative_to(folder).as_posix(): file_digest(draft) for draft in drafts}
            for draft, (file, digest) in zip(drafts, files.items(), strict=True):
                target = self.out / file
                if target.exists() and file_digest(target) != digest and not self.is_ours(file, earlier):
                    self.set_aside([file])
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.replace(target)
        self.set_aside(
            file
            for file in (earlier.files if earlier else ())
            if file not in files and self.is_ours(file, earlier)
        )
        write_text(self._path(entry.name), json.dumps(asdict(entry) | {"files": files}, indent=1))

    def withdraw(self, entry: Entry) -> None:
        self.set_aside(file for file in entry.files if self.is_ours(file, entry))
        self._path(entry.name).unlink()

    def set_aside(self, files: Iterable[str]) -> None:
        for file in files:
            source, target = self.out / file, self.outdated / file
            while target.exists():
                target = target.with_name(f"earlier-{target.name}")
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            with suppress(OSError):  # unless it holds more
                source.parent.rmdir()

    def _path(self, name: str) -> Path:
        return self.out / "ledger" / f"{name}.json"
