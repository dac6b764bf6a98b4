"""A recording as the networks' input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.floor import TOP_HZ
from emaflow.features.level import SPEECH_RMS, normalise
from emaflow.features.mel import log_mel
from emaflow.neural.encoder import Projection, encode, fit_projection
from emaflow.neural.ensemble import Inputs, Scaler, fit_scaler

_BANDS, _CEPSTRA = 64, 30
_KNEE_HZ = 3000.0  # the mel scale's is 700 Hz, which spends too much on the harmonics of the voice
_SPEECH_RANGE_DB = 20.0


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
    encoded: Singles | None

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


def analyse(samples: Floats, encoder: str | None) -> AcousticFeatures:
    samples = normalise(samples)
    bands = log_mel(samples, _BANDS)
    basis = _cosines()
    power = np.exp(bands) @ basis[:, 0] / basis[:, 0].sum()
    loud = power >= min(SPEECH_RMS**2 * 10 ** (-_SPEECH_RANGE_DB / 10), power.max())
    return AcousticFeatures(bands @ basis, loud, encode(encoder, samples) if encoder else None)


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


def _cosines() -> Singles:
    """(bands, order): a cosine transform along a frequency axis that is nearer to linear than mel."""
    hertz = 700 * np.expm1(np.linspace(0, np.log1p(TOP_HZ / 700), _BANDS + 2)[1:-1])
    widths = np.gradient(np.log1p(hertz / _KNEE_HZ))
    places = (widths.cumsum() - widths / 2) / widths.sum()
    return (np.cos(np.pi * np.outer(places, np.arange(_CEPSTRA))) * widths[:, None]).astype(np.float32)
