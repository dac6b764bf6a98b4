"""Which axes are the midsagittal plane, where the sensors' names tell."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import Channel
from emaflow.core.track import Track
from emaflow.corpus.consistency.session import Session, spread
from emaflow.corpus.records import Finding, Recording
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import read_track
from emaflow.features.sensors import recognise_sensors
from emaflow.formats.reading import FileError

SAMPLE = 5
LENGTH_MM = 15.0  # sensors that lie closer have been centred, and tell nothing
FLAT_MM = 7.0  # along an axis where neither lips nor tongue lie further apart, the mouth is seen edge on
DOMINANCE = 1.5


@dataclass(frozen=True)
class Plane:
    """The front-to-back and the vertical axis, each None if a track lacks it, and what shows this."""

    axes: tuple[str | None, str | None]
    evidence: str


def check_axes(recordings: Sequence[Recording], settings: CorpusSettings) -> list[Finding]:
    by_placement = defaultdict(list)
    for recording in recordings:
        if recording.track and recording.ema:
            by_placement[recording.placement].append(recording)
    sessions = [
        Session(placement, members, (), settings.accept) for placement, members in by_placement.items()
    ]
    planes = {session: plane for session in sessions if (plane := _agreed_plane(session, settings))}
    given = tuple(settings.plane or "xy")
    # One setting serves all speakers, and the common space turns one who differs from the rest.
    right = {given, given[::-1]} if any(plane.axes == given for plane in planes.values()) else {given}
    found: dict[object, Finding] = {}
    for session, plane in planes.items():
        if plane.axes not in right:
            cause = f"{given[0]} is read as front to back and {given[1]} as vertical, but {plane.evidence}"
            remedy = (
                f"Export the files again with their {'vertical' if plane.axes[0] else 'front-to-back'} axis."
                if None in plane.axes
                else f"Set corpus.plane to [{plane.axes[0]}, {plane.axes[1]}], or correct the sensors' names."
            )
            found.setdefault(plane.axes, session.overall("error", "plane", cause, remedy))
    return list(found.values())


def plane_by_names(track: Track) -> Plane | None:
    """The lips lie in front of the tongue, and the upper lip above the lower. None if that does not tell."""
    columns: dict[str, dict[str, Floats]] = defaultdict(dict)
    for channel, column in zip(map(Channel.named, track.channels), track.positions.T, strict=True):
        if len(measured := column[np.isfinite(column)]):
            columns[channel.sensor][channel.axis] = measured
    axes = sorted({axis for own in columns.values() for axis in own})
    points = {
        name: [own[axis] for axis in axes] for name, own in columns.items() if len(own) == len(axes) > 1
    }
    centres = {name: np.array([np.median(column) for column in own]) for name, own in points.items()}
    sensors = recognise_sensors(centres)
    if not sensors.tongue:
        return None
    # The lower lip can lie as far below the tongue as in front of it.
    front, lower = sensors.upper_lip or sensors.tongue[0], sensors.lower_lip or sensors.jaw
    back = max(sensors.tongue, key=lambda name: float(np.linalg.norm(centres[name] - centres[front])))
    length = np.abs(centres[front] - centres[back])
    evidence = f"{front} lies from {back} {_along(length, axes)}"
    if sensors.upper_lip and lower:
        height = np.abs(centres[sensors.upper_lip] - centres[lower])
        evidence += f", and {sensors.upper_lip} from {lower} {_along(height, axes)}"
        extent = np.maximum(length, height)
        if len(axes) == 2 and extent.min() < FLAT_MM and extent.max() > LENGTH_MM:
            axis = axes[kept := extent.argmax()]
            return Plane((axis, None) if length[kept] > height[kept] else (None, axis), evidence)
    else:
        # The side-to-side axis moves least.
        height = np.max([[column.std() for column in own] for own in points.values()], axis=0)
        height[length.argmax()] = 0
    forward, upward = _dominant(length), _dominant(height * (np.arange(len(axes)) != length.argmax()))
    if length.max() < LENGTH_MM or forward is None or upward is None or upward != height.argmax():
        return None
    return Plane((axes[forward], axes[upward]), evidence)


def _agreed_plane(session: Session, settings: CorpusSettings) -> Plane | None:
    planes = []
    for path in spread(list(dict.fromkeys(filter(None, (each.ema for each in session.train)))), SAMPLE):
        with suppress(FileError):
            planes.append(
                plane_by_names(read_track(path, replace(settings, plane=None), every_axis=True).track)
            )
    votes = Counter(plane.axes for plane in planes if plane)
    return next((plane for plane in planes if plane and votes[plane.axes] > 0.7 * len(planes)), None)


def _dominant(sizes: Floats) -> int | None:
    return int(sizes.argmax()) if sizes.max() > DOMINANCE * np.sort(sizes)[-2] else None


def _along(sizes: Floats, axes: list[str]) -> str:
    return ", ".join(f"{size:.0f} mm in {axis}" for size, axis in zip(sizes, axes, strict=True))
