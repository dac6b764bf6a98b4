"""From a recording's analysis to the networks' input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.neural.analysis import Analysis
from emaflow.neural.ensemble import STACKED, Inputs, Scaler, between, fit_scaler
from emaflow.neural.projection import Projection, fit_projection

_COLOUR_REMOVED = 0.5  # a sentence's mean spectrum is partly its microphone, and partly its sounds
_SIZE_BESIDE_ENCODER, _SUMMARY_BESIDE_ENCODER = 0.4, 0.6
_BACKGROUND_CEPSTRA, _BACKGROUND_PERCENTILE = 10, 15
_AROUND_SPEECH, _FAINT_SPEECH = 20, 8  # frames; closures and weak consonants lie that near to loud ones


@dataclass(frozen=True, eq=False)
class AcousticNormaliser:
    """Scales the features, and sums a recording up so that the networks can allow for how it was made.

    Attributes:
        average: Of the mean cepstra of the speech.
        background: Of those of the quietest frames. Format 1 has none, leaves the cepstra their mean, and
            gives the encoder's states as part of each frame.
    """

    cepstra: Scaler
    average: Scaler
    projection: Projection | None
    background: Scaler | None = None

    def inputs(self, analysis: Analysis, frames: int) -> Inputs:
        rows = np.arange(frames).clip(max=len(analysis["cepstra"]) - 1)
        cepstra, loud, average = analysis["cepstra"][rows], analysis["loud"][rows], _average(analysis)
        states = self.projection(analysis["encoded"]) if self.projection else None
        if self.background is None:
            extra = [] if states is None else [between(states, np.arange(frames) / STACKED)]
            return Inputs(np.hstack([self.cepstra(cepstra), *extra]), self.average(average), loud)
        values = self.cepstra(cepstra - _COLOUR_REMOVED * (average - self.average.centre))
        summary = np.r_[self.average(average), self.background(_background(analysis))]
        speech = np.convolve(loud, np.ones(2 * _FAINT_SPEECH + 1))[_FAINT_SPEECH:-_FAINT_SPEECH] > 0
        return Inputs(values, summary, speech, states)


def fit_normaliser(
    versions: Sequence[Sequence[Analysis]], encoder: str | None, base: AcousticNormaliser | None
) -> AcousticNormaliser:
    """With `base`, the inputs keep the form and the projection that its networks know.

    Args:
        versions: For each recording, its analysis and then those of its copies.
    """
    projection = base.projection if base else None
    if encoder and not projection:
        projection = fit_projection(encoder, [[each["encoded"] for each in own] for own in versions])
    cepstra = fit_scaler(
        np.vstack([clean["cepstra"][clean["loud"]] for clean, *_ in versions]), whitening=0.5
    )

    def summary_scaler(values: Sequence[Sequence[Singles]]) -> Scaler:
        centre, scale = np.mean([own[0] for own in values], axis=0), np.vstack(values).std(axis=0)
        # A few recordings may be more alike than any new one will be.
        scale = np.maximum(scale, cepstra.scale[: len(scale)] / 20)
        return Scaler(centre, scale / _SUMMARY_BESIDE_ENCODER if encoder else scale)

    average, background = (
        summary_scaler([list(map(part, own)) for own in versions]) for part in (_average, _background)
    )
    if base and not base.background:
        return AcousticNormaliser(cepstra, average, projection)
    size = _SIZE_BESIDE_ENCODER if encoder else 1
    return AcousticNormaliser(Scaler(cepstra.centre, cepstra.scale / size), average, projection, background)


def around_speech(analysis: Analysis) -> slice:
    """The frames that say how a recording was made. Silence added at its ends must change nothing."""
    loud = np.flatnonzero(analysis["loud"])
    return slice(max(loud[0] - _AROUND_SPEECH, 0), loud[-1] + _AROUND_SPEECH + 1)


def _average(analysis: Analysis) -> Singles:
    return analysis["cepstra"][analysis["loud"]].mean(axis=0)


def _background(analysis: Analysis) -> Singles:
    cepstra = analysis["cepstra"][around_speech(analysis), :_BACKGROUND_CEPSTRA]
    return cepstra[cepstra[:, 0] <= np.percentile(cepstra[:, 0], _BACKGROUND_PERCENTILE)].mean(axis=0)
