"""What phoneticians measure on a track: tract variables, as in Weise et al. (2024), and speeds."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import Channel, sensor_columns
from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.features.palate import distance_to, estimate_palate
from emaflow.features.sensors import Sensors, recognise_sensors

TRACT_VARIABLES = {
    "LA": "lip aperture",
    "LP": "lip protrusion",
    "JA": "jaw aperture",
    "TTCL": "tongue tip constriction location",
    "TTCD": "tongue tip constriction degree",
    "TMCL": "tongue middle constriction location",
    "TMCD": "tongue middle constriction degree",
    "TBCL": "tongue back constriction location",
    "TBCD": "tongue back constriction degree",
}
SPEED = "speed"
AMPLE_FRAMES = 200_000
LIPS_SHUT_SHARE = 0.1  # about the share of speech that /p b m/ and the movements into them take up


@dataclass(frozen=True, eq=False)
class Anatomy:
    """What holds for all recordings made with one placement of the sensors, in their coordinates and in mm.

    Attributes:
        medians: The median (x, y) of each sensor that was ever measured.
        palate: (points, 2); None without a trace or a tongue sensor.
        palate_estimated: Whether the palate is the tongue's upper hull and not a trace.
        lips_shut_mm: The lip aperture, LA, at which the lips are taken to touch.
    """

    medians: dict[str, Floats]
    sensors: Sensors
    palate: Floats | None
    palate_estimated: bool
    lips_shut_mm: float | None


def fit_anatomy(tracks: Iterable[Track], palate: Floats | None = None) -> Anatomy:
    """From tracks of one placement, and its palate trace if there is one."""
    tracks = list(tracks)
    step = 1 + sum(len(track.times) for track in tracks) // AMPLE_FRAMES
    paths = [{sensor: points[::step] for sensor, points in _paths(track).items()} for track in tracks]
    names = dict.fromkeys(sensor for path in paths for sensor in path)
    clouds = {name: _finite(np.vstack([path[name] for path in paths if name in path])) for name in names}
    medians = {sensor: np.median(points, axis=0) for sensor, points in clouds.items() if len(points)}
    trace = _finite(palate) if palate is not None and len(_finite(palate)) else None
    sensors = recognise_sensors(medians, trace)
    estimate = None
    if trace is None and sensors.tongue:
        tongue = [clouds[name] * sensors.facing for name in sensors.tongue]
        estimate = estimate_palate(tongue) * sensors.facing
    apertures = np.concatenate(
        [[], *(_distance(path, sensors.upper_lip, sensors.lower_lip) for path in paths)]
    )
    apertures = apertures[np.isfinite(apertures)]
    lips_shut_mm = float(np.quantile(apertures, LIPS_SHUT_SHARE)) if len(apertures) else None
    return Anatomy(medians, sensors, estimate if trace is None else trace, estimate is not None, lips_shut_mm)


def measures_of(track: Track, anatomy: Anatomy) -> Track:
    """The tract variables that the sensors allow, in mm, then each SENSOR_speed in mm/s. Gaps stay NaN."""
    path = _paths(track)
    columns = _tract_variables(path, anatomy)
    for sensor, points in path.items():
        columns[Channel(sensor, SPEED).name] = _speed(points, track.times)
    values = np.column_stack([np.empty((len(track.times), 0)), *columns.values()])
    return Track(track.times, tuple(columns), values)


def with_measures(track: Track, anatomy: Anatomy) -> Track:
    """The track, followed by its measures, which replace any that it had."""
    measures = measures_of(track, anatomy)
    kept = [column for column, name in enumerate(track.channels) if name not in measures.channels]
    channels = (*(track.channels[column] for column in kept), *measures.channels)
    return Track(track.times, channels, np.hstack([track.positions[:, kept], measures.positions]))


def unit_of(channel: str) -> str:
    return "mm/s" if Channel.named(channel).axis == SPEED else "mm"


def _tract_variables(path: dict[str, Floats], anatomy: Anatomy) -> dict[str, Floats]:
    sensors, found = anatomy.sensors, {}

    def advance(sensor: str) -> Floats:
        return (path[sensor][:, 0] - anatomy.medians[sensor][0]) * sensors.facing[0]

    for name, lower in (("LA", sensors.lower_lip), ("JA", sensors.jaw)):
        if len(distance := _distance(path, sensors.upper_lip, lower)):
            found[name] = distance
    if sensors.lower_lip and sensors.lower_lip in path:
        found["LP"] = advance(sensors.lower_lip)
    for part, sensor in zip(("TT", "TM", "TB"), sensors.tongue_parts, strict=True):
        if sensor and sensor in path:
            found[f"{part}CL"] = -advance(sensor)
            if anatomy.palate is not None:
                found[f"{part}CD"] = distance_to(anatomy.palate, path[sensor])
    return {name: found[name] for name in TRACT_VARIABLES if name in found}


def _distance(path: dict[str, Floats], one: str | None, other: str | None) -> Floats:
    """Between two sensors in each frame; empty if either is absent."""
    return np.hypot(*(path[one] - path[other]).T) if one in path and other in path else np.empty(0)


def _speed(points: Floats, times: Floats) -> Floats:
    if len(times) < 2:
        return np.full(len(times), np.nan)
    speed = np.hypot(*np.gradient(points, times, axis=0).T)
    return np.where(np.isnan(points).any(axis=1), np.nan, speed)


def _paths(track: Track) -> dict[str, Floats]:
    """Each sensor's (frames, 2) positions."""
    if any(Channel.named(name).axis == "z" for name in track.channels):
        raise InputError(
            "The track has three axes, and does not say which two are the midsagittal plane. Set "
            "corpus.plane in a config to the horizontal and the vertical axis, such as [x, z], "
            "or set corpus.preset."
        )
    return {sensor: track.positions[:, pair] for sensor, pair in sensor_columns(track.channels).items()}


def _finite(points: Floats) -> Floats:
    return points[np.isfinite(points).all(axis=1)]
