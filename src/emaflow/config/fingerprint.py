"""What decides which work reruns: the content of a run's files, and of the code that does each part."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from emaflow.core.digests import FileDigests, digest, file_digest
from emaflow.core.resources import CONFIG, HTK_TEMPLATES, PACKAGE
from emaflow.corpus.discovery import list_files
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats.documents import Document

_ANALYSIS = ("core", "formats", "features", "neural")
_TRAINING = (*_ANALYSIS, "text", "corpus", "alignment", "hmm", "system", "experiment")
_CODE = {
    "analysis": _ANALYSIS,
    "training": (*_TRAINING, "evaluate/results.py", HTK_TEMPLATES, CONFIG / "phonesets"),
    "scoring": ("evaluate",),
    "report": ("report",),
}


@dataclass(frozen=True)
class Fingerprint:
    """A corpus at a glance.

    Attributes:
        digest: Of its files, its resolved settings, the lexicon and the phone set, wherever they lie.
        recordings: For each, the digests of its audio and its EMA, by which a corrected corpus is known.
    """

    digest: str
    recordings: list[list[str]]
    size_bytes: int


def fingerprint(corpus: CorpusSettings, text: Document, files: FileDigests) -> Fingerprint:
    listing = list_files(corpus)
    paths = listing.paths()
    read = {key: files.of_file(Path(value)) for key, value in text.items() if os.path.isabs(str(value))}  # noqa: PTH117
    return Fingerprint(
        digest(
            files.of_files(paths, listing.root), replace(corpus, root=None), sorted((text | read).items())
        ),
        [
            [files.of_file(path) for path in (audio[0], *listing.ema.get(name, ())[:1])]
            for name, audio in listing.audio.items()
        ],
        sum(path.stat().st_size for path in paths if path.exists()),
    )


def is_same_corpus(first: Sequence[Sequence[str]], second: Sequence[Sequence[str]]) -> bool:
    """Whether at least half of the smaller one's recordings have their audio or their EMA in the other."""
    smaller, larger = sorted((first, second), key=len)
    known = {file for recording in larger for file in recording} - {""}
    return 2 * sum(not known.isdisjoint(recording) for recording in smaller) >= len(smaller)


@cache
def code_digest(part: str) -> str:
    """Of the code and data behind "analysis", "training", "scoring" or the "report"."""
    paths = (path for place in _CODE[part] for path in (PACKAGE / place, *(PACKAGE / place).rglob("[!.]*")))
    return digest([file_digest(path) for path in sorted(paths) if "__pycache__" not in path.parts])
