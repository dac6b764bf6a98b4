"""The streams that HMMs model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from emaflow.core.arrays import Floats, Ints

EMA = "ema"

# Weights on the previous, current and next frame.
WINDOWS = np.array([[0.0, 1.0, 0.0], [-0.5, 0.0, 0.5], [1.0, -2.0, 1.0]])


@dataclass(frozen=True)
class Stream:
    """One stream of observations.

    Attributes:
        order: Static values per frame.
        windows: 1 for statics alone, 2 with deltas, 3 with delta-deltas too.
        multi_space: Whether each dimension is voiced or unvoiced (NaN), with a voicing weight of its own.
    """

    name: str
    order: int
    windows: int
    multi_space: bool = False

    @property
    def width(self) -> int:
        """Values per observation: all statics, then all deltas, then all delta-deltas."""
        return self.order * self.windows


def first_columns(streams: Sequence[Stream]) -> dict[str, int]:
    """Where each stream starts when they stand side by side."""
    starts = accumulate((stream.width for stream in streams), initial=0)
    return {stream.name: start for stream, start in zip(streams, starts, strict=False)}


@dataclass(frozen=True)
class FeatureSet:
    """A paper's frame rate, acoustic streams and HMM size. Frame t is centred on `t * frame_s`."""

    frame_s: float
    states: int
    acoustic: tuple[Stream, ...]

    def articulatory(self, channels: int) -> Stream:
        return Stream(EMA, channels, self.acoustic[0].windows)

    def frames(self, duration_s: float) -> int:
        return int(duration_s / self.frame_s + 1e-6) + 1

    def frame_boundaries(self, boundaries_s: Floats, frames: int) -> Ints:
        """Phone boundaries in frames, from 0 to `frames`, moved as needed to give every state a frame."""
        needed = np.arange(len(boundaries_s)) * self.states
        spare = np.rint(boundaries_s / self.frame_s).astype(np.int64) - needed
        spare[0], spare[-1] = 0, frames - needed[-1]
        spare = spare.clip(0, spare[-1])
        # A short phone borrows from both sides alike.
        return needed + (np.maximum.accumulate(spare) + np.minimum.accumulate(spare[::-1])[::-1]) // 2


FEATURE_SETS = {
    "lsf": FeatureSet(0.005, 5, (Stream("lsf", 41, 3), Stream("f0", 1, 3, multi_space=True))),
    "mfcc": FeatureSet(0.010, 3, (Stream("mfcc", 13, 2),)),
}
