"""The palate as a line of points: an estimate of it, and the distance to it."""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats

TRIMMED = 0.002  # the share of a sensor's positions that may lie beyond the hull in any one direction
DIRECTIONS = np.radians(np.arange(30, 151, 3))
POINTS = 33
AMPLE_FRAMES = 30_000
BLOCK = 12_000  # pairs of a point and a segment: what stays in the cache


def estimate_palate(tongue: Sequence[Floats]) -> Floats:
    """The upper convex hull of the tongue's positions, from front to back.

    A hull is bounded in each direction by its furthest point. Here a high quantile stands for that point,
    so that no wild sample lifts it.

    Args:
        tongue: Each sensor's finite (frames, 2) positions, forwards and upwards.
    """
    clouds = [_tame(points[:: 1 + len(points) // AMPLE_FRAMES]) for points in tongue]
    normals = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    reach = np.max([np.quantile(normals @ points.T, 1 - TRIMMED, axis=1) for points in clouds], axis=0)
    ends = np.array([np.quantile(points[:, 0], [TRIMMED, 1 - TRIMMED]) for points in clouds])
    forwards = np.linspace(ends.max(), ends.min(), POINTS)
    upwards = ((reach - np.outer(forwards, normals[:, 0])) / normals[:, 1]).min(axis=1)
    return np.column_stack([forwards, upwards])


def distance_to(line: Floats, points: Floats) -> Floats:
    """The least distance from each of (frames, 2) points to the line through (corners, 2) others."""
    starts, steps = line.T[:, :, None], np.diff(line, axis=0, append=line[-1:]).T[:, :, None]
    inverse = steps / np.maximum((steps**2).sum(axis=0), 1e-12)
    least, block = np.empty(len(points)), 1 + BLOCK // len(line)
    for first in range(0, len(points), block):
        x, y = (points[first : first + block, axis] - starts[axis] for axis in (0, 1))
        along = (x * inverse[0] + y * inverse[1]).clip(0, 1)
        least[first : first + block] = ((x - along * steps[0]) ** 2 + (y - along * steps[1]) ** 2).min(axis=0)
    return np.sqrt(least)


def _tame(points: Floats) -> Floats:
    """Without those so far from the rest that they are tracking errors."""
    low, high = np.quantile(points, [0.05, 0.95], axis=0)
    margin = np.maximum(high - low, 2.0)
    return points[((low - margin <= points) & (points <= high + margin)).all(axis=1)]
