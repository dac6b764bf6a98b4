"""A model's answer."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's answer for one utterance.

    Attributes:
        alignment: The timed phones behind the track, given or recognised; None if the model uses none.
        earlier_rounds: The positions after each round of generation but the last, on the track's frames.
        half_width: (frames, channels), half the width of the 90% interval in mm, if the model gives one.
        aligned: False if no path was found, so that the phones were spread evenly.
        first_alignment: The alignment before any realignment, if there was any.
        doubts: Why the input may lie outside what the model knows, each as a sentence for the user.
    """

    track: Track
    alignment: Transcript | None = None
    earlier_rounds: tuple[Floats, ...] = ()
    half_width: Floats | None = None
    aligned: bool = True
    first_alignment: Transcript | None = None
    doubts: tuple[str, ...] = ()

    def with_intervals(self) -> Track:
        """The track, followed by CHANNEL_low and CHANNEL_high for each channel."""
        assert self.half_width is not None
        track = self.track
        ends = np.stack([track.positions - self.half_width, track.positions + self.half_width], axis=2)
        names = [f"{channel}_{end}" for channel in track.channels for end in ("low", "high")]
        return Track(
            track.times, (*track.channels, *names), np.hstack([track.positions, ends.reshape(len(ends), -1)])
        )
