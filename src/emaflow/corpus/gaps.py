"""Stretches in which a sensor was not measured."""

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints
from emaflow.core.channels import sensor_columns
from emaflow.core.track import Track

MAX_GAP_S = 0.1
DROPPED_STEPS = 2.5
FROZEN_S = 0.3
MOVING_MM = 3.0


def with_gaps_marked(track: Track) -> Track:
    """Put NaN wherever a midsagittal sensor was not measured.

    That is where either axis is missing, where both are exactly 0 or frozen, and where the times skip frames.
    """
    pairs = by_sensor(track)
    pairs[np.isnan(pairs).any(axis=2) | (pairs == 0).all(axis=2)] = np.nan
    pairs[_frozen(track.times, pairs)] = np.nan
    steps = np.diff(track.times)
    step = np.median(steps)
    holes = np.flatnonzero(steps > DROPPED_STEPS * step)
    positions = track.positions.copy()
    positions[:, _columns(track)] = pairs
    return Track(
        np.insert(track.times, holes + 1, track.times[holes] + step),
        track.channels,
        np.insert(positions, holes + 1, np.nan, axis=0),
    )


def by_sensor(track: Track) -> Floats:
    """(frames, sensors, 2), a copy of each sensor's x and y."""
    return track.positions[:, _columns(track)]


def gaps_of(times: Floats, column: Floats) -> Floats:
    """(gaps, 2): the start and end in seconds of each run of NaN."""
    return np.append(times, 2 * times[-1] - times[-2])[runs_of(np.isnan(column))]


def runs_of(marked: Bools) -> Ints:
    """(runs, 2): the first index of each run of True, and the one after its last."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _columns(track: Track) -> Ints:
    return np.array(list(sensor_columns(track.channels).values()))


def _frozen(times: Floats, pairs: Floats) -> Bools:
    """(frames, sensors): where a lively sensor repeats one reading while another moves."""
    frozen = np.zeros(pairs.shape[:2], bool)
    for sensor, repeats in enumerate((pairs[1:] == pairs[:-1]).all(axis=2).T):
        runs = runs_of(repeats)
        for first, last in runs[np.diff(times[runs])[:, 0] > FROZEN_S]:
            if min(_reach(pairs[first:last]), _reach(pairs[:, sensor])) > MOVING_MM:
                frozen[first + 1 : last + 1, sensor] = True
    return frozen


def _reach(positions: Floats) -> float:
    """The widest range of any coordinate over time."""
    return float(np.fmax.reduce(np.fmax.reduce(positions) - np.fmin.reduce(positions), axis=None))
