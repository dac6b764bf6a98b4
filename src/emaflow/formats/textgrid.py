"""Praat TextGrids, long or short, through praatio."""

import re
from pathlib import Path

from praatio import textgrid
from praatio.utilities import textgrid_io
from praatio.utilities.errors import PraatioException

from emaflow.core.errors import InputError, suggest
from emaflow.core.files import atomic
from emaflow.core.transcript import Transcript
from emaflow.formats.reading import FileError
from emaflow.formats.segments import Segment

INTERVALS = "IntervalTier"
_PHONE_TIER = re.compile(r"(.* - )?(phon(e|eme|etic)?s?|segments?|mau)", re.IGNORECASE)
_VALUE = re.compile(r'"(?:[^"]|"")*"|<exists>|(?<![^\s=])[-+]?\.?\d[\d.]*(?:[eE][-+]?\d+)?(?!\S)')


def is_textgrid(text: str) -> bool:
    return "ooTextFile" in text[:200]


def read_tiers(path: Path, text: str) -> list[tuple[str, list[Segment]]]:
    """The name and the intervals of each interval tier.

    praatio drops minus signs in the long form, and stops quietly where a file is cut short. So it is given
    the short form, which is the bare values, and its result is checked against the counts among them.
    """
    values = _VALUE.findall(text)
    try:
        plain = [value if value[0] in '"<' else f"{float(value):.9f}" for value in values]
        short = "\n".join(['"ooTextFile short"', '"TextGrid"', "", *plain[2:], ""])
        tiers = textgrid_io.parseTextgridStr(short, includeEmptyIntervals=True)["tiers"]
        position = 6
        for tier in tiers:
            if int(values[position + 4]) > len(tier["entries"]):
                raise ValueError(f"tier {tier['name']!r} lacks some of its {values[position + 4]} intervals")
            position += 5 + len(tier["entries"]) * (3 if tier["class"] == INTERVALS else 2)
        if len(tiers) < int(values[5]):
            raise ValueError(f"it has {len(tiers)} of its {values[5]} tiers")
        return [(tier["name"], _segments(tier["entries"])) for tier in tiers if tier["class"] == INTERVALS]
    except (ValueError, IndexError, PraatioException) as error:
        raise FileError(
            path,
            f"is a damaged or incomplete TextGrid ({error})",
            "Save it again from Praat, as a text file.",
        ) from error


def _segments(intervals: list[tuple[str, str, str]]) -> list[Segment]:
    return [
        Segment(label, f"interval {number}", (float(start), float(end)))
        for number, (start, end, label) in enumerate(intervals, 1)
    ]


def phone_tiers(names: list[str]) -> list[str]:
    """Those that are named as phone tiers are, such as "phones" or "Speaker - phones"."""
    return [name for name in names if _PHONE_TIER.fullmatch(name)]


def read_segments(path: Path, text: str, tier: str | int | None) -> list[Segment]:
    """The intervals of a tier, by its name or its number among the interval tiers; else of the phone tier."""
    tiers = read_tiers(path, text)
    names = [name for name, _ in tiers]
    wanted = phone_tiers(names) if tier is None else [tier]
    chosen = [
        segments for number, (name, segments) in enumerate(tiers, 1) if name in wanted or number in wanted
    ]
    if not chosen or any(other != chosen[0] for other in chosen):
        listing = ", ".join(f"{number} {name!r}" for number, name in enumerate(names, 1)) or "none"
        sought = "phone tier" if tier is None else f"tier {tier!r}"
        hint = f" {suggest(tier, names)}" if isinstance(tier, str) and not chosen else ""
        raise FileError(
            path,
            f"has {'more than one' if chosen else 'no'} {sought}; its interval tiers are {listing}",
            f"Set corpus.tier to the name or number of the phone tier.{hint}",
        )
    return chosen[0]


def write_textgrid(path: Path, transcript: Transcript) -> None:
    """Write the tier "phones". Praat has no empty intervals, so a phone of no length is left out."""
    if transcript.boundaries is None:
        raise InputError(f"{path}: cannot be written, as the phones have no times.")
    times = transcript.boundaries.round(6).tolist()
    intervals = [row for row in zip(times[:-1], times[1:], transcript.phones, strict=True) if row[1] > row[0]]
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("phones", intervals, 0, times[-1]))
    with atomic(path) as partial:
        grid.save(str(partial), format="long_textgrid", includeBlankSpaces=True)
