"""The palate as a line of points: an estimate of it, and the distance to it."""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats

TRIMMED = 0.002  # the share of a sensor's positions that may lie beyond the hull in any one direction
DIRECTIONS = np.radians(np.arange(30, 151, 5))
POINTS = 41


def usual_range(values: Floats) -> tuple[Floats, Floats]:
    """For each column, the limits beyond which a value is a tracking error and not speech."""
    low, high = np.nanquantile(values, [0.05, 0.95], axis=0)
    margin = np.maximum(high - low, 2.0)
    return low - margin, high + margin


def estimate_palate(tongue: Sequence[Floats]) -> Floats:
    """The upper convex hull of the tongue's positions, from front to back.

    A hull is bounded in each direction by its furthest point. Here a high quantile stands for that point,
    so that no wild sample lifts it.

    Args:
        tongue: Each sensor's finite (frames, 2) positions, forwards and upwards.
    """
    clouds = [_tame(points) for points in tongue]
    normals = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    reach = np.max([np.quantile(normals @ points.T, 1 - TRIMMED, axis=1) for points in clouds], axis=0)
    ends = np.array([np.quantile(points[:, 0], [TRIMMED, 1 - TRIMMED]) for points in clouds])
    forwards = np.linspace(ends.max(), ends.min(), POINTS)
    upwards = ((reach - np.outer(forwards, normals[:, 0])) / normals[:, 1]).min(axis=1)
    return np.column_stack([forwards, upwards])


def distance_to(line: Floats, points: Floats) -> Floats:
    """The least distance from each of (frames, 2) points to the line through (corners, 2) others."""
    corners, places = line @ [1, 1j], points[:, 0] + 1j * points[:, 1]
    least = np.abs(places - corners[0])
    for start, step in zip(corners, np.diff(corners), strict=False):
        if step:
            offset = places - start
            least = np.minimum(least, np.abs(offset - step * (offset * (1 / step)).real.clip(0, 1)))
    return least


def _tame(points: Floats) -> Floats:
    low, high = usual_range(points)
    return points[((low <= points) & (points <= high)).all(axis=1)]
