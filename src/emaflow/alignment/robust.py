"""An aligner that holds in other rooms, in noise and on the telephone.

It learns from phones that are timed already, in recordings and in degraded copies of them, and from a
pretrained encoder's states where there are any.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from emaflow.alignment.acoustic_model import loud
from emaflow.alignment.agreement import agreement
from emaflow.alignment.aligner import AlignerInput, ForcedAligner, train_aligner
from emaflow.core.arrays import Array, Singles
from emaflow.core.transcript import Transcript

_CEPSTRA, _COMPONENTS = 14, 64
_MOST_FRAMES = 150_000  # more teach it no more
_CONTEXT = 3  # frames to either side
_JUDGED = 20  # recordings, to find the usual agreement
# The least agreement is half the usual, but no more than other sentences reach with cepstra or an encoder.
_HIGHEST_BARS = (0.4, 0.65)

Analysis = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class RobustAligner:
    """An aligner, and how its frames come from "power" and "cepstra" at 100 Hz, and "encoded" at 50 Hz.

    Attributes:
        directions: (width, components), the principal ones of the encoder's states.
    """

    aligner: ForcedAligner
    directions: Singles | None

    def example(self, analysis: Analysis, transcript: Transcript) -> AlignerInput:
        return AlignerInput(_frames(analysis, self.directions), transcript)

    def timed(self, analysis: Analysis, transcript: Transcript) -> Transcript | None:
        """The phones with the recording's times; None if it is too short for them."""
        timing = self.aligner.align(self.example(analysis, transcript))
        return None if timing is None else replace(transcript, boundaries=timing.boundaries)


def train_robust_aligner(examples: Iterable[tuple[Analysis, Transcript]]) -> RobustAligner:
    """Learn from analyses with their timed phones. The examples should come in no order, as it may stop."""
    kept, frames = [], 0
    for analysis, transcript in examples:
        kept.append((analysis, transcript))
        if (frames := frames + len(analysis["cepstra"])) > _MOST_FRAMES:
            break
    directions = None
    if "encoded" in kept[0][0]:
        states = np.vstack([analysis["encoded"][::4] for analysis, _ in kept], dtype=np.float32)
        states -= states.mean(axis=0)
        directions = np.linalg.eigh(states.T @ states)[1][:, -_COMPONENTS:].copy()
    inputs = [AlignerInput(_frames(analysis, directions), transcript) for analysis, transcript in kept]
    columns = tuple(range(inputs[0].mfcc.shape[1]))
    aligner = train_aligner(inputs, columns=columns)
    if (usual := _usual_agreement(inputs, columns)) is not None:
        aligner = replace(aligner, least_agreement=min(usual / 2, _HIGHEST_BARS[directions is not None]))
    return RobustAligner(aligner, directions)


def _usual_agreement(examples: list[AlignerInput], columns: tuple[int, ...]) -> float | None:
    """The median for sentences that an aligner has not heard. It grows with the corpus."""
    held_out = set(sorted({example.transcript.phones for example in examples})[1::4])
    unheard = [example for example in examples if example.transcript.phones in held_out]
    aligner = train_aligner([each for each in examples if each.transcript.phones not in held_out], 1, columns)
    found = [agreement(aligner, example) for example in unheard[:: len(unheard) // _JUDGED + 1]]
    judged = [value for value in found if value is not None]
    return float(np.median(judged)) if judged else None


def _frames(analysis: Analysis, directions: Singles | None) -> Singles:
    """Log power and cepstra, less the recording's colour; then the encoder's states, or else the context."""
    cepstra = analysis["cepstra"][:, :_CEPSTRA]
    levels = np.log(analysis["power"][: len(cepstra), None])
    speech = loud(levels)
    levels, cepstra = levels - levels[speech].mean(), cepstra - cepstra[speech].mean(axis=0)
    if directions is None:
        padded = np.pad(cepstra, ((_CONTEXT, _CONTEXT), (0, 0)), "edge")
        return np.hstack([levels, cepstra, padded[: len(cepstra)], padded[-len(cepstra) :]])
    steps = analysis["encoded"] @ directions
    below, above = (((np.arange(len(cepstra)) + up) // 2).clip(max=len(steps) - 1) for up in (0, 1))
    return np.hstack([levels, cepstra, (steps[below] + steps[above]) / 2])
