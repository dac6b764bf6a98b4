"""From an EMA file to a track in mm, under the settings' sensors, plane, unit and rate."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats
from emaflow.core.channels import Channel, sensors_of
from emaflow.core.errors import suggest
from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.clock import frame_times
from emaflow.corpus.groups import delay_of
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats.ema import read_recording
from emaflow.formats.measurement import Measurement, position_of
from emaflow.formats.reading import FileError

BEYOND_ANY_HEAD_MM = 1e5  # NDI marks a gap with -3.7e28
PRESENT = "present"
FILLED = "filled"

Sensors = dict[str, dict[str, int]]  # the column of each sensor's axes


@dataclass(frozen=True, eq=False)
class Reading:
    """A track, with what its file says of it.

    Attributes:
        unit: None if neither the file nor the settings give one.
        paths: The files that were read.
        intervals: The CHANNEL_low and CHANNEL_high columns that a prediction has beside its channels.
        filled: For each sensor that has a column SENSOR_filled, the frames that a repair made up.
    """

    track: Track
    format: str
    unit: str | None
    paths: tuple[Path, ...] = ()
    intervals: dict[str, Floats] = field(default_factory=dict)
    filled: dict[str, Bools] = field(default_factory=dict)


def read_track(
    path: Path,
    settings: CorpusSettings,
    *,
    every_axis: bool = False,
    lacking_ok: bool = False,
    beside: Sequence[Path] = (),
) -> Reading:
    """Read the midsagittal plane, or with `every_axis` all the axes unless the settings name a plane.

    Only what was measured is read: the frames that a repair filled in are gaps.

    Args:
        lacking_ok: Leave out a sensor that the settings name and the file lacks, if it has any other.
        beside: Other files of the same recording. emuR keeps each sensor in an SSFF file of its own.
    """
    reading = _reading(*read_recording(path, beside), settings, every_axis, lacking_ok)
    positions = reading.track.positions.copy()
    for column, channel in enumerate(map(Channel.named, reading.track.channels)):
        positions[reading.filled.get(channel.sensor, []), column] = np.nan
    return replace(reading, track=replace(reading.track, positions=positions))


def load_track(path: Path, settings: CorpusSettings, *, intervals: bool = False) -> Track:
    """One file's midsagittal track, with a prediction's interval after it if `intervals` asks."""
    reading = load_reading(path, settings)
    return with_columns(reading.track, reading.intervals if intervals else {})


def with_columns(track: Track, columns: Mapping[str, Array]) -> Track:
    values = np.column_stack([track.positions, *columns.values()])
    return Track(track.times, (*track.channels, *columns), values)


def load_reading(
    path: Path, settings: CorpusSettings, *, every_axis: bool = False, beside: Sequence[Path] = ()
) -> Reading:
    """A file that may be a recording, which the settings describe, or a track that is in mm already.

    A file of the corpus is read as training reads it. Any other is read as it stands if emaflow wrote it, or
    if the settings do not fit it, as with a prediction that was saved again.
    """
    paths, measurement = read_recording(path, beside)

    def as_recording() -> Reading:
        reading = _vouched(_reading(paths, measurement, settings, every_axis))
        times = reading.track.times - delay_of(settings.ema_delay_s, path)
        return replace(reading, track=replace(reading.track, times=times))

    if settings.root and path.parent.resolve().is_relative_to(settings.root.resolve()):
        return as_recording()
    recording = standing = None
    with suppress(FileError):
        recording = as_recording()
    with suppress(FileError):
        names = {name: name for name in settings.sensors}
        plain = CorpusSettings(sensors=names, missing_value=settings.missing_value)
        lacking_ok = measurement.is_ours and recording is None
        standing = _reading(paths, measurement, plain, every_axis and not settings.plane, lacking_ok)
    if not (standing and _fits_a_mouth(standing)):
        return recording or as_recording()  # the second raises the settings' error
    if not (recording and _fits_a_mouth(recording)):
        return standing
    return standing if measurement.is_ours else recording


def _reading(
    paths: tuple[Path, ...],
    measurement: Measurement,
    settings: CorpusSettings,
    every_axis: bool,
    lacking_ok: bool = False,
) -> Reading:
    path = paths[0]
    if len(measurement.values) < 2:
        raise FileError(path, "holds fewer than two frames")
    names = _names(path, measurement, settings)
    times = frame_times(path, measurement, names, settings.rate_hz)
    stated = {position.unit for position in map(position_of, names) if position}
    if len(stated) > 1 and "cm" in stated:
        raise FileError(path, "has some columns in cm and others not", "Export them all in one unit.")
    unit = measurement.unit or next(filter(None, stated), None) or settings.unit
    values = _in_mm(measurement, names, unit, settings)
    sources = {
        Channel(sensor, name).name: axes[axis]
        for sensor, axes in _chosen(path, _sensors(path, names), values, settings, lacking_ok).items()
        for name, axis in _axes(path, sensor, sorted(axes), settings, every_axis).items()
    }
    intervals = {
        f"{channel}_{end}": values[:, names.index(f"{names[column]}_{end}")]
        for channel, column in sources.items()
        for end in ("low", "high")
        if f"{names[column]}_{end}" in names
    }
    track = Track(times, tuple(sources), np.ascontiguousarray(values[:, list(sources.values())]))
    filled = {
        Channel.named(channel).sensor: np.nan_to_num(measurement.values[:, names.index(mark)]) != 0
        for channel, column in sources.items()
        if (position := position_of(names[column])) and (mark := f"{position.sensor}_{FILLED}") in names
    }
    return Reading(track, measurement.format, unit, paths, intervals, filled)


def _fits_a_mouth(reading: Reading) -> bool:
    return units.is_plausible(*units.size_of(reading.track))


def _vouched(reading: Reading) -> Reading:
    track = reading.track
    is_telling = len(sensors_of(track.channels)) > 1 or np.ptp(track.times) >= units.TELLING_S
    if reading.unit is None and is_telling and not _fits_a_mouth(reading):
        cause = f"states no unit, and is not in mm: {units.describe_size(*units.size_of(track))}"
        raise FileError(reading.paths[0], cause, units.UNIT_REMEDY)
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


def _sensors(path: Path, names: tuple[str, ...]) -> Sensors:
    sensors: Sensors = {}
    for column, name in enumerate(names):
        if position := position_of(name):
            axes = sensors.setdefault(position.sensor, {})
            if position.axis in axes:
                raise FileError(path, f"has two columns for {name!r}", "Give each column a name of its own.")
            axes[position.axis] = column
    return sensors


def _chosen(
    path: Path, sensors: Sensors, values: Floats, settings: CorpusSettings, lacking_ok: bool
) -> Sensors:
    """The sensors that the settings name, or else all that were in use."""
    if not settings.sensors:
        in_use = {
            name: axes for name, axes in sensors.items() if np.nan_to_num(values[:, [*axes.values()]]).any()
        }
        if not in_use:
            raise FileError(path, "holds no positions: every sensor is missing or at zero throughout")
        return in_use
    by_any_case = {name.lower(): axes for name, axes in sensors.items()} | sensors
    chosen = {
        name: axes
        for name, source in settings.sensors.items()
        if (axes := by_any_case.get(source) or by_any_case.get(source.lower()))
    }
    for name, source in settings.sensors.items():
        if name not in chosen and not (lacking_ok and chosen):
            raise FileError(
                path, f"has no sensor {source!r}", f"Check corpus.sensors. {suggest(source, sensors)}"
            )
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
