"""Finding a corpus's files. This runs whenever the workflow is parsed, so it imports and opens little."""

import glob
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from emaflow.core.errors import ConfigError, InputError
from emaflow.corpus.groups import Identity, Selector, group_values, identify
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats import suffixes

PEEKED_FILES = 9
FOLDER_DEPTH = 2  # speakers, then sessions
_CLUTTER = ("README", "THUMBS", "DESKTOP")
_TWO_WORDS = re.compile(rb"(?m)^[^\d\n#=]+ [^\d\n=]+$")
_FULL_CONTEXT = re.compile(rb"/A:\w+_\w+_\w+/B:.*/J:|^EST_File utterance")

Files = dict[str, list[Path]]


@dataclass(frozen=True)
class Listing:
    """The files of a corpus, without those of the recordings that the settings leave out.

    Attributes:
        audio, ema, labels: The files of each id, the preferred first.
        label_tables: By folder, the files that hold many recordings' labels. The root's folder is "".
        prompts, test_lists, tables: By folder too; each speaks for the recordings under its folder.
        identities: Of every id, the excluded too.
        unmatched: The rows of the tables that name no recording.
        passed_over: Files among the recordings' that are of no known kind, and have no namesake that is.
    """

    root: Path
    audio: Files
    ema: Files
    labels: Files
    label_tables: Files
    prompts: dict[str, Path]
    test_lists: dict[str, Path]
    tables: dict[str, Path]
    palates: Files
    readme: Path | None
    identities: dict[str, Identity]
    excluded: frozenset[str]
    unmatched: dict[str, Path]
    passed_over: list[Path]

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """The values that each group takes."""
        return group_values(self.identities[name] for name in self.audio)

    @property
    def speakers(self) -> tuple[str, ...]:
        return self.groups.get("speaker", ())

    def paths(self) -> list[Path]:
        several = (self.audio, self.ema, self.labels, self.label_tables, self.palates)
        found = [path for files in several for paths in files.values() for path in paths]
        found += [path for files in (self.prompts, self.test_lists, self.tables) for path in files.values()]
        return list(dict.fromkeys([*found, *filter(None, [self.readme])]))


def list_files(settings: CorpusSettings) -> Listing:
    root = settings.root
    if root is None:
        raise ConfigError("No corpus is named. Set corpus.root to its folder.")
    if not root.is_dir():
        state = "is not a folder" if root.exists() else "does not exist"
        raise InputError(f"{root}: the corpus {state}. Check its path (corpus.root in a config).")
    folders = _folders(root, settings)
    prompts, test_lists, tables, readmes = (
        {folder: paths[0] for folder, paths in _files_at(root, folders, place).items()}
        for place in (
            settings.prompts or "prompts.tsv",
            settings.test_list or "test.txt",
            settings.recordings or "recordings.tsv",
            "README*",
        )
    )
    palates = _files_at(root, folders, settings.palate or "palate.tsv")
    taken = {path for files in (prompts, test_lists, tables, readmes) for path in files.values()}
    taken.update(*palates.values())
    audio, other_audio = _role(root, folders, settings.audio, suffixes.AUDIO, taken)
    ema, other_ema = _role(root, folders, settings.ema, suffixes.EMA, taken)
    names = _Names(root, audio, ema)
    ema_files = names.by_id(ema)
    taken.update(paths[0] for paths in ema_files.values() if paths[0].suffix.lower() != ".mat")
    labels, other_labels = _role(root, folders, settings.labels or "labels", suffixes.LABELS, taken)
    label_tables = _take_tables(root, labels, settings, {path.stem for path in audio})
    passed_over = (other_audio | other_ema | other_labels).difference(taken, audio, ema, labels)
    roles = (names.by_id(audio), ema_files, names.by_id(labels))
    identities, unmatched = identify(dict(sorted(names.identities.items())), settings.id_pattern, tables)
    selector = Selector(identities)
    excluded = frozenset(name for entry in settings.left_out for name in selector.select(entry))
    audio_files, ema_files, label_files = (
        {name: paths for name, paths in files.items() if name not in excluded} for files in roles
    )
    return Listing(
        root=root,
        audio=audio_files,
        ema=ema_files,
        labels=label_files,
        label_tables=label_tables,
        prompts=prompts,
        test_lists=test_lists,
        tables=tables,
        palates=palates,
        readme=next(iter(readmes.values()), None),
        identities=identities,
        excluded=excluded,
        unmatched=unmatched,
        passed_over=sorted(passed_over),
    )


def label_kind(
    settings: CorpusSettings, listing: Listing | None = None
) -> Literal["none", "prompts", "plain", "full"]:
    """What the corpus offers as phones, by a few of its label files. "full" is English full contexts."""
    listing = listing or list_files(settings)
    paths = [paths[0] for paths in (*listing.labels.values(), *listing.label_tables.values())]
    if not paths:
        return "prompts" if listing.prompts else "none"
    kinds = []
    for path in paths[:: max(1, len(paths) // PEEKED_FILES)]:
        with suppress(OSError), path.open("rb") as file:
            if head := file.read(8192).replace(b"\0", b""):
                kinds.append("full" if _FULL_CONTEXT.search(head) else "plain")
                if _TWO_WORDS.search(head) and _holds_words(path):
                    kinds[-1] = "prompts"
    if 2 * kinds.count("prompts") > len(kinds):
        return "prompts"
    return "full" if 2 * kinds.count("full") > len(kinds) else "plain"


def _holds_words(path: Path) -> bool:
    from emaflow.text.labels import words_in  # slow to import, and seldom needed

    return words_in(path) is not None


def files_under(folder: Path) -> list[Path]:
    """Every file in a folder and its subfolders, but for hidden ones and editors' backups."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(_is_shown, folders)
        here = Path(parent)
        found += [here / name for name in names if _is_shown(name)]
    return found


class _Names:
    """Gives files their ids: their stems, or where these repeat, the folders that tell them apart as well.

    Such a folder is one that the audio and the EMA both have, as F1 in wav/F1/001.wav and F1/pos/001.pos.
    """

    def __init__(self, root: Path, audio: dict[Path, str], ema: dict[Path, str]) -> None:
        self._root = root
        self.identities: dict[str, Identity] = {}
        of_audio, of_ema = ([set(self._parts(f)) for f in {p.parent for p in role}] for role in (audio, ema))
        self._telling = set().union(*of_audio) & set().union(*of_ema)
        self._telling -= self._telling.intersection(*of_audio)
        self._telling.update(*(folder.split("/") for folder in {*audio.values(), *ema.values()}))
        stems = Counter(name.rpartition("/")[2] for name in set(map(self._name, audio)))
        self._stems_repeat = max(stems.values(), default=0) > 1

    def by_id(self, found: dict[Path, str]) -> Files:
        """A file outside those folders serves the recordings of its stem that have none of their own."""
        namesakes: dict[str, list[str]] = {}
        for name, identity in self.identities.items():
            namesakes.setdefault(identity.stem, []).append(name)
        files: Files = {}
        shared: Files = {}
        for path, folder in found.items():
            identity = Identity(self._name(path), folder)
            name = identity.name if self._stems_repeat else identity.stem
            if name in namesakes and name not in self.identities:
                for namesake in namesakes[name]:
                    shared.setdefault(namesake, []).append(path)
            else:
                files.setdefault(name, []).append(path)
                self.identities.setdefault(name, identity)
        return dict(sorted((shared | files).items()))

    def _name(self, path: Path) -> str:
        folders = [part for part in self._parts(path.parent) if part in self._telling]
        return unicodedata.normalize("NFC", "/".join([*folders, path.stem]))

    def _parts(self, folder: Path) -> tuple[str, ...]:
        parts, root = folder.parts, self._root.parts
        return parts[len(root) :] if parts[: len(root)] == root else parts


def _folders(root: Path, settings: CorpusSettings) -> list[str]:
    """The root; and unless that has the audio, the folders of speakers and sessions that are laid out so."""
    if _matches(root, settings.audio):
        return [""]
    found: dict[Path, bool] = {}
    level = [root]
    for _ in range(FOLDER_DEPTH):
        inner = [folder for parent in level for folder in sorted(parent.glob("*/")) if _is_shown(folder.name)]
        for folder in inner:
            if any(has := [bool(_matches(folder, place)) for place in (settings.audio, settings.ema)]):
                found[folder] = all(has)
        level = [folder for folder in inner if folder not in found]
    kept = {*found, *(folder.parent for folder in found)} - {root} if any(found.values()) else ()
    return ["", *sorted(folder.relative_to(root).as_posix() for folder in kept)]


def _role(
    root: Path, folders: list[str], place: str, known: tuple[str, ...], taken: Collection[Path]
) -> tuple[dict[Path, str], set[Path]]:
    """The folder of each file that a setting names, the preferred suffixes first; and the files passed over.

    Of a folder, only the files with a known suffix are taken, if it has any.
    """
    found: dict[Path, str] = {}
    passed_over: set[Path] = set()
    for folder in reversed(folders):
        for match in _matches(root / folder, place):
            inside = files_under(match) if match.is_dir() else [match]
            inside = [path for path in inside if path.stem.upper() not in _CLUTTER]
            kept = [path for path in inside if path.suffix.lower() in known] or inside
            found |= dict.fromkeys(kept, folder)
            stems = {path.stem for path in kept}
            passed_over.update(path for path in inside if path.stem not in stems)
    ranks = {suffix: rank for rank, suffix in enumerate(known)}
    paths = sorted(found, key=lambda path: (ranks.get(path.suffix.lower(), len(known)), str(path)))
    return {path: found[path] for path in paths if path not in taken}, passed_over


def _take_tables(root: Path, labels: dict[Path, str], settings: CorpusSettings, stems: set[str]) -> Files:
    """Move out of `labels` the master label files, and a file that the setting itself names."""
    tables: Files = {}
    for path, folder in list(labels.items()):
        is_named = path.stem not in stems and path == root / folder / Path(settings.labels or "").expanduser()
        if is_named or path.suffix.lower() == ".mlf":
            tables.setdefault(labels.pop(path), []).append(path)
    return tables


def _files_at(root: Path, folders: Iterable[str], place: str) -> Files:
    found: dict[Path, str] = {}
    for folder in folders:
        for path in _matches(root / folder, place):
            if not path.is_dir():
                found.setdefault(path, folder)
    return {folder: [path for path in found if found[path] == folder] for folder in found.values()}


def _matches(root: Path, place: str) -> list[Path]:
    """Patterns ignore case, as the disks that corpora come from often do."""
    if place == "none":
        return []
    if os.path.exists(literal := root / Path(place).expanduser()):  # noqa: PTH110 (Path's fails if unreadable)
        return [literal]
    pattern = re.sub(
        r"\[.*?\]|([a-zA-Z])", lambda m: f"[{m[1].lower()}{m[1].upper()}]" if m[1] else m[0], place
    )
    return [root / name for name in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "__MACOSX")) and not name.endswith("~")
