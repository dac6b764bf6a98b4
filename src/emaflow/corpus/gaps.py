"""Stretches in which a sensor was not measured."""

import numpy as np

from emaflow.arrays import Floats
from emaflow.track import Track

MAX_GAP_S = 0.1
DROPPED_STEPS = 2.5


def with_gaps_marked(track: Track) -> Track:
    """Put NaN wherever a midsagittal sensor was not measured.

    That is where either axis is missing, where both are exactly 0, and where the times skip several frames.
    """
    pairs = by_sensor(track).copy()
    pairs[np.isnan(pairs).any(axis=2) | (pairs == 0).all(axis=2)] = np.nan
    steps = np.diff(track.times)
    step = np.median(steps)
    holes = np.flatnonzero(steps > DROPPED_STEPS * step)
    return Track(
        np.insert(track.times, holes + 1, track.times[holes] + step),
        track.channels,
        np.insert(pairs.reshape(len(pairs), -1), holes + 1, np.nan, axis=0),
    )


def by_sensor(track: Track) -> Floats:
    """(frames, sensors, 2)."""
    return track.positions.reshape(len(track.times), -1, 2)


def sensors_of(channels: tuple[str, ...]) -> list[str]:
    return [channel[:-2] for channel in channels[::2]]


def gaps_of(times: Floats, column: Floats) -> Floats:
    """(gaps, 2): the start and end in seconds of each run of NaN."""
    edges = np.flatnonzero(np.diff(np.isnan(column), prepend=False, append=False))
    return np.append(times, 2 * times[-1] - times[-2])[edges].reshape(-1, 2)
