"""The settings that name files. Jobs run in the results folder, so they need them as absolute paths."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

from emaflow.core.resources import DEMO_CORPUS
from emaflow.formats.documents import Document

_PATHS = {
    "corpus": ("root",),
    "hts": ("bin_dir",),
    "text": ("lexicon",),
    "condition": ("adapt_from", "predictions"),
}
# These may be names instead, such as mngu0 or openai/whisper-small.
_NAMES_OR_PATHS: dict[str, tuple[str, Callable[[Path], bool]]] = {
    "corpus": ("preset", Path.is_file),
    "text": ("phone_set", Path.is_file),
    "condition": ("encoder", Path.is_dir),
}


def with_absolute_paths(document: Document) -> Document:
    def absolute(path: str) -> str:
        return str(Path(path).expanduser().absolute())

    document = _with_paths(document, absolute)
    document["corpus"]["root"] = document["corpus"]["root"] or str(DEMO_CORPUS)
    return document | {"out": absolute(document["out"])}


def with_bare_names(document: Document) -> Document:
    """For a report, which gets passed around: files and folders by name alone."""
    document = _with_paths(document, lambda path: Path(path).name)
    del document["out"]
    return document


def _with_paths(document: Document, change: Callable[[str], str]) -> Document:
    document = deepcopy(document)
    sections = [(name, document[name]) for name in ("corpus", "hts", "text")]
    for name, section in [*sections, *(("condition", entry) for entry in document["conditions"].values())]:
        keys = list(_PATHS[name])
        if name in _NAMES_OR_PATHS:
            key, exists = _NAMES_OR_PATHS[name]
            keys += [key] * exists(Path(section.get(key) or "?").expanduser())
        section.update({key: change(section[key]) for key in keys if section.get(key)})
    return document
