"""Additive statistics, which serve re-estimation and tree building alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.features.streams import Stream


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

    @staticmethod
    def zeros(stream: Stream, rows: int) -> "Moments":
        shape = (rows, stream.width)
        voiced = np.zeros(shape) if stream.multi_space else None
        return Moments(np.zeros(rows), np.zeros(shape), np.zeros(shape), voiced)

    @staticmethod
    def of_samples(samples: Floats) -> "Moments":
        """A row for each row of plain samples."""
        return Moments(np.ones(len(samples)), samples, samples**2)

    def map(self, change: Callable[[Floats], Floats]) -> "Moments":
        voiced = None if self.voiced is None else change(self.voiced)
        return Moments(change(self.occupancy), change(self.total), change(self.squares), voiced)

    def __getitem__(self, rows: slice | Ints) -> "Moments":
        return self.map(lambda sums: sums[rows])

    def pooled(self, group_of_row: Ints, groups: int) -> "Moments":
        from scipy.sparse import csr_array  # slow to import, and needless for prediction

        rows = len(group_of_row)
        membership = csr_array((np.ones(rows), (group_of_row, np.arange(rows))), shape=(groups, rows))
        return self.map(lambda sums: membership @ sums)

    def __add__(self, other: "Moments") -> "Moments":
        voiced = None if self.voiced is None or other.voiced is None else self.voiced + other.voiced
        return Moments(
            self.occupancy + other.occupancy, self.total + other.total, self.squares + other.squares, voiced
        )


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

    def __add__(self, other: "CrossMoments") -> "CrossMoments":
        return CrossMoments(self.x + other.x, self.xx + other.xx, self.xy + other.xy)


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

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(
            {name: moments + other.moments[name] for name, moments in self.moments.items()},
            self.visits + other.visits,
            self.occupancy + other.occupancy,
            self.log_likelihood + other.log_likelihood,
            self.skipped + other.skipped,
            self.cross + other.cross if self.cross and other.cross else None,
        )
