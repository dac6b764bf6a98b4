"""Praat TextGrids: long, short, chronological or binary."""

import re
from pathlib import Path

from emaflow.core.errors import InputError, suggest
from emaflow.core.files import write_text
from emaflow.core.transcript import Transcript
from emaflow.formats import praat
from emaflow.formats.reading import FileError
from emaflow.formats.segments import Segment

INTERVALS, POINTS = "IntervalTier", "TextTier"
HALF_WINDOW_S = 0.02  # aligners such as P2FA start at the centre of their first frame
_PHONE_TIER = re.compile(r"(.* - )?(phon(e|eme|etic)?s?|segments?|mau)", re.IGNORECASE)
_WORD_TIER = re.compile(r"(.* - )?(words?|ort(-mau)?)", re.IGNORECASE)
_Interval = tuple[float, float, str]
_Tier = tuple[str, str, list[_Interval]]  # its class, its name, and its intervals or points


def read_tiers(path: Path, *, duration_s: float | None = None) -> list[tuple[str, list[Segment]]]:
    """The name and the intervals of each interval tier, on the audio's clock.

    A part that was extracted with its times preserved starts where its sound file does, at 0. A TextGrid
    keeps its own times only if they fit the length of the audio better.
    """
    try:
        start, end, tiers = _grid(praat.read_values(path))
    except ValueError as error:
        cause = f"is a damaged or incomplete TextGrid ({error})"
        raise FileError(path, cause, "Save the TextGrid again from Praat.") from error
    fits = duration_s is not None and abs(end - duration_s) < abs(end - start - duration_s)
    if fits or 0 < start <= HALF_WINDOW_S:
        start, shift = min(start, 0.0), 0.0
    else:
        start, shift = 0.0, start

    def on_clock(time: float) -> float:
        time = round(time - shift, 9)
        return 0.0 if start <= time < 0 else time

    return [
        (
            name,
            [
                Segment(label.strip(), f"interval {number}", (on_clock(begins), on_clock(ends)))
                for number, (begins, ends, label) in enumerate(intervals, 1)
            ],
        )
        for kind, name, intervals in tiers
        if kind == INTERVALS
    ]


def phone_tiers(names: list[str]) -> list[str]:
    """Those that are named as phone tiers are, such as "phones" or "Speaker - phones"."""
    named = [name for name in names if _PHONE_TIER.fullmatch(name.strip())]
    return [name for name in named if "phoneme" not in name.lower()] or named  # EMU has both


def read_segments(path: Path, tier: str | int | None, duration_s: float | None) -> list[Segment]:
    """The intervals of a tier, by its name or its number among the interval tiers; else of the phone tier."""
    tiers = read_tiers(path, duration_s=duration_s)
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


def read_words(path: Path, duration_s: float | None) -> list[Segment]:
    tiers = read_tiers(path, duration_s=duration_s)
    return next((segments for name, segments in tiers if _WORD_TIER.fullmatch(name.strip())), [])


def write_textgrid(path: Path, transcript: Transcript) -> None:
    """Write the tier "phones". Praat has no empty intervals, so a phone of no length is left out."""
    if transcript.boundaries is None:
        raise InputError(f"{path}: cannot be written, as the phones have no times.")
    times = transcript.boundaries.round(6).tolist()
    rows = zip([0, *times[:-1]], times, ["", *transcript.phones], strict=True)
    intervals = [(start, end, phone.replace('"', '""')) for start, end, phone in rows if end > start]

    def domain(start: float, end: float, indent: int) -> list[str]:
        ends = {"xmin": start, "xmax": end}
        return [
            f"{' ' * indent}{key} = {f'{time:.6f}'.rstrip('0').rstrip('.')} " for key, time in ends.items()
        ]

    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *domain(0, times[-1], 0)]
    lines += ["tiers? <exists> ", "size = 1 ", "item []: ", "    item [1]:"]
    lines += [f'        class = "{INTERVALS}" ', '        name = "phones" ', *domain(0, times[-1], 8)]
    lines.append(f"        intervals: size = {len(intervals)} ")
    for number, (start, end, phone) in enumerate(intervals, 1):
        lines += [f"        intervals [{number}]:", *domain(start, end, 12), f'            text = "{phone}" ']
    write_text(path, "\n".join([*lines, ""]))


def _grid(values: praat.Values) -> tuple[float, float, list[_Tier]]:
    """The start, the end and the tiers."""
    kind = values.kind()
    if kind == "Collection":
        values.seek("TextGrid")
        values.string()
    elif kind not in ("TextGrid", praat.CHRONOLOGICAL, INTERVALS):
        raise ValueError(f"it holds a {kind[:40]}")
    start, end = values.time(), values.time()
    if kind == INTERVALS:  # saved alone, a tier has no name
        tiers = [(kind, "phones", _entries(values, kind))]
    elif kind == praat.CHRONOLOGICAL:
        tiers = [_tier_head(values) for _ in range(values.count())]
        while values.has_more():
            if not 1 <= (number := values.count()) <= len(tiers):
                raise ValueError(f"it has no tier {number}")
            tiers[number - 1][2].append(_entry(values, tiers[number - 1][0]))
        if any(kind == INTERVALS and not (rows and rows[-1][1] >= end - 1e-6) for kind, _, rows in tiers):
            raise ValueError("it ends too soon")
    else:
        tiers = []
        for _ in range(values.count() if values.flag() else 0):
            tiers.append(tier := _tier_head(values))
            tier[2].extend(_entries(values, tier[0]))
    return start, end, tiers


def _tier_head(values: praat.Values) -> _Tier:
    kind, name, _, _ = values.kind(), values.string(), values.time(), values.time()
    if kind not in (INTERVALS, POINTS):
        raise ValueError(f"it has a tier of the class {kind[:40]!r}")
    return kind, name, []


def _entries(values: praat.Values, kind: str) -> list[_Interval]:
    entries = [_entry(values, kind) for _ in range(values.count())]
    while values.at_number():  # those who add an interval by hand forget the count
        entries.append(_entry(values, kind))
    return entries


def _entry(values: praat.Values, kind: str) -> _Interval:
    start = values.time()
    return start, values.time() if kind == INTERVALS else start, values.string()
