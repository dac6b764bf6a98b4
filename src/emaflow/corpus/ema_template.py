"""The lines of a config that say how to read the EMA files, each with its evidence."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import Channel
from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.clock import frame_times
from emaflow.corpus.consistency.axes import plane_by_names
from emaflow.corpus.consistency.session import spread
from emaflow.corpus.discovery import Listing
from emaflow.corpus.layout import TRIED_FILES
from emaflow.corpus.sensors import STILL_MM
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import read_track
from emaflow.formats.audio import audio_duration
from emaflow.formats.columns import column_names
from emaflow.formats.ema import read_ema
from emaflow.formats.measurement import Measurement, position_of
from emaflow.formats.reading import FileError

REFERENCE_MM = 0.15
USUAL_SPAN_MM, USUAL_MOVEMENT_MM = 60.0, 4.0
VALUES = ("x", "y", "z", "phi", "theta", "rms", "extra", "more")


def ema_lines(listing: Listing, settings: CorpusSettings) -> list[str]:
    """Describe a few files, and keep the description with the most sensors."""
    descriptions = [["# TO DO: the EMA files cannot be read. emaflow check says why."] if listing.ema else []]
    for name, paths in spread(list(listing.ema.items()), TRIED_FILES // 2):
        with suppress(FileError):
            descriptions.append(list(_describe(paths, listing.audio.get(name, []), settings)))
    return max(descriptions, key=len)


def quoted(value: object) -> str:
    """JSON's strings are YAML's too, so that no name can be read as syntax."""
    return json.dumps(str(value), ensure_ascii=False)


def _describe(paths: list[Path], audio: list[Path], settings: CorpusSettings) -> Iterator[str]:
    path, measurement = paths[0], read_ema(paths[0])
    yield f"# The figures below are from {quoted(path.name)} ({measurement.format})."
    yield from _rate(path, measurement, audio)
    is_guessed = not any(map(position_of, measurement.names or ()))
    if is_guessed:
        lines, columns = _columns(measurement.values)
        yield from lines
        if columns is None:
            yield f"# unit: mm  # TO DO: one of {', '.join(units.MM_PER_UNIT)}"
            return
        settings = replace(settings, columns=columns, unit="mm")
    reading = read_track(path, replace(settings, rate_hz=100), every_axis=True, beside=paths[1:])
    span, movement = units.size_of(reading.track)
    is_stated = reading.unit is not None and not is_guessed
    is_mm = is_stated or units.is_plausible(span, movement)
    if is_stated:
        yield f"# The files are in {reading.unit}."
    elif is_mm and not is_guessed:
        yield f"unit: mm  # not stated, but the sensors lie up to {span:.0f} apart, as they would in mm"
    else:
        yield (
            f"# unit: {_likely_unit(span, movement)}  # TO DO: the sensors lie up to {span:.3g} apart and "
            f"move by {movement:.2g}, where {USUAL_SPAN_MM:.0f} mm and {USUAL_MOVEMENT_MM:.0f} mm are usual"
        )
    yield from _plane(reading.track)
    sensors = _sensors(reading.track, is_mm)
    yield from (f"# {line}" for line in sensors) if is_guessed else sensors


def _rate(path: Path, measurement: Measurement, audio: list[Path]) -> Iterator[str]:
    try:
        frame_times(path, measurement, measurement.names or ("",) * measurement.values.shape[1], None)
    except FileError:
        guess, evidence = 250.0, "Give their frames per second."
        with suppress(FileError, IndexError, ZeroDivisionError):
            frames, duration_s = len(measurement.values), audio_duration(audio[0])
            guess, evidence = (
                frames / duration_s,
                f"This one has {frames} frames for {duration_s:.2f} s of audio.",
            )
        yield f"# rate_hz: {guess:.0f}  # TO DO: the files state no times. {evidence}"


def _columns(values: Floats) -> tuple[list[str], tuple[str, ...] | None]:
    """The lines for a file with no header, and its columns' likely names if they repeat sensor by sensor."""
    clock = ["time"] * bool((np.diff(values[:, 0]) > 0).all())
    table = np.ma.masked_invalid(values[:, len(clock) :])
    means, deviations = table.mean(axis=0).filled(0), table.std(axis=0).filled(0)
    period = _period(means, deviations)
    cells = [
        f"{mean:9.4g} ({deviation:.2g})".ljust(18) for mean, deviation in zip(means, deviations, strict=True)
    ]
    lines = [f"# No header. Each column's mean (and standard deviation){' after the time' * len(clock)}:"]
    width = period or 6
    for start in range(0, len(cells), width):
        label = f"Ch{start // width + 1}" if period else str(len(clock) + start + 1)
        lines.append(f"#   {label:5}{''.join(cells[start : start + width]).rstrip()}")
    if period is None:
        return [*lines, f"# columns: [time, T1_x, T1_y]  # TO DO: name all {values.shape[1]} columns"], None
    count, names = len(cells) // period, VALUES[:period]
    block = f"{{sensors: {count}, values: [{', '.join(names)}]}}"
    lines.append(
        f"# columns: {f'[time, {block}]' if clock else block}  # TO DO: a guess, as they repeat in {period}s"
    )
    return lines, column_names([*clock, {"sensors": count, "values": names}])


def _period(means: Floats, deviations: Floats) -> int | None:
    """How many values a sensor has: the period at which the columns' sizes repeat best."""
    used = np.flatnonzero(deviations > 0)
    sizes = np.column_stack([means[used], np.log(deviations[used])])

    def cost(period: int) -> float:
        slots = used % period
        residuals = sizes - np.array([sizes[slots == slot].mean(axis=0) for slot in slots])
        return float(len(used) * np.log(residuals.var(axis=0) + 1e-9).sum() + 2 * period * np.log(len(used)))

    periods = [n for n in range(2, len(VALUES) + 1) if len(means) % n == 0 and len(used) > 2 * n]
    return min(periods, key=cost, default=None)


def _likely_unit(span: float, movement: float) -> str:
    size = span / USUAL_SPAN_MM if span > 3 * movement else movement / USUAL_MOVEMENT_MM
    return min(units.MM_PER_UNIT, key=lambda unit: abs(np.log(size * units.MM_PER_UNIT[unit] + 1e-12)))


def _statistics(track: Track) -> Iterator[tuple[Channel, float, float]]:
    """The mean and the standard deviation of each channel that was measured."""
    for name, column in zip(track.channels, track.positions.T, strict=True):
        if len(present := column[np.isfinite(column)]):
            yield Channel.named(name), float(present.mean()), float(present.std())


def _plane(track: Track) -> Iterator[str]:
    by_axis = defaultdict(list)
    for channel, mean, deviation in _statistics(track):
        by_axis[channel.axis].append((mean, deviation))
    movements = {axis: max(deviation for _, deviation in rows) for axis, rows in by_axis.items()}
    spans = {axis: float(np.ptp([mean for mean, _ in rows])) for axis, rows in by_axis.items()}
    named = plane_by_names(track)
    if named and None not in named.axes:
        likely = list(map(str, named.axes))
    else:
        likely = sorted(sorted(movements, key=movements.__getitem__)[-2:], key=lambda axis: -spans[axis])
    if "z" not in by_axis and (named is None or likely == ["x", "y"]):
        return
    for title, sizes in (("move by", movements), ("lie apart by", spans)):
        yield f"# Sensors {title} up to {', '.join(f'{size:.2g} in {axis}' for axis, size in sizes.items())}."
    yield f"# {named.evidence}." if named else "# The side-to-side axis usually moves least."
    yield f"# plane: [{', '.join(likely)}]  # TO DO: the front-to-back axis, then the vertical one"


def _sensors(track: Track, is_mm: bool) -> Iterator[str]:
    movements: dict[str, float] = defaultdict(float)
    for channel, _, deviation in _statistics(track):
        movements[channel.sensor] = max(movements[channel.sensor], deviation)
    yield "sensors:  # your name: the files' name. Remove reference sensors (nose, ears, upper incisors)."
    for sensor, movement in movements.items():
        name = "_".join(sensor.split())
        line = f"{quoted(name)}: {quoted(sensor)}  # moves by {movement:.2g}{' mm' * is_mm}"
        if is_mm and movement < REFERENCE_MM < max(movements.values()):
            yield f"  # {line}, so left out as a reference"
        else:
            yield f"  {line}{': a reference, or an upper lip?' * (is_mm and movement < STILL_MM)}"
