"""Additive statistics, which serve re-estimation and tree building alike."""

from dataclasses import dataclass

from emaflow.arrays import Floats


@dataclass(frozen=True, eq=False)
class Moments:
    """Posterior-weighted sums over the frames of one stream, a row for each Gaussian or context.

    Attributes:
        occupancy: (rows,), in frames.
        total, squares: (rows, width), sums of x and of x squared; over voiced frames if multi-space.
        voiced: (rows, width), the occupancy of the voiced space; None in a plain stream.
    """

    occupancy: Floats
    total: Floats
    squares: Floats
    voiced: Floats | None = None


@dataclass(frozen=True, eq=False)
class CrossMoments:
    """What a dependent stream y needs of the EMA x, per leaf of y and delta window.

    Attributes:
        x: (leaves, windows, channels).
        xx: (leaves, windows, channels, channels).
        xy: (leaves, windows, channels, order of y).
    """

    x: Floats
    xx: Floats
    xy: Floats


@dataclass(frozen=True, eq=False)
class Statistics:
    """The result of an E step.

    Attributes:
        moments: By stream name.
        visits: (transition sets,), how many phones used each.
        occupancy: (transition sets, states), in frames.
        log_likelihood: In nats, over the utterances that have a path.
        skipped: Ids of the utterances without a path, which add nothing.
    """

    moments: dict[str, Moments]
    visits: Floats
    occupancy: Floats
    log_likelihood: float
    skipped: tuple[str, ...] = ()
    cross: CrossMoments | None = None
