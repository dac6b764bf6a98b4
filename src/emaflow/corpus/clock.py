"""The time of each frame of an EMA file."""

from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats.measurement import Measurement, frame_rate, has_likely_step, position_of, time_scale
from emaflow.formats.reading import FileError

SAME_RATE = 0.01
RATE_REMEDY = "Set corpus.rate_hz in a config, or add a column time_s of times in seconds."


def frame_times(
    path: Path, measurement: Measurement, names: tuple[str, ...], rate_hz: float | None
) -> Floats:
    """The file's own times where it has usable ones, scaled to `rate_hz` if that is plainly another rate."""
    times = measurement.times if measurement.times is not None else _time_column(names, measurement.values)
    if rate_hz and (times is None or not has_likely_step(times)):
        return np.arange(len(measurement.values)) / rate_hz
    if times is None:
        raise FileError(path, "states neither times nor a rate", RATE_REMEDY)
    if len(backward := np.flatnonzero(~(np.diff(times) > 0))):
        frame = backward[0] + 1
        earlier, later = times[frame - 1 : frame + 1]
        raise FileError(
            path,
            f"has times that do not rise: frame {frame + 1} is at {later:g} s, after {earlier:g} s",
            "Export it again in order, with times to at least 4 decimals.",
        )
    if not has_likely_step(times):
        raise FileError(
            path, f"has times that step by {np.median(np.diff(times)):g}, so not in seconds", RATE_REMEDY
        )
    own_hz = frame_rate(times)
    return times * own_hz / rate_hz if rate_hz and abs(own_hz / rate_hz - 1) > SAME_RATE else times


def _time_column(names: tuple[str, ...], values: Floats) -> Floats | None:
    """The column named for time; or else the only one that is no position and ticks evenly, as EMA does."""
    for name, column in zip(names, values.T, strict=True):
        if scale := time_scale(name):
            return column * scale
    clocks = [
        column
        for name, column in zip(names, values.T, strict=True)
        if position_of(name) is None and (np.diff(column) > 0).all() and has_likely_step(column)
    ]
    return clocks[0] if len(clocks) == 1 else None
