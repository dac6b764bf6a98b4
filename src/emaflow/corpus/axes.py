"""Which way one placement's axes point, compared with another's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import sensor_columns

UPRIGHT = np.eye(2)
_RIGHT_ANGLES = [
    np.diag([x, y])[order] for order in ([0, 1], [1, 0]) for y in (1.0, -1.0) for x in (1.0, -1.0)
]
LEAST_LAYOUT_MM = 5.0
# Mouths differ, so a tilt up to this is left alone. Under four sensors, their layout tells much less.
NATURAL_DEGREES, DOUBTFUL_DEGREES = 15.0, 35.0
# A layout fits clearly better if its squared misfit falls this many times, and by this share of its size.
BETTER_FIT, LEAST_GAIN = 2.5, 0.1


@dataclass(frozen=True, eq=False)
class Posture:
    """Where the sensors sit, and how they move together.

    Attributes:
        mean: (channels,); NaN for one that was never measured.
        covariance: (channels, channels).
    """

    channels: tuple[str, ...]
    mean: Floats
    covariance: Floats

    @staticmethod
    def of(channels: tuple[str, ...], positions: Floats) -> "Posture":
        present = np.isfinite(positions).astype(np.float64)
        counts = present.sum(axis=0)
        mean = np.nansum(positions, axis=0) / np.where(counts > 0, counts, np.nan)
        deviations = np.nan_to_num(positions - mean)
        return Posture(channels, mean, deviations.T @ deviations / np.maximum(present.T @ present, 1))

    @property
    def spread(self) -> Floats:
        return np.sqrt(np.maximum(np.diag(self.covariance), 1e-12))

    @property
    def correlation(self) -> Floats:
        return self.covariance / np.outer(self.spread, self.spread)

    def turned(self, turn: Floats) -> "Posture":
        covariance = turned(turned(self.covariance, self.channels, turn).T, self.channels, turn)
        return Posture(self.channels, turned(self.mean, self.channels, turn), covariance)


def turned(values: Floats, channels: Sequence[str], turn: Floats) -> Floats:
    """Apply a (2, 2) matrix to each sensor's x and y in (..., channels) values."""
    if np.array_equal(turn, UPRIGHT):
        return values
    pairs = np.array(list(sensor_columns(channels).values()))
    result = values.copy()
    result[..., pairs] = values[..., pairs] @ turn.T
    return result


def speaker_turn(own: Posture, reference: Posture) -> Floats:
    """The reflection or rotation that makes one speaker's axes point as another's do.

    It lays the sensors over the other's (orthogonal Procrustes), at right angles if that is nearly as good.
    """
    comparison = _Comparison(own, reference)
    if not comparison.has_layout:
        return UPRIGHT
    left, _, right = np.linalg.svd(comparison.target.T @ comparison.points)
    # Sensors in a row look the same in a mirror, so the lesser change stands unless the other is clear.
    lesser, greater = sorted(
        (left @ np.diag([1, sign]) @ right for sign in (1, -1)), key=lambda t: -t.trace()
    )
    fitted = greater if comparison.fits_better(greater, lesser) else lesser
    square = max(_RIGHT_ANGLES, key=lambda turn: np.sum(turn * fitted))
    tilt = np.degrees(np.arccos(min(np.sum(square * fitted) / 2, 1)))
    return (
        square if tilt <= (NATURAL_DEGREES if len(comparison.points) >= 4 else DOUBTFUL_DEGREES) else fitted
    )


def session_turn(own: Posture, reference: Posture) -> Floats:
    """The same within a speaker, where sensors that were glued elsewhere can look like a tilt.

    But one speaker's sensors move together in the same way wherever they sit, so that has a veto.
    """
    comparison, fitted = _Comparison(own, reference), speaker_turn(own, reference)
    if not comparison.has_layout:
        return UPRIGHT
    square = max(_RIGHT_ANGLES, key=lambda turn: np.sum(turn * fitted))
    best = square if comparison.favours(square, UPRIGHT) else UPRIGHT
    return fitted if comparison.favours(fitted, best) else best


class _Comparison:
    """Two postures, with the layouts of their sensors centred and of unit size."""

    def __init__(self, own: Posture, reference: Posture) -> None:
        self._own, self._reference = own, reference
        pairs = np.array(list(sensor_columns(own.channels).values()), int).reshape(-1, 2)
        pairs = pairs[np.isfinite(own.mean + reference.mean)[pairs].all(axis=1)]
        layouts = [
            mean[pairs] - mean[pairs].sum(axis=0) / max(len(pairs), 1) for mean in (own.mean, reference.mean)
        ]
        # Tracks that were centred on their means have none.
        self.has_layout = all(np.abs(layout).max(initial=0) > LEAST_LAYOUT_MM for layout in layouts)
        self.points, self.target = (layout / max(float(np.linalg.norm(layout)), 1) for layout in layouts)

    def fits_better(self, turn: Floats, other: Floats) -> bool:
        misfit, others = (np.sum((self.points @ each.T - self.target) ** 2) for each in (turn, other))
        return bool(misfit < min(others / BETTER_FIT, others - LEAST_GAIN))

    def favours(self, turn: Floats, other: Floats) -> bool:
        return self.fits_better(turn, other) and self._discord(turn) <= self._discord(other) + 1e-9

    def _discord(self, turn: Floats) -> float:
        return float(np.sum((self._own.turned(turn).correlation - self._reference.correlation) ** 2))


def describe_turn(turn: Floats) -> str:
    """What is the matter with the axes that need this turn."""
    if np.count_nonzero(turn) > 2:
        angle = np.degrees(np.arccos(np.abs(turn[0, 0])))
        return f"the axes are {'mirrored and ' * int(np.linalg.det(turn) < 0)}tilted by {angle:.0f} degrees"
    if turn[0, 0] == 0:
        return "x and y have changed places"
    flipped = [axis for axis, sign in zip("xy", np.diag(turn), strict=True) if sign < 0]
    return f"{' and '.join(flipped)} point{'s' * (len(flipped) == 1)} the other way"
