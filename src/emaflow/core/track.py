"""Sensor positions over time."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Track:
    """Sensor positions over one utterance.

    Attributes:
        times: (frames,), increasing, in seconds on the audio's clock.
        channels: One name per column, such as "T1_x".
        positions: (frames, channels), in mm; NaN where a sensor dropped out.
    """

    times: Floats
    channels: tuple[str, ...]
    positions: Floats

    def at(self, times: Floats) -> Floats:
        """Interpolate linearly, holding the first and last positions outside the track."""
        return np.column_stack([np.interp(times, self.times, column) for column in self.positions.T])
