"""Finding a corpus's files. This runs whenever the workflow is parsed, so it imports and opens little."""

import glob
import hashlib
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from emaflow.core.errors import ConfigError, InputError
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats import suffixes

PEEKED_FILES = 9
_FULL_CONTEXT = re.compile(rb"/A:\w+_\w+_\w+/B:.*/J:|^EST_File utterance")


@dataclass(frozen=True)
class Listing:
    """The files of a corpus. Each of the first three maps an id to its files, the preferred first."""

    root: Path
    audio: dict[str, list[Path]]
    ema: dict[str, list[Path]]
    labels: dict[str, list[Path]]
    prompts: Path | None
    test_list: Path | None
    palate: Path | None
    readme: Path | None

    def paths(self) -> list[Path]:
        groups = [paths for role in (self.audio, self.ema, self.labels) for paths in role.values()]
        single = filter(None, (self.prompts, self.test_list, self.palate, self.readme))
        return list(dict.fromkeys([*(path for paths in groups for path in paths), *single]))


@dataclass(frozen=True)
class Fingerprint:
    """A corpus at a glance. The digest changes when a file is added, removed, renamed or written."""

    digest: str
    size_bytes: int
    recordings: int


def list_files(settings: CorpusSettings) -> Listing:
    root = settings.root
    if root is None:
        raise ConfigError("No corpus is named. Set corpus.root to its folder.")
    if not root.is_dir():
        state = "is not a folder" if root.exists() else "does not exist"
        raise InputError(f"{root}: the corpus {state}. Check its path (corpus.root in a config).")
    prompts = _single(root, settings.prompts or "prompts.tsv")
    test_list = _single(root, settings.test_list or "test.txt")
    palate = _single(root, settings.palate or "palate.tsv")
    readme = _single(root, "README*")

    def by_id(place: str, known: tuple[str, ...], taken: Iterable[Path | None] = ()) -> dict[str, list[Path]]:
        return _by_id(_find(root, place, known), known, {prompts, test_list, palate, readme, *taken})

    audio = by_id(settings.audio, suffixes.AUDIO)
    ema = by_id(settings.ema, suffixes.EMA)
    tracks = [paths[0] for paths in ema.values() if paths[0].suffix.lower() != ".mat"]
    labels = {} if settings.labels == "none" else by_id(settings.labels or "labels", suffixes.LABELS, tracks)
    return Listing(root, audio, ema, labels, prompts, test_list, palate, readme)


def fingerprint(settings: CorpusSettings) -> Fingerprint:
    listing = list_files(settings)
    digest, size_bytes = hashlib.sha256(), 0
    for path in listing.paths():
        digest.update(os.fsencode(path))
        with suppress(OSError):  # the survey reports a broken link
            status = path.stat()
            size_bytes += status.st_size
            digest.update(f" {status.st_size} {status.st_mtime_ns}\n".encode())
    return Fingerprint(digest.hexdigest()[:16], size_bytes, len(listing.audio))


def label_kind(settings: CorpusSettings) -> Literal["none", "prompts", "plain", "full"]:
    """What the corpus offers as phones, by a few of its label files. "full" is English full contexts."""
    listing = list_files(settings)
    paths = [paths[0] for paths in listing.labels.values()]
    if not paths:
        return "prompts" if listing.prompts else "none"
    are_full = []
    for path in paths[:: max(1, len(paths) // PEEKED_FILES)]:
        with suppress(OSError), path.open("rb") as file:
            if head := file.read(8192).replace(b"\0", b""):
                are_full.append(bool(_FULL_CONTEXT.search(head)))
    return "full" if 2 * sum(are_full) > len(are_full) else "plain"


def is_excluded(name: str, settings: CorpusSettings) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in settings.exclude)


def files_under(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, but for hidden ones and editors' backups."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        here = Path(parent)
        found += [here / name for name in names if not name.startswith(".") and not name.endswith("~")]
    return found


def _find(root: Path, place: str, known: tuple[str, ...]) -> list[Path]:
    """The files that a setting names. Of a folder, only those with a known suffix, if it has any."""
    found = []
    for match in _matches(root, place):
        inside = files_under(match) if match.is_dir() else [match]
        inside = [path for path in inside if path.stem.upper() != "README"]
        found += [path for path in inside if path.suffix.lower() in known] or inside
    return found


def _matches(root: Path, place: str) -> list[Path]:
    """Patterns ignore case, as the disks that corpora come from often do."""
    if (literal := root / Path(place).expanduser()).exists():
        return [literal]
    pattern = re.sub(
        r"\[.*?\]|([a-zA-Z])", lambda m: f"[{m[1].lower()}{m[1].upper()}]" if m[1] else m[0], place
    )
    return [root / name for name in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207


def _single(root: Path, place: str) -> Path | None:
    return (
        None if place == "none" else next((path for path in _matches(root, place) if not path.is_dir()), None)
    )


def _by_id(paths: list[Path], known: tuple[str, ...], taken: set[Path | None]) -> dict[str, list[Path]]:
    ranks = {suffix: rank for rank, suffix in enumerate(known)}
    found: dict[str, list[Path]] = {}
    for path in sorted(paths, key=lambda path: (ranks.get(path.suffix.lower(), len(known)), str(path))):
        if path not in taken:
            found.setdefault(unicodedata.normalize("NFC", path.stem), []).append(path)
    return dict(sorted(found.items()))
