"""Who spoke each recording, when, and what: from its folders, its name, and recordings.tsv."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path

from emaflow.formats import suffixes
from emaflow.formats.reading import FileError, read_text

ID_HEADS = ("id", "ids", "recording", "utterance", "utt", "file", "filename", "name")
_OWN_FIELDS = ("speaker", "session", "sentence")
_HEADER = "Its first line must name the columns, such as: id, speaker, session, with a tab between them."


@dataclass(frozen=True)
class Identity:
    """What is known of a recording before its files are opened.

    Attributes:
        name: Its files' stem, after the folders that tell recordings apart, such as "F1/day2/001".
        folder: The speaker's or session's folder that it lies in; "" for the root.
        values: Its value in each group that it has one in, "speaker", "session" and "sentence" included.
    """

    name: str
    folder: str = ""
    values: dict[str, str] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def speaker(self) -> str:
        return self.values.get("speaker", "")

    @property
    def session(self) -> str:
        return self.values.get("session", "")

    @property
    def placement(self) -> str:
        return "/".join(filter(None, (self.speaker, self.session)))

    @property
    def sentence(self) -> str:
        return self.values.get("sentence", "")

    @property
    def other_groups(self) -> dict[str, str]:
        return {group: value for group, value in self.values.items() if group not in _OWN_FIELDS}

    @property
    def aliases(self) -> list[str]:
        """What people may call it, the most exact first."""
        parts = self.name.split("/")
        owned = [f"{owner}/{self.stem}" for owner in (self.placement, self.speaker) if owner]
        return list(
            dict.fromkeys([self.name, *owned, *("/".join(parts[start:]) for start in range(len(parts)))])
        )

    def lies_in(self, folder: str) -> bool:
        return not folder or f"{self.folder}/".startswith(f"{folder}/")


class Selector:
    """Finds the recordings that a user means by an id, a file's name or path, or a glob pattern."""

    def __init__(self, identities: Mapping[str, Identity]) -> None:
        self._identities = identities
        self._ids: dict[str, list[str]] = defaultdict(list)
        for name, identity in identities.items():
            for alias in identity.aliases:
                self._ids[alias].append(name)
        # A spreadsheet saves 007 as 7.
        self._numbers = {alias.lstrip("0"): alias for alias in self._ids if alias.isdigit()}
        self._folders = {part for alias in self._ids for part in alias.split("/")[:-1]}

    def select(self, entry: str, folder: str = "") -> list[str]:
        entry = entry.strip().strip("\"'").strip()
        found = self._ids.get(entry) or self._find(entry.replace("\\", "/"))
        return [name for name in found if self._identities[name].lies_in(folder)]

    def _find(self, entry: str) -> list[str]:
        *folders, last = entry.split("/")
        if Path(last).suffix.lower() in suffixes.AUDIO + suffixes.EMA + suffixes.LABELS:
            last = last.rpartition(".")[0]
        elif folders and self._folders and not entry.startswith(("./", "/")):
            return self._matching(entry)  # a misspelt speaker must not stand for all of them
        wanted = "/".join([*(part for part in folders if part in self._folders), last])
        return self._matching(wanted) or self._ids.get(self._numbers.get(wanted, ""), [])

    def _matching(self, pattern: str) -> list[str]:
        if pattern in self._ids or not re.search(r"[*?[]", pattern):
            return self._ids.get(pattern, [])
        return sorted(
            {name for alias, ids in self._ids.items() if fnmatchcase(alias, pattern) for name in ids}
        )


def identify(
    names: Mapping[str, Identity], id_pattern: str | None, tables: Mapping[str, Path]
) -> tuple[dict[str, Identity], dict[str, Path]]:
    """Add each recording's groups. A table's value beats the pattern's, and that the folder's.

    Returns them, and the table of each row that names no recording.
    """
    stated = {name: _by_pattern(identity, id_pattern) for name, identity in names.items()}
    unmatched = {}
    for folder, path in tables.items():
        selector = Selector(_with_folders(names, stated))
        given: dict[tuple[str, str], str] = {}
        for number, entry, values in _read_table(path):
            if not (ids := selector.select(entry, folder)):
                unmatched[entry] = path
            for name, (group, value) in ((name, item) for name in ids for item in values.items()):
                if given.setdefault((name, group), value) != value:
                    cause = f"line {number} gives {name} a second, different {group}"
                    remedy = "Keep one. Where speakers share names, write the id as SPEAKER/NAME."
                    raise FileError(path, cause, remedy)
                stated[name][group] = value
    return _with_folders(names, stated), unmatched


def delay_of(ema_delay_s: float | Mapping[str, float], path: Path) -> float:
    """By how much one EMA file lags its audio, as far as its path tells."""
    if not isinstance(ema_delay_s, Mapping):
        return ema_delay_s
    folders = path.absolute().parent.parts[-3:]
    names = ["/".join([*chosen, path.stem]) for count in range(3) for chosen in combinations(folders, count)]
    selector = Selector({name: Identity(name) for name in names})
    return [0.0, *(delay_s for entry, delay_s in ema_delay_s.items() if selector.select(entry))][-1]


def group_values(identities: Iterable[Identity]) -> dict[str, tuple[str, ...]]:
    """The values that each group takes, in order."""
    found = defaultdict(set)
    for identity in identities:
        for group, value in identity.values.items():
            found[group].add(value)
    return {group: tuple(sorted(values)) for group, values in found.items()}


def pattern_groups(text: str, id_pattern: str | None) -> dict[str, str]:
    match = re.search(id_pattern, text) if id_pattern else None
    return {group: value for group, value in match.groupdict().items() if value} if match else {}


def _by_pattern(identity: Identity, id_pattern: str | None) -> dict[str, str]:
    return pattern_groups(identity.stem, id_pattern) or pattern_groups(identity.name, id_pattern)


def _with_folders(names: Mapping[str, Identity], stated: Mapping[str, dict[str, str]]) -> dict[str, Identity]:
    """A folder is a speaker, and one inside it a session. Several folders of one speaker are sessions too."""
    tops = {name: identity.folder.partition("/")[0] for name, identity in names.items()}
    speakers = {name: stated[name].get("speaker", top) for name, top in tops.items()}
    spread = defaultdict(set)
    for name, top in tops.items():
        spread[speakers[name]].add(top)
    identities = {}
    for name, identity in names.items():
        session = identity.folder if len(spread[speakers[name]]) > 1 else identity.folder.partition("/")[2]
        values = {"speaker": speakers[name], "session": session} | stated[name]
        identities[name] = Identity(identity.name, identity.folder, {g: v for g, v in values.items() if v})
    return identities


def _read_table(path: Path) -> list[tuple[int, str, dict[str, str]]]:
    """The line, the id and the filled cells of each row."""
    lines = read_text(path).splitlines(keepends=True)
    starts = (n for n, line in enumerate(lines) if _id_column(re.split(r"[\s,;|]+", line)) is not None)
    first = next(starts, None)
    if first is None:
        raise FileError(path, "has no column named id", _HEADER)
    delimiter = next((mark for mark in "\t;|," if mark in lines[first].strip()), " ")
    reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
    try:
        heads, *rows = [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise FileError(path, f"cannot be read as a table ({error})") from error
    groups = [head.lower() for head in heads]
    id_column = _id_column(heads)
    if id_column is None or len(set(filter(None, groups))) < len(list(filter(None, groups))):
        raise FileError(path, "does not name each of its columns once", _HEADER)
    table = []
    for number, row in enumerate(rows, first + 2):
        if not any(row) or row == heads or row[0].startswith("#"):
            continue
        if any(row[len(heads) :]) or not any(row[id_column : id_column + 1]):
            cause = f"line {number} does not have an id and the columns of line {first + 1}"
            raise FileError(path, cause, "Part the cells of every line in the same way.")
        cells = {group: cell for group, cell in zip(groups, row, strict=False) if group and cell}
        table.append((number, cells.pop(groups[id_column]), cells))
    _check_spellings(path, table)
    return table


def _check_spellings(path: Path, table: list[tuple[int, str, dict[str, str]]]) -> None:
    """A slip of the shift key must not make a second speaker. In a short symbol, such as a vowel, it may."""
    spellings: dict[tuple[str, str], str] = {}
    for number, _, cells in table:
        for group, value in cells.items():
            plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
            usual = spellings.setdefault((group, plain), value)
            if usual != value and (group in ("speaker", "session") or len(plain) > 2):
                cause = f"line {number} has the {group} {value!r}, and an earlier line {usual!r}"
                raise FileError(path, cause, "Spell them alike, or if they differ, give them other names.")


def _id_column(heads: list[str]) -> int | None:
    plain = [head.strip('"').lower() for head in heads]
    return next((plain.index(head) for head in ID_HEADS if head in plain), None)
