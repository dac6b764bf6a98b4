"""The utterances that the options of `emaflow predict` name, with each text beside its recording."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from unicodedata import normalize

from emaflow.core.errors import InputError
from emaflow.formats import suffixes
from emaflow.formats.audio import list_audio
from emaflow.formats.folders import MOST_NAMED, list_folder, warn_of_unread
from emaflow.formats.prompts import read_prompts

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Utterance:
    """One member of a batch. `fault` says why it cannot be predicted, if that is known already."""

    name: str
    audio: Path | None = None
    text: str | None = None
    labels: Path | None = None
    fault: str | None = None


def list_utterances(audio: Path | None, prompts: Path | None, labels: Path | None) -> list[Utterance]:
    """From a file of prompts or a folder of labels, from one recording or a folder of them, or from both."""
    recordings = _recordings(audio) if audio else {}
    if prompts:
        source, words = (
            prompts,
            {name: Utterance(name, text=text) for name, text in _prompts(prompts).items()},
        )
    elif labels:
        source, words = labels, {name: Utterance(name, labels=path) for name, path in _labels(labels).items()}
    else:
        return [Utterance(path.stem, path) for path in recordings.values()]
    if audio is None:
        return list(words.values())
    if not recordings.keys() & words.keys():
        raise InputError(
            f"{source}: has nothing for any recording of {audio}. It has ids such as {next(iter(words))!r}, "
            f"and they have names such as {next(iter(recordings))!r}. Make them the same."
        )
    if audio.is_dir() and (spare := [name for name in words if name not in recordings]):
        rest = f" and {len(spare) - MOST_NAMED} more" if spare[MOST_NAMED:] else ""
        logger.warning("%s: has no recording for %s%s.", audio, ", ".join(spare[:MOST_NAMED]), rest)
    return [
        Utterance(path.stem, path, words[name].text, words[name].labels)
        if name in words
        else Utterance(path.stem, path, fault=f"{path}: {source} has nothing for it. Add {name!r} there.")
        for name, path in recordings.items()
    ]


def _key(name: str) -> str:
    """macOS stores an accent apart from its letter in file names, but not in text."""
    return normalize("NFC", name)


def _recordings(source: Path) -> dict[str, Path]:
    paths = list_audio(source) if source.is_dir() else [source]
    if not paths:
        raise InputError(f"{source}: holds no recording. Give a folder of sound files, such as WAV or MP3.")
    if twins := [stem for stem, count in Counter(_key(path.stem) for path in paths).items() if count > 1]:
        raise InputError(f"{source}: several recordings are named {', '.join(twins)}. Rename or move them.")
    return {_key(path.stem): path for path in paths}


def _prompts(path: Path) -> Mapping[str, str]:
    prompts = {_key(name): text for name, text in read_prompts(path).items()}
    if not prompts:
        raise InputError(f"{path}: holds no prompts. Give an id and a text on each line.")
    for name in prompts:
        if PurePath(name).is_absolute() or ".." in PurePath(name).parts or not name.isprintable():
            raise InputError(f"{path}: the id {name!r} cannot name a file in the output folder. Change it.")
    return prompts


def _labels(folder: Path) -> dict[str, Path]:
    """Of two files with one name, the kind that comes first in `suffixes.LABELS`."""
    paths, found = list_folder(folder), dict[str, Path]()
    for suffix in suffixes.LABELS:
        for path in paths:
            if path.suffix.lower() == suffix and not path.is_dir():
                found.setdefault(_key(path.stem), path)
    warn_of_unread(folder, paths, found.values(), "labels")
    if not found:
        raise InputError(f"{folder}: holds no labels. Give a folder of .lab or .TextGrid files.")
    return dict(sorted(found.items()))
