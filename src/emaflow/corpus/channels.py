"""One set of channels for a whole corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.channels import Channel, sensor_columns, sensors_of
from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import Reading

BySpeaker = Mapping[str, Sequence[Reading]]
LEAST_RECORDINGS = 3


def common_channels(findings: Findings, readings: BySpeaker, settings: CorpusSettings) -> tuple[str, ...]:
    """Those of the sensors that every speaker has: in a few recordings if they are named, else in most."""
    folder = next(iter(readings.values()))[0].paths[0].parent
    tracks = [reading.track for own in readings.values() for reading in own]
    tracks.sort(key=lambda track: -len(track.channels))
    in_files = sensors_of(channel for track in tracks for channel in track.channels)
    counts = {
        speaker: Counter(sensor for reading in own for sensor in measured_sensors(reading.track))
        for speaker, own in readings.items()
    }
    needed = {
        speaker: min(len(own) // 2 + 1, LEAST_RECORDINGS if settings.sensors else len(own))
        for speaker, own in readings.items()
    }
    kept = []
    for sensor in settings.sensors or in_files:
        lacking = [speaker for speaker in readings if counts[speaker][sensor] < needed[speaker]]
        count = sum(own[sensor] for own in counts.values())
        if not lacking:
            kept.append(sensor)
        elif not count and settings.sensors and "sensors" not in settings.from_preset:
            cause = f"corpus.sensors names {settings.sensors[sensor]!r}, which no recording has"
            remedy = "Correct it or remove it. `emaflow init` lists the sensors in the files."
            findings.add("error", "sensors", cause, remedy, folder)
        elif len(lacking) < len(readings):
            cause = f"{sensor} is not modelled, as most or all recordings of {some(lacking)} lack it"
            remedy = (
                "If it has another name there, rename it in the files. "
                f"To model it for the other speakers, put '{lacking[0]}/*' under corpus.exclude."
            )
            findings.add("note", "sensors", cause, remedy, folder)
        else:
            cause = f"{sensor} is not modelled, as only {count} of {len(tracks)} recordings have it"
            remedy = "To model it all the same, name it under corpus.sensors."
            findings.add("note", "dropout", cause, "None is needed." if settings.sensors else remedy, folder)
    if not kept:
        owned = "; ".join(f"{speaker} has {some(list(own), 8)}" for speaker, own in counts.items())
        cause = (
            f"the speakers share no sensor: {owned}" if len(counts) > 1 else "no sensor is in most EMA files"
        )
        findings.add("error", "sensors", cause, "Give the sensors the same names in every file.", folder)
    return tuple(Channel(sensor, axis).name for sensor in kept for axis in "xy")


def measured_sensors(track: Track) -> list[str]:
    present = np.isfinite(track.positions).sum(axis=0) > 0
    return [sensor for sensor, (x, y) in sensor_columns(track.channels).items() if present[x] and present[y]]


def with_channels(track: Track, channels: tuple[str, ...]) -> Track:
    """Put a track's columns in the given order, with NaN for those that it lacks."""
    if track.channels == channels:
        return track
    columns = dict(zip(track.channels, track.positions.T, strict=True))
    absent = np.full(len(track.times), np.nan)
    return Track(
        track.times, channels, np.column_stack([columns.get(channel, absent) for channel in channels])
    )


def check_units(findings: Findings, readings: BySpeaker, settings: CorpusSettings) -> None:
    """Sizes that fit no mouth are an error, unless the format or the settings state the unit for all."""
    sizes = {
        speaker: np.median([units.size_of(reading.track) for reading in own], axis=0)
        for speaker, own in readings.items()
    }
    odd = [speaker for speaker, size in sizes.items() if not units.is_plausible(*size)]
    speaker = (odd or list(sizes))[0]
    first, (span, movement) = readings[speaker][0], sizes[speaker]
    folder = first.paths[0].parent
    cause = f"read as {first.unit or 'mm'}, {units.describe_size(span, movement)}"
    if 0 < len(odd) < len(sizes):
        remedy = "Bring all speakers to one unit: `emaflow convert` with corpus.unit writes a folder in mm."
        findings.add("error", "units", f"for {some(odd)} alone, {cause}", remedy, folder)
    elif odd:
        findings.add("note" if first.unit else "error", "units", cause, units.UNIT_REMEDY, folder)
    elif first.unit is None and settings.plane:
        cause = f"the EMA files state no unit, and are taken to be in mm: the sensors lie {span:.0f} apart"
        findings.add("note", "units", cause, "Confirm it with corpus.unit.", folder)
