"""What prediction hands to evaluation."""

from dataclasses import dataclass

import numpy as np

from emaflow.arrays import Floats
from emaflow.conditions import Condition
from emaflow.corpus.records import Fold
from emaflow.track import Track
from emaflow.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answer for one utterance.

    Attributes:
        alignment: The timed phones behind the track, given or recognised; None if the model uses none.
        earlier_rounds: The positions after each round of generation but the last, on the track's frames.
        half_width: (frames, channels), half the width of the 90% interval in mm, if the model gives one.
        aligned: False if no path was found, so that the phones were spread evenly.
        first_alignment: The alignment before any realignment, if there was any.
    """

    track: Track
    alignment: Transcript | None = None
    earlier_rounds: tuple[Floats, ...] = ()
    half_width: Floats | None = None
    aligned: bool = True
    first_alignment: Transcript | None = None

    def with_intervals(self) -> Track:
        """The track, followed by CHANNEL_low and CHANNEL_high for each channel."""
        assert self.half_width is not None
        track = self.track
        ends = np.stack([track.positions - self.half_width, track.positions + self.half_width], axis=2)
        names = [f"{channel}_{end}" for channel in track.channels for end in ("low", "high")]
        return Track(
            track.times, (*track.channels, *names), np.hstack([track.positions, ends.reshape(len(ends), -1)])
        )


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """How context classes were learnt: `linkage` is SciPy's matrix over `phones`."""

    group: str
    phones: tuple[str, ...]
    linkage: Floats


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One condition's predictions for the test side of one fold, and facts about its model.

    Attributes:
        training_mean: (channels,), in mm.
        natural: By id, the alignment of the measured EMA by this model (Ling's Table 2); for analysis only.
        leaves: Gaussians per stream; empty for a model without HMMs.
        models: The phones or allophones seen in training.
        unaligned_training: Training recordings for which no path was found.
        substitutes: For each test phone that training lacked, what took its place.
        at_minimum: The share of training phones at the least length that the HMMs allow.
    """

    condition: Condition
    engine: str
    fold: Fold
    predictions: dict[str, Prediction]
    training_mean: Floats
    natural: dict[str, Transcript]
    leaves: dict[str, int]
    models: int
    unaligned_training: tuple[str, ...]
    substitutes: dict[str, str]
    at_minimum: float
    context_classes: tuple[tuple[str, ...], ...] = ()
    dendrograms: tuple[Dendrogram, ...] = ()
