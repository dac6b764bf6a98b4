"""A recording as the networks' input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Singles
from emaflow.neural.ensemble import Inputs, Scaler, fit_scaler
from emaflow.neural.projection import Projection, fit_projection


@dataclass(frozen=True, eq=False)
class AcousticFeatures:
    """The features of one recording, which need no training.

    Attributes:
        cepstra: (frames, order).
        loud: (frames,), true for one frame at least.
        encoded: A pretrained encoder's (steps, width) states, if there is one.
    """

    cepstra: Singles
    loud: Bools
    encoded: Singles | None = None

    @property
    def average(self) -> Singles:
        """Of the loud frames only, so that silence around the speech changes nothing."""
        return self.cepstra[self.loud].mean(axis=0)


@dataclass(frozen=True, eq=False)
class AcousticNormaliser:
    """Scales a speaker's features."""

    cepstra: Scaler
    average: Scaler
    projection: Projection | None

    @property
    def encoder(self) -> str | None:
        return self.projection.encoder if self.projection else None

    def inputs(self, sound: AcousticFeatures, frames: int) -> Inputs:
        rows = np.arange(frames).clip(max=len(sound.cepstra) - 1)
        values = self.cepstra(sound.cepstra[rows])
        if self.projection and sound.encoded is not None:
            values = np.hstack([values, self.projection.frames(sound.encoded, frames)])
        return Inputs(values, self.average(sound.average), sound.loud[rows])


def fit_normaliser(
    sounds: Sequence[AcousticFeatures], encoder: str | None, base: AcousticNormaliser | None
) -> AcousticNormaliser:
    """A base model's networks know the directions of its projection, so that is kept."""
    projection = base.projection if base else None
    if encoder and not projection:
        projection = fit_projection(encoder, [sound.encoded for sound in sounds if sound.encoded is not None])
    cepstra = fit_scaler(np.vstack([sound.cepstra[sound.loud] for sound in sounds]), whitening=0.5)
    average = fit_scaler(np.stack([sound.average for sound in sounds]))
    # A few recordings may be more alike than any new one will be.
    return AcousticNormaliser(
        cepstra, Scaler(average.centre, np.maximum(average.scale, cepstra.scale / 20)), projection
    )
