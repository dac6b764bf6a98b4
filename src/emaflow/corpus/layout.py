"""Working out, from a folder's files, the settings that find them."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from emaflow.core.channels import sensors_of
from emaflow.corpus import units
from emaflow.corpus.consistency.session import spread
from emaflow.corpus.discovery import files_under, list_files
from emaflow.corpus.settings import CorpusSettings, corpus_settings, preset_names
from emaflow.corpus.tracks import read_track
from emaflow.features.speech import why_not_speech
from emaflow.formats import praat, suffixes, textgrid
from emaflow.formats.audio import read_audio
from emaflow.formats.ema import read_ema
from emaflow.formats.reading import FileError, read_head
from emaflow.text import labels

TRIED_FILES = 6


@dataclass(frozen=True)
class Place:
    """A pattern that may find the files of one role.

    Attributes:
        evidence: What sets these files apart, for someone who must choose.
        doubt: Lower for the likelier of two places.
    """

    pattern: str
    evidence: str = ""
    doubt: float = 0.0


def find_preset(root: Path) -> dict[str, Any]:
    """The preset that reads this EMA as positions in a mouth, then keys for what the folder lacks of it."""
    for name in preset_names():
        settings = corpus_settings({"root": root, "preset": name})
        listing = list_files(settings)
        if listing.audio and (sensors := _measured_sensors(listing.ema.values(), settings)):
            keys: dict[str, Any] = {"preset": name}
            if len(sensors) < len(settings.sensors):
                keys["sensors"] = sensors
            found = {
                "labels": listing.labels.keys() & listing.audio.keys() or listing.label_tables,
                "prompts": listing.prompts,
                "test_list": listing.test_lists,
                "palate": listing.palates,
            }
            return keys | {
                key: "none" for key, files in found.items() if getattr(settings, key) and not files
            }
    return {}


def find_places(root: Path) -> dict[str, list[Place]]:
    """Where the audio, the EMA and the labels may be, the likeliest first."""
    usual = list_files(CorpusSettings(root))
    by_suffix = defaultdict(list)
    for path in sorted(files_under(root)):
        by_suffix[path.suffix.lower()].append(path)

    def files(known: Iterable[str], read: Callable[[Path], object], stems: set[str]) -> list[list[Path]]:
        """The files of each folder and suffix that can be read and, if `stems` are known, have them."""
        folders = defaultdict(list)
        for path in (path for suffix in known for path in by_suffix[suffix] if path not in taken):
            if not stems or path.stem in stems or path.suffix.lower() == ".mlf":
                folders[path.parent, path.suffix.lower()].append(path)
        return [paths for paths in folders.values() if any(_can(read, path) for path in paths[:3])]

    taken: set[Path] = set()
    audio = files(suffixes.AUDIO, read_audio, set())
    ema = _of_first_suffix(files(suffixes.EMA, read_ema, _stems(audio)))
    # Sound that has no EMA, such as a calibration, is no rival.
    audio = [paths for paths in audio if _stems([paths]) & _stems(ema)] or audio
    taken = {path for paths in ema for path in paths if path.suffix.lower() != ".mat"}
    phones = _of_first_suffix(files(suffixes.LABELS, _read_labels, _stems(audio)))
    owners = _owners(root, audio, ema)
    found = {}
    for role, is_usual, folders in (
        ("audio", usual.audio, audio),
        ("ema", usual.ema, ema),
        ("labels", usual.labels or usual.label_tables, phones),
    ):
        patterns = _patterns(root, folders, owners)
        if is_usual:
            found[role] = [Place(role)]
        elif len(patterns) > 1:
            describe = _audio_place if role == "audio" else _counted_place
            found[role] = sorted(
                (describe(*item) for item in patterns.items()), key=lambda place: place.doubt
            )
        else:
            found[role] = [Place(pattern) for pattern in patterns]
    return found


def tiers_of(path: Path) -> list[str]:
    """The names of the interval tiers, if the file is a TextGrid."""
    with suppress(FileError):
        if praat.is_praat(read_head(path)):
            return [name for name, _ in textgrid.read_tiers(path)]
    return []


def _measured_sensors(recordings: Iterable[list[Path]], settings: CorpusSettings) -> list[str]:
    """Those of the settings' sensors that move in any of a few files, if these look like a mouth."""
    found = set()
    for paths in spread(list(recordings), TRIED_FILES):
        with suppress(FileError):
            track = read_track(paths[0], settings, lacking_ok=True).track
            if units.is_plausible(*units.size_of(track)):
                moves = (np.abs(np.diff(track.positions, axis=0)) > 0).any(axis=0)
                found.update(sensors_of(np.array(track.channels)[moves].tolist()))
    return [sensor for sensor in settings.sensors if sensor in found] * (
        2 * len(found) > len(settings.sensors)
    )


def _read_labels(path: Path) -> None:
    if path.suffix.lower() != ".mlf" and not tiers_of(path) and labels.words_in(path) is None:
        labels.read_transcript(path)


def _can(read: Callable[[Path], object], path: Path) -> bool:
    try:
        read(path)
    except FileError:
        return False
    return True


def _stems(folders: list[list[Path]]) -> set[str]:
    return {path.stem for paths in folders for path in paths}


def _of_first_suffix(folders: list[list[Path]]) -> list[list[Path]]:
    return [paths for paths in folders if paths[0].suffix.lower() == folders[0][0].suffix.lower()]


def _owners(root: Path, audio: list[list[Path]], ema: list[list[Path]]) -> set[str]:
    """The names of folders that part both the audio and the EMA, as speakers' folders do."""
    owners = []
    for folders in (audio, ema):
        parts = [set(paths[0].parent.relative_to(root).parts) for paths in folders] or [set()]
        owners.append(set.union(*parts) - set.intersection(*parts))
    return set.intersection(*owners)


def _patterns(root: Path, folders: list[list[Path]], owners: set[str]) -> dict[str, list[Path]]:
    """The files of each pattern. There are several only if they are rivals for the same recordings."""
    patterns: dict[str, list[Path]] = defaultdict(list)
    for paths in folders:
        parts = [
            "*" if part in owners else glob.escape(part) for part in paths[0].parent.relative_to(root).parts
        ]
        pattern = "/".join([*parts, f"*{paths[0].suffix}"])
        # A place is also sought in each speaker's and session's folder.
        patterns[pattern.removeprefix("*/").removeprefix("*/")] += paths
    everything = [path for paths in patterns.values() for path in paths]
    is_one_suffix = len({path.suffix.lower() for path in everything}) == 1
    if len(patterns) > 1 and is_one_suffix and len(_stems([everything])) == len(everything):
        return {f"**/*{everything[0].suffix}": everything}
    return patterns


def _counted_place(pattern: str, paths: list[Path]) -> Place:
    return Place(pattern, f"{len(paths)} files", -len(paths))


def _audio_place(pattern: str, paths: list[Path]) -> Place:
    forms, causes = {}, []
    for path in spread(paths, TRIED_FILES):
        with suppress(FileError):
            audio = read_audio(path)
            forms[
                f"{audio.channel_count} channel{'s' * (audio.channel_count > 1)} at {audio.rate_hz:g} Hz"
            ] = audio
            causes.append(why_not_speech(audio.speech(audio.speech_channel())))
    evidence = f"{len(paths)} files, {' or '.join(forms)}"
    if not_speech := sum(cause is not None for cause in causes):
        evidence += f"; {not_speech} of {len(causes)} tried are not speech"
    channels = max((audio.channel_count for audio in forms.values()), default=0)
    return Place(pattern, evidence, 100 * not_speech - len(paths) / 10 + channels)
