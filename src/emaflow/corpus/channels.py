"""One set of channels for a whole corpus."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emaflow.core.track import Track
from emaflow.corpus import units
from emaflow.corpus.findings import Findings
from emaflow.corpus.gaps import sensors_of
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import Reading


def common_channels(findings: Findings, tracks: Sequence[Track], folder: Path) -> tuple[str, ...]:
    """The channels that were measured in most of the tracks, in the files' order."""
    counts = Counter(
        {
            channel: 0
            for track in sorted(tracks, key=lambda track: -len(track.channels))
            for channel in track.channels
        }
    )
    for track in tracks:
        counts.update(np.array(track.channels)[np.isfinite(track.positions).any(axis=0)].tolist())
    channels = tuple(channel for channel, count in counts.items() if 2 * count > len(tracks))
    for sensor in sensors_of(tuple(channel for channel in counts if channel not in channels)):
        cause = (
            f"{sensor} is not modelled, as only {counts[f'{sensor}_x']} of {len(tracks)} recordings have it"
        )
        remedy = "To model it, list the recordings that lack it under corpus.exclude."
        findings.add("note", "dropout", cause, remedy, folder)
    return channels


def with_channels(track: Track, channels: tuple[str, ...]) -> Track:
    """Put a track's columns in the given order, with NaN for those that it lacks."""
    columns = dict(zip(track.channels, track.positions.T, strict=True))
    absent = np.full(len(track.times), np.nan)
    return Track(
        track.times, channels, np.column_stack([columns.get(channel, absent) for channel in channels])
    )


def check_unit(
    findings: Findings, readings: Sequence[Reading], settings: CorpusSettings, folder: Path
) -> None:
    """Sizes that fit no mouth are an error, unless the format or the settings state the unit."""
    span, movement = np.median([units.size_of(reading.track) for reading in readings], axis=0)
    if not units.is_plausible(span, movement):
        cause = f"read as {readings[0].unit or 'mm'}, {units.describe_size(span, movement)}"
        findings.add("note" if readings[0].unit else "error", "units", cause, units.UNIT_REMEDY, folder)
    elif readings[0].unit is None and settings.plane:
        cause = f"the EMA files state no unit, and are taken to be in mm: the sensors lie {span:.0f} apart"
        findings.add("note", "units", cause, "Confirm it with corpus.unit.", folder)
