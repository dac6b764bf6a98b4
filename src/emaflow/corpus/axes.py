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
# A turn must cut the layout's squared misfit this many times, by at least this share of its squared size.
BETTER_FIT, LEAST_GAIN = 3.0, 0.12
LEAST_LAYOUT_MM = 5.0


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


def find_turn(own: Posture, reference: Posture) -> Floats:
    """The reflection or rotation that makes `own` point as `reference` does; `UPRIGHT` if in any doubt.

    The layout of the sensors proposes it (orthogonal Procrustes, right angles first). Mouths differ, and
    sensors are glued at other places, so the way that they move together must not speak against it.
    """
    pairs = np.array(list(sensor_columns(own.channels).values()), int).reshape(-1, 2)
    pairs = pairs[np.isfinite(own.mean + reference.mean)[pairs].all(axis=1)]
    if len(pairs) < 2:
        return UPRIGHT
    points, target = (mean[pairs] - mean[pairs].mean(axis=0) for mean in (own.mean, reference.mean))
    if min(np.abs(points).max(), np.abs(target).max()) < LEAST_LAYOUT_MM:  # centred on their means
        return UPRIGHT
    points, target = points / np.linalg.norm(points), target / np.linalg.norm(target)

    def misfit(turn: Floats) -> float:
        return float(np.sum((points @ turn.T - target) ** 2))

    def discord(turn: Floats) -> float:
        return round(float(np.sum((own.turned(turn).correlation - reference.correlation) ** 2)), 6)

    left, _, right = np.linalg.svd(target.T @ points)
    best = UPRIGHT
    for turn in (min(_RIGHT_ANGLES, key=misfit), left @ right):
        fits = misfit(turn) < min(misfit(best) / BETTER_FIT, misfit(best) - LEAST_GAIN)
        if fits and discord(turn) <= discord(best):
            best = turn
    return best


def describe_turn(turn: Floats) -> str:
    """What is the matter with the axes that need this turn."""
    if np.count_nonzero(turn) > 2:
        angle = np.degrees(np.arccos(np.abs(turn[0, 0])))
        return f"the axes are {'mirrored and ' * int(np.linalg.det(turn) < 0)}tilted by {angle:.0f} degrees"
    if turn[0, 0] == 0:
        return "x and y have changed places"
    flipped = [axis for axis, sign in zip("xy", np.diag(turn), strict=True) if sign < 0]
    return f"{' and '.join(flipped)} point{'s' * (len(flipped) == 1)} the other way"
