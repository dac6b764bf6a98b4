"""The viewer's lanes: one channel or measure each, on a scale that all tracks share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import Channel
from emaflow.core.track import Track
from emaflow.features.measures import SPEED, TRACT_VARIABLES, Anatomy, unit_of

INTERVAL_ENDS = ("low", "high")
GROUPS = {"y": "Vertical", "x": "Horizontal", "tract": "Tract variables", SPEED: "Speeds", "": "Other"}
SPIKE_FRAMES = 7
BEYOND_SPEECH = {"mm": 30, "mm/s": 1500}  # from the median


@dataclass(frozen=True)
class Lane:
    channel: str
    meaning: str
    group: str
    unit: str
    low: float
    high: float


def build_lanes(tracks: Sequence[Track], anatomy: Anatomy) -> list[Lane]:
    """The tongue's lanes come first, from its tip back. An interval's ends are part of their channel's."""
    series: dict[str, list[Floats]] = {}
    for track in tracks:
        for name, column in zip(track.channels, track.positions.T, strict=True):
            whole, _, end = name.rpartition("_")
            series.setdefault(whole if end in INTERVAL_ENDS and whole in track.channels else name, []).append(
                column
            )
    place = {sensor: number for number, sensor in enumerate(anatomy.sensors.tongue)}
    names = sorted(series, key=lambda name: place.get(Channel.named(name).sensor, len(place)))
    return [_lane(name, series[name], anatomy.sensors.meanings, anatomy.palate_estimated) for name in names]


def tame_range(values: Floats, unit: str = "mm") -> tuple[float, float] | None:
    """The least and greatest value, but for spikes and for stretches further off than speech can be."""
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75], method="nearest")
    values = values[np.abs(values - middle) <= max(BEYOND_SPEECH[unit], 4 * (high - low))]
    windows = np.lib.stride_tricks.sliding_window_view(values, min(SPIKE_FRAMES, len(values)))
    smooth = np.median(windows, axis=1) if len(values) > 2 * SPIKE_FRAMES else values
    near = values[np.abs(values - (smooth.min() + smooth.max()) / 2) <= 0.75 * np.ptp(smooth)]
    return float(near.min(initial=smooth.min())), float(near.max(initial=smooth.max()))


def _lane(name: str, series: Sequence[Floats], meanings: Mapping[str, str], estimated: bool) -> Lane:
    channel, unit = Channel.named(name), unit_of(name)
    if name in TRACT_VARIABLES:
        group, meaning = "tract", TRACT_VARIABLES[name]
        if estimated:
            meaning = meaning.replace("constriction degree", "to estimated palate")
    else:
        group, meaning = channel.axis if channel.axis in GROUPS else "", meanings.get(channel.sensor, "")
    ends = [end for values in series for end in tame_range(values, unit) or ()]
    if not ends:
        return Lane(name, "no data", GROUPS[group], unit, 0, 1)
    margin = max(0.06 * (max(ends) - min(ends)), 0.5)
    return Lane(name, meaning, GROUPS[group], unit, min(ends) - margin, max(ends) + margin)
