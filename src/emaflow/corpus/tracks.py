"""From an EMA file to a track in mm, under the settings' sensors, plane, unit and rate."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError, suggest
from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.clock import frame_times
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats.ema import read_ema
from emaflow.formats.measurement import Measurement, position_of
from emaflow.formats.reading import FileError
from emaflow.formats.tracks import write_track

BEYOND_ANY_HEAD_MM = 1e5  # NDI marks a gap with -3.7e28
PRESENT = "present"

log = logging.getLogger(__name__)
Sensors = dict[str, dict[str, Floats]]  # each sensor's axes


@dataclass(frozen=True, eq=False)
class Reading:
    """A track, with its file's format and unit. `unit` is None if neither file nor settings give one."""

    track: Track
    format: str
    unit: str | None


def read_track(path: Path, settings: CorpusSettings, *, every_axis: bool = False) -> Reading:
    """Read the midsagittal plane, or with `every_axis` all the axes unless the settings name a plane."""
    measurement = read_ema(path)
    if len(measurement.values) < 2:
        raise FileError(path, "holds fewer than two frames")
    names = _names(path, measurement, settings)
    times = frame_times(path, measurement, names, settings.rate_hz)
    stated = {position.unit for position in map(position_of, names) if position}
    if len(stated) > 1 and "cm" in stated:
        raise FileError(path, "has some columns in cm and others not", "Export them all in one unit.")
    unit = measurement.unit or next(filter(None, stated), None) or settings.unit
    sensors = _chosen(path, _sensors(path, names, _in_mm(measurement, names, unit, settings)), settings)
    columns = {
        f"{sensor}_{name}": axes[axis]
        for sensor, axes in sensors.items()
        for name, axis in _axes(path, sensor, sorted(axes), settings, every_axis).items()
    }
    track = Track(times, tuple(columns), np.column_stack(list(columns.values())))
    return Reading(track, measurement.format, unit)


def load_track(path: Path, settings: CorpusSettings) -> Track:
    """One file's midsagittal track. One that emaflow wrote is in mm already, whatever the settings say."""
    try:
        as_it_stands = read_track(path, CorpusSettings()).track
    except FileError:
        pass
    else:
        has_sensors = all(f"{sensor}_x" in as_it_stands.channels for sensor in settings.sensors)
        if has_sensors and units.is_plausible(*units.size_of(as_it_stands)):
            settings = CorpusSettings(
                sensors={name: name for name in settings.sensors}, missing_value=settings.missing_value
            )
    return _vouched(path, read_track(path, settings)).track


def convert(source: Path, target: Path, settings: CorpusSettings) -> None:
    """Write any EMA file as CSV or EST, in mm and at its own times."""
    if target.exists() and source.exists() and target.samefile(source):
        raise InputError(f"{target}: converting would overwrite the original. Give the output another name.")
    reading = _vouched(source, read_track(source, settings, every_axis=True))
    track = reading.track
    write_track(target, track)
    log.warning(
        "%s: %s, %d frames at %.5g Hz, %s. Wrote %d channels in mm to %s.",
        source,
        reading.format,
        len(track.times),
        1 / np.median(np.diff(track.times)),
        f"in {reading.unit}" if reading.unit else "taken to be in mm, as it states no unit",
        len(track.channels),
        target,
    )


def _vouched(path: Path, reading: Reading) -> Reading:
    size = units.size_of(reading.track)
    if reading.unit is None and not units.is_plausible(*size):
        raise FileError(
            path, f"states no unit, and is not in mm: {units.describe_size(*size)}", units.UNIT_REMEDY
        )
    return reading


def _names(path: Path, measurement: Measurement, settings: CorpusSettings) -> tuple[str, ...]:
    if measurement.names and any(map(position_of, measurement.names)):
        return measurement.names
    width = measurement.values.shape[1]
    if settings.columns is None:
        raise FileError(
            path,
            f"has {width} columns, with no names such as T1_x and T1_y",
            "Name them in order under corpus.columns in a config, and set corpus.unit; or set corpus.preset.",
        )
    if len(settings.columns) != width:
        raise FileError(
            path,
            f"has {width} columns, but corpus.columns names {len(settings.columns)}",
            "Name every column.",
        )
    if settings.unit is None and measurement.unit is None:
        raise FileError(path, "states no unit", units.UNIT_REMEDY)
    return settings.columns


def _in_mm(
    measurement: Measurement, names: tuple[str, ...], unit: str | None, settings: CorpusSettings
) -> Floats:
    values = measurement.values * units.MM_PER_UNIT[unit or "mm"]
    missing = ~(np.abs(values) < BEYOND_ANY_HEAD_MM)
    if settings.missing_value is not None:
        missing |= np.isclose(measurement.values, settings.missing_value, rtol=1e-7)
    if names is settings.columns and PRESENT in names:
        missing[measurement.values[:, names.index(PRESENT)] == 0] = True
    return np.where(missing, np.nan, values)


def _sensors(path: Path, names: tuple[str, ...], values: Floats) -> Sensors:
    sensors: Sensors = {}
    for name, column in zip(names, values.T, strict=True):
        if position := position_of(name):
            axes = sensors.setdefault(position.sensor, {})
            if position.axis in axes:
                raise FileError(path, f"has two columns for {name!r}", "Give each column a name of its own.")
            axes[position.axis] = column
    return sensors


def _chosen(path: Path, sensors: Sensors, settings: CorpusSettings) -> Sensors:
    """The sensors that the settings name, or else all that were in use."""
    if not settings.sensors:
        in_use = {name: axes for name, axes in sensors.items() if np.nan_to_num(list(axes.values())).any()}
        if not in_use:
            raise FileError(path, "holds no positions: every sensor is missing or at zero throughout")
        return in_use
    by_any_case = {name.lower(): axes for name, axes in sensors.items()} | sensors
    chosen = {}
    for name, source in settings.sensors.items():
        if (axes := by_any_case.get(source) or by_any_case.get(source.lower())) is None:
            raise FileError(
                path, f"has no sensor {source!r}", f"Check corpus.sensors. {suggest(source, sensors)}"
            )
        chosen[name] = axes
    return chosen


def _axes(
    path: Path, sensor: str, axes: list[str], settings: CorpusSettings, every_axis: bool
) -> dict[str, str]:
    """The name of each axis to keep, and its name in the file."""
    if settings.plane is None and every_axis:
        return {axis: axis for axis in axes}
    plane = settings.plane or ("x", "y")
    if settings.plane is None and "z" in axes:
        raise FileError(
            path,
            f"has the axes {', '.join(axes)}, and does not say which two are the midsagittal plane",
            "Set corpus.plane in a config to the horizontal and the vertical axis, such as [x, z], "
            "or set corpus.preset. `emaflow init` helps.",
        )
    for axis in plane:
        if axis not in axes:
            raise FileError(
                path, f"has no {axis} axis for {sensor}", "Check corpus.plane and corpus.sensors."
            )
    return dict(zip("xy", plane, strict=True))
