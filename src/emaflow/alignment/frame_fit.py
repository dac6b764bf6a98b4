"""How well phones fit audio of the kind that the aligner learnt from. It is quick enough for a corpus."""

import numpy as np

from emaflow.alignment.acoustic_model import ANY_SPEECH, SILENCE, frame_features, loud
from emaflow.alignment.aligner import FRAME_S, AlignerInput, ForcedAligner
from emaflow.alignment.chain import PARTS
from emaflow.alignment.duration_prior import SHORTEST
from emaflow.alignment.pieces import expect

_ACOUSTIC_SCALE = 0.2
_PAUSE_NATS = 10.0


def frame_fit(aligner: ForcedAligner, example: AlignerInput) -> float:
    """1 if each frame has its likeliest phone; 0 if the phones tell no more than speech from silence.

    The phones keep their own times if they have any. If not, they may pause anywhere.
    """
    model, times = aligner.acoustic_model, example.transcript.boundaries
    features, units = frame_features(example.mfcc, aligner.columns), aligner.units(example.transcript)
    if SHORTEST * len(units) > len(features):
        return 0.0
    scores = model.weights @ features.T
    neutral = np.maximum(scores[SILENCE, 0], scores[ANY_SPEECH, 0]).sum()
    if times is None:
        gaps = np.arange(len(units) + 1)
        pause_nats = np.insert(np.zeros(len(units)), gaps, _PAUSE_NATS)
        chain = aligner.duration_prior.chain(
            np.insert(units, gaps, SILENCE), pause_nats, loud(features).sum()
        )
        own = (expect(chain, model, features, _ACOUSTIC_SCALE).sums * model.weights).sum()
    else:
        frames = np.arange(len(features))
        places = np.interp((frames + 0.5) * FRAME_S, times, np.arange(len(times)))
        parts = np.minimum(PARTS * places, PARTS * len(units) - 1).astype(int)
        own = scores[units[parts // PARTS], parts % PARTS, frames].sum()
    return float((own - neutral) / (scores.max(axis=(0, 1)).sum() - neutral + 1e-9))
