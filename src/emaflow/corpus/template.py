"""The commented config that `emaflow init` writes. What the files do not settle is marked TO DO."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.clock import frame_times
from emaflow.corpus.discovery import Listing, files_under, label_kind, list_files
from emaflow.corpus.layout import TRIED_FILES, find_places, find_preset, tiers_of
from emaflow.corpus.sensors import STILL_MM
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.tracks import read_track
from emaflow.formats.ema import read_ema
from emaflow.formats.reading import FileError
from emaflow.formats.textgrid import phone_tiers

REFERENCE_MM = 0.15


def config_template(root: Path) -> str:
    root = root.expanduser().absolute()
    preset = find_preset(root)
    found = {"preset": preset} if preset else find_places(root)
    settings = corpus_settings({"root": root, **found})
    listing = list_files(settings)
    corpus = [f"root: {_quoted(root)}", *(f"{key}: {_quoted(value)}" for key, value in found.items())]
    if preset:
        corpus.append(f"# It sets the places, unit, plane and sensors ({', '.join(settings.sensors)}).")
    else:
        corpus += [*_absent(listing), *_ema(listing, settings), *_tier(listing)]
    if listing.test_list is None:
        corpus.append(
            "# test_list: test.txt  # ids to test on; without a list, a tenth of the sentences is drawn"
        )
    corpus.append("exclude: []  # ids, or patterns such as 'calibration*', to leave out")
    conditions = "audio-best" if label_kind(settings) == "none" else "text-best, both-best, audio-best"
    lines = [
        "# Settle each TO DO, then check the corpus: emaflow check --config THIS_FILE",
        "# docs/corpus.md explains each key.",
        "corpus:",
        *(f"  {line}" for line in corpus),
        "",
        "out: results",
        f"run: [{conditions}]  # the conditions to train and test",
        "engine: auto  # hts if its programs are found, and else builtin",
    ]
    return "\n".join(lines) + "\n"


def _absent(listing: Listing) -> Iterator[str]:
    for key, files in (("audio", listing.audio), ("ema", listing.ema)):
        if not files:
            yield f"# {key}: FOLDER  # TO DO: none found. The files of one recording must share their name."
    if not listing.labels and not listing.prompts:
        yield "# Without labels or prompts (an id, a tab and the text), models predict from audio alone."
        yield "# labels: FOLDER"
        named = [path for path in files_under(listing.root) if "prompt" in path.name.lower()]
        yield (
            f"prompts: {_quoted(named[0].relative_to(listing.root))}"
            if len(named) == 1
            else "# prompts: FILE"
        )


def _ema(listing: Listing, settings: CorpusSettings) -> list[str]:
    """Describe a few files, and keep the description with the most sensors."""
    descriptions = [["# TO DO: the EMA files cannot be read. emaflow check says why."] if listing.ema else []]
    for paths in list(listing.ema.values())[:: max(1, len(listing.ema) // TRIED_FILES)]:
        with suppress(FileError):
            descriptions.append(list(_describe(paths[0], settings)))
    return max(descriptions, key=len)


def _describe(path: Path, settings: CorpusSettings) -> Iterator[str]:
    measurement = read_ema(path)
    yield f"# The figures below are from {_quoted(path.name)} ({measurement.format})."
    try:
        frame_times(path, measurement, measurement.names or ("",) * measurement.values.shape[1], None)
    except FileError:
        yield "# rate_hz: 250  # TO DO: the files state no times. Give their frames per second."
    if measurement.names is None:
        yield f"# columns: [time, T1_x, T1_y]  # TO DO: name all {measurement.values.shape[1]} columns"
        yield f"# unit: mm  # TO DO: one of {', '.join(units.MM_PER_UNIT)}"
        return
    reading = read_track(path, replace(settings, rate_hz=100), every_axis=True)
    span, movement = units.size_of(reading.track)
    is_mm = reading.unit is not None or units.is_plausible(span, movement)
    if reading.unit:
        yield f"# The files are in {reading.unit}."
    elif is_mm:
        yield f"unit: mm  # not stated, but the sensors lie up to {span:.0f} apart, as they would in mm"
    else:
        yield f"# unit: cm  # TO DO: not mm, as the sensors lie up to {span:.3g} apart, and 60 mm is usual"
    movements = _movements(reading.track)
    if any("z" in axes for axes in movements.values()):
        totals = {axis: max(axes.get(axis, 0) for axes in movements.values()) for axis in "xyz"}
        likely = ", ".join(sorted(sorted(totals, key=totals.__getitem__)[1:]))
        sizes = ", ".join(f"{size:.2g} in {axis}" for axis, size in totals.items())
        yield f"# Sensors move by up to {sizes}. The side-to-side axis usually moves least."
        yield f"# plane: [{likely}]  # TO DO: the front-to-back axis, then the vertical one"
    yield from _sensors({sensor: max(axes.values()) for sensor, axes in movements.items()}, is_mm)


def _movements(track: Track) -> dict[str, dict[str, float]]:
    """The standard deviation of each axis of each sensor."""
    movements: dict[str, dict[str, float]] = {}
    for channel, column in zip(track.channels, track.positions.T, strict=True):
        present = column[np.isfinite(column)]
        movements.setdefault(channel[:-2], {})[channel[-1]] = float(present.std()) if len(present) else 0.0
    return movements


def _sensors(movements: dict[str, float], is_mm: bool) -> Iterator[str]:
    yield "sensors:  # your name: the files' name. Remove reference sensors (nose, ears, upper incisors)."
    for sensor, movement in movements.items():
        name = "_".join(sensor.split())
        line = f"{_quoted(name)}: {_quoted(sensor)}  # moves by {movement:.2g}{' mm' * is_mm}"
        if is_mm and movement < REFERENCE_MM < max(movements.values()):
            yield f"  # {line}, so left out as a reference"
        else:
            yield f"  {line}{': a reference, or an upper lip?' * (is_mm and movement < STILL_MM)}"


def _tier(listing: Listing) -> Iterator[str]:
    tiers = next(
        filter(None, (tiers_of(paths[0]) for paths in list(listing.labels.values())[:TRIED_FILES])), []
    )
    names = ", ".join(map(_quoted, tiers))
    if len(named := phone_tiers(tiers)) == 1:
        yield f"tier: {_quoted(named[0])}  # of {names}"
    elif tiers:
        yield f"# tier: {_quoted(tiers[-1])}  # TO DO: the phone tier, of {names}"


def _quoted(value: object) -> str:
    """JSON's strings are YAML's too, so that no name can be read as syntax."""
    return json.dumps(str(value), ensure_ascii=False)
