"""Guessing an `id_pattern` from the ids: which part is the sentence, and which the speaker."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emaflow.corpus.consistency.session import spread
from emaflow.formats.ema import read_ema
from emaflow.formats.reading import FileError

VALUES_TRIED, FILES_TRIED = 8, 4
_SEPARATOR = re.compile(r"([-_. /]+)")
_ENDINGS = (r"\d+", r"\D", r"\D{2}", r"\D{3}")


@dataclass(frozen=True)
class Naming:
    """A pattern, and the values that each of its groups takes."""

    pattern: str
    groups: dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class _Field:
    pattern: str
    values: list[str]  # one for each id

    @property
    def count(self) -> int:
        return len(set(self.values))


def guess_naming(ema: Mapping[str, Path], *, has_speakers: bool) -> Naming | None:
    """From each id's EMA file. None unless the ids have several parts that vary."""
    parts = {name: _SEPARATOR.split(name.rpartition("/")[2] if has_speakers else name) for name in ema}
    shapes = Counter(tuple(own[1::2]) for own in parts.values())
    ids = [name for name, own in parts.items() if 5 * shapes[tuple(own[1::2])] >= 4 * len(parts)]
    fields = [
        field for column in zip(*map(parts.__getitem__, ids), strict=True) for field in _fields([*column])
    ]
    varying = [field for field in fields if field.count > 1]
    if len(varying) < 2:
        return None
    *groups, finest = sorted(varying, key=lambda field: field.count)
    names = {finest: "sentence"} if 3 * finest.count <= 2 * len(ids) else {}
    apart = {field: _apartness(field, [ema[name] for name in ids]) for field in groups if not has_speakers}
    if apart and max(apart.values()) > 1:
        names[max(apart, key=apart.__getitem__)] = "speaker"
    others = [field for field in varying if field in groups and field not in names]
    names |= {field: f"group{number if number > 1 else ''}" for number, field in enumerate(others, 1)}
    pattern = "".join(
        f"(?P<{names[field]}>{field.pattern})" if field in names else field.pattern for field in fields
    )
    return Naming(
        f"^{pattern}$", {names[field]: sorted(set(field.values)) for field in fields if field in names}
    )


def _fields(values: list[str]) -> list[_Field]:
    """Cut where nearly every beginning occurs with every ending, as in SPEAKERemotion01."""
    distinct = set(values)
    if len(distinct) == 1:
        return [_Field(re.escape(values[0]), values)]
    for ending in _ENDINGS:
        matches = [match for value in values if (match := re.fullmatch(f"(.+?)({ending})", value))]
        heads, tails = [match[1] for match in matches], _Field(ending, [match[2] for match in matches])
        counts = len(set(heads)), tails.count
        is_grid = min(counts) > 1 and len(distinct) >= 0.8 * counts[0] * counts[1]
        # A few numbers after a letter, as in F01 and M02, name people.
        if len(matches) == len(values) and is_grid and (ending != r"\d+" or max(counts) > 4):
            return [*_fields(heads), tails]
    return [_Field(r"\d+" if all(map(str.isdecimal, distinct)) else ".+?", values)]


def _apartness(field: _Field, paths: list[Path]) -> float:
    """Above 1 if the sensors sit elsewhere for each value, by more than sentences and movement explain."""
    by_value = defaultdict(list)
    for value, path in zip(field.values, paths, strict=True):
        by_value[value].append(path)
    by_width = defaultdict(list)
    for value, own in spread(list(by_value.items()), VALUES_TRIED):
        for path in spread(own, FILES_TRIED):
            with suppress(FileError):
                columns = np.ma.masked_invalid(read_ema(path).values)
                by_width[columns.shape[1]].append(
                    (value, columns.mean(axis=0).filled(0), columns.std(axis=0).filled(0))
                )
    if not by_width:
        return 0.0
    values, means, movements = map(np.array, zip(*max(by_width.values(), key=len), strict=True))
    middles = {value: means[values == value].mean(axis=0) for value in values}
    usual = np.array([middles[value] for value in values])
    movement = np.median(movements, axis=0)
    noise = np.maximum(1.5 * (means - usual).std(axis=0), movement / 2)
    return (
        float(np.percentile(usual.std(axis=0)[movement > 0] / noise[movement > 0], 70))
        if movement.any()
        else 0.0
    )
