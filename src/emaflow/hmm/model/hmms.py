"""Left-to-right multistream HMMs as pools of Gaussians, and the units that point into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.features.streams import Stream


@dataclass(frozen=True, eq=False)
class Gaussians:
    """The diagonal Gaussians of one stream, a row for each leaf.

    Attributes:
        mean, variance: (leaves, width).
        floor: (width,), the least variance.
        voiced: (leaves, width), the weight of the voiced space; None in a plain stream.
    """

    mean: Floats
    variance: Floats
    floor: Floats
    voiced: Floats | None = None

    def __getitem__(self, rows: slice | Ints) -> "Gaussians":
        voiced = None if self.voiced is None else self.voiced[rows]
        return Gaussians(self.mean[rows], self.variance[rows], self.floor, voiced)

    @staticmethod
    def stack(parts: Sequence["Gaussians"]) -> "Gaussians":
        voiced = [part.voiced for part in parts if part.voiced is not None]
        mean, variance = (
            np.vstack([part.mean for part in parts]),
            np.vstack([part.variance for part in parts]),
        )
        return Gaussians(mean, variance, parts[0].floor, np.vstack(voiced) if voiced else None)


@dataclass(frozen=True, eq=False)
class Dependency:
    """Ling's eq. 14: the mean of `stream` moves by A x, where x is the frame's EMA observation.

    Attributes:
        blocks: (transforms, windows, order of `stream`, EMA channels), the diagonal blocks of each A.
        of_leaf: (leaves of `stream`,), the transform that each leaf uses.
    """

    stream: str
    blocks: Singles
    of_leaf: Ints

    @cached_property
    def transposed(self) -> Singles:
        """(transforms, windows, EMA channels, order of `stream`)."""
        return np.ascontiguousarray(self.blocks.swapaxes(2, 3), np.float32)


@dataclass(frozen=True, eq=False)
class Hmms:
    """A set of HMMs without skips.

    Attributes:
        gaussians: By stream name.
        stay: (transition sets, states), self-loop probabilities.
    """

    streams: tuple[Stream, ...]
    gaussians: dict[str, Gaussians]
    stay: Floats
    dependency: Dependency | None = None

    @property
    def states(self) -> int:
        return self.stay.shape[1]

    def stream(self, name: str) -> Stream:
        return next(stream for stream in self.streams if stream.name == name)

    def only(self, *names: str) -> "Hmms":
        """The marginal HMMs over some streams, which must not be tied to others by a dependency."""
        streams = tuple(stream for stream in self.streams if stream.name in names)
        gaussians = {stream.name: self.gaussians[stream.name] for stream in streams}
        return replace(self, streams=streams, gaussians=gaussians, dependency=None)


@dataclass(frozen=True, eq=False)
class Units:
    """Phones in context, each resolved to the parameters that it uses. Engines never see a phone's name.

    Attributes:
        leaves: By stream name, (units, states) rows of that stream's Gaussians. May hold further streams.
        transitions: (units,) rows of `Hmms.stay`.
    """

    leaves: dict[str, Ints]
    transitions: Ints

    def __len__(self) -> int:
        return len(self.transitions)
