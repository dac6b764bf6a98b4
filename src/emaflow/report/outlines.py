"""Smooth shapes that are a fixed linear function of the articulators' movement.

The page and the GIF only apply these functions, so both draw the same head. A point is a complex number:
forwards + upwards * 1j, in mm.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emaflow.core.arrays import Floats

Points = NDArray[np.complex128]
# A point's place at rest, and the share that it follows of each articulator's movement.
Knot = tuple[complex, Mapping[int, float]]


@dataclass(frozen=True, eq=False)
class Outline:
    """A chain of cubic Bézier curves, whose control points are `rest + weights @ movement`.

    Attributes:
        weights: (points, articulators).
        fill: The colour of a closed shape; None for a line, which takes its track's colour.
        sensors: Those without which the outline is only a guess.
    """

    name: str
    rest: Points
    weights: Floats
    fill: str | None
    edge: str | None
    sensors: tuple[str, ...]

    def curve(self, movement: Points, steps: int = 6) -> Points:
        """Points along it, close enough to be joined by straight lines."""
        controls = self.rest + self.weights @ movement
        along = np.linspace(0, 1, steps + 1)[:, None]
        blend = np.array([1, 3, 3, 1]) * along ** np.arange(4) * (1 - along) ** np.arange(3, -1, -1)
        return (np.lib.stride_tricks.sliding_window_view(controls, 4)[::3] @ blend.T).ravel()


def spline(knots: Sequence[Knot], articulators: int, closed: bool) -> tuple[Points, Floats]:
    """The `rest` and `weights` of a smooth curve through the knots.

    Each tangent is shared out by the lengths of the chords beside it, so that a short chord makes no loop.
    """
    rest = np.array([place for place, _ in knots])
    shares = np.array([[follows.get(part, 0.0) for part in range(articulators)] for _, follows in knots])
    spans = np.arange(len(knots) if closed else len(knots) - 1)[:, None] + np.arange(-1, 3)
    spans = spans % len(knots) if closed else spans.clip(0, len(knots) - 1)
    before, chord, after = (np.abs(np.diff(rest[spans])) + 1e-6).T[..., None]
    previous, start, end, following = np.eye(len(knots))[spans.T]
    leaving = start + (end - previous) * chord / (before + chord) / 3
    arriving = end - (following - start) * chord / (chord + after) / 3
    blend = np.vstack([start[:1], np.stack([leaving, arriving, end], axis=1).reshape(-1, len(knots))])
    return blend @ rest, blend @ shares


def as_points(pairs: Floats, facing: Floats) -> Points:
    """From (..., 2) positions in a track's own coordinates."""
    return pairs[..., 0] * facing[0] + 1j * pairs[..., 1] * facing[1]
