"""Working out, from a folder's files, the settings that find them."""

import glob
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from emaflow.corpus import units
from emaflow.corpus.discovery import files_under, list_files
from emaflow.corpus.settings import CorpusSettings, corpus_settings, preset_names
from emaflow.corpus.tracks import read_track
from emaflow.formats import suffixes, textgrid
from emaflow.formats.audio import read_audio
from emaflow.formats.ema import read_ema
from emaflow.formats.reading import FileError, read_text
from emaflow.text import labels

TRIED_FILES = 3


def find_preset(root: Path) -> str | None:
    """The preset that finds audio and EMA here, and reads that EMA as positions in a mouth."""
    for name in preset_names():
        settings = corpus_settings({"root": root, "preset": name})
        listing = list_files(settings)
        for paths in list(listing.ema.values())[: TRIED_FILES if listing.audio else 0]:
            with suppress(FileError):
                if units.is_plausible(*units.size_of(read_track(paths[0], settings).track)):
                    return name
    return None


def find_places(root: Path) -> dict[str, str]:
    """Where the audio, the EMA and the labels are, for those that are found."""
    usual = list_files(CorpusSettings(root))
    by_suffix = defaultdict(list)
    for path in files_under(root):
        by_suffix[path.suffix.lower()].append(path)
    roles: dict[str, tuple[object, tuple[str, ...], Callable[[Path], object]]] = {
        "audio": (usual.audio, suffixes.AUDIO, read_audio),
        "ema": (usual.ema, suffixes.EMA, read_ema),
        "labels": (usual.labels, suffixes.LABELS, _read_labels),
    }
    places: dict[str, str] = {}
    ids = set(usual.audio)
    for role, (is_usual, known, read) in roles.items():
        if is_usual:
            places[role] = role
            continue
        for suffix in known:
            paths = sorted(
                path for path in by_suffix[suffix] if not ids or path.stem in ids or suffix == ".mlf"
            )
            if not paths or (suffix != ".mat" and _place(root, paths) in places.values()):
                continue
            if any(_can(read, path) for path in paths[:TRIED_FILES]):
                places[role] = _place(root, paths)
                ids = ids or {path.stem for path in paths}
                break
    return places


def tiers_of(path: Path) -> list[str]:
    """The names of the interval tiers, if the file is a TextGrid."""
    with suppress(FileError):
        if textgrid.is_textgrid(text := read_text(path)):
            return [name for name, _ in textgrid.read_tiers(path, text)]
    return []


def _read_labels(path: Path) -> None:
    if path.suffix.lower() != ".mlf" and not tiers_of(path):
        labels.read_transcript(path)


def _can(read: Callable[[Path], object], path: Path) -> bool:
    try:
        read(path)
    except FileError:
        return False
    return True


def _place(root: Path, paths: list[Path]) -> str:
    """A pattern for the files, in one folder if that has them all."""
    folders = defaultdict(set)
    for path in paths:
        folders[path.parent].add(path.stem)
    largest = max(folders, key=lambda folder: len(folders[folder]))
    is_whole = len(folders[largest]) == len({path.stem for path in paths})
    folder = glob.escape(largest.relative_to(root).as_posix()) if is_whole else "**"
    return f"{folder}/*{paths[0].suffix}".removeprefix("./")
