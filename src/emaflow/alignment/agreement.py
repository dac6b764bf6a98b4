"""Whether phones belong to a recording.

A likelihood says little by itself, as another room or microphone lowers it more than another sentence
does. So the phones are set against the same phones in other orders, on the same frames.
"""

from dataclasses import dataclass

import numpy as np

from emaflow.alignment.acoustic_model import FIRST_PHONE, SILENCE, AcousticModel, frame_features, loud
from emaflow.alignment.aligner import FRAME_S, AlignerInput, ForcedAligner
from emaflow.alignment.chain import PARTS, log_likelihood
from emaflow.alignment.duration_prior import DurationPrior
from emaflow.core.arrays import Bools, Floats, Ints

_STRETCH_PHONES = 30
_FEWEST_PHONES, _FEWEST_KINDS = 8, 5  # fewer have too few orders
_SHUFFLES = 8
_ACOUSTIC_SCALE = 0.2
_PAUSE_NATS, _EDGE_NATS = 3.0, 0.01
_FLOOR_NATS = -1.5  # so that a phone said in an unusual way costs little


@dataclass(frozen=True)
class Stretch:
    """Part of a recording, with the `agreement` of its phones."""

    start_s: float
    end_s: float
    phones: int
    agreement: float


def agreement(aligner: ForcedAligner, example: AlignerInput) -> float | None:
    """Near 0 for the phones of another sentence, and 0.4 to 1 for the right ones; None if too few."""
    return overall(stretches(aligner, example))


def overall(parts: list[Stretch]) -> float | None:
    weights = [part.phones for part in parts]
    return float(np.average([part.agreement for part in parts], weights=weights)) if parts else None


def stretches(aligner: ForcedAligner, example: AlignerInput) -> list[Stretch]:
    """The agreement of each sentence's worth of phones that can be judged. Their own times are ignored."""
    features, units = frame_features(example.mfcc), aligner.units(example.transcript)
    speech = np.flatnonzero(units != SILENCE)
    groups = np.array_split(speech, max(len(speech) // _STRETCH_PHONES, 1))
    cuts = [0, len(features)]
    if len(groups) > 1 and (timing := aligner.align(AlignerInput(example.mfcc, example.transcript))):
        cuts[1:1] = [round(timing.boundaries[group[0]] / FRAME_S) for group in groups[1:]]
    elif len(groups) > 1:
        return []
    sounding, found = loud(features), []
    for group, start, end in zip(groups, cuts, cuts[1:], strict=False):
        enough = len(group) >= _FEWEST_PHONES and len(set(units[group])) >= _FEWEST_KINDS
        if enough and end - start > PARTS * len(group):
            value = 0.0
            if (heard := sounding[start:end]).sum() > len(group):
                scores = _scores(aligner.acoustic_model, features[start:end], heard)
                value = _gain(aligner.duration_prior, units[group], scores, heard.sum())
            found.append(Stretch(start * FRAME_S, end * FRAME_S, len(group), value))
    return found


def _scores(model: AcousticModel, features: Floats, sounding: Bools) -> Floats:
    """(units, PARTS, frames): log odds against all phones, with the recording's colour and contrast undone."""
    scores = model.weights[..., :-1] @ (features - features[sounding].mean(axis=0))[:, :-1].T
    scores -= scores[FIRST_PHONE:].mean(axis=(0, 1))
    scores *= 2 / (scores[..., sounding].std() + 1e-9)
    scores -= scores[..., sounding].var(axis=2, keepdims=True) / 8
    scores -= np.logaddexp.reduce(np.vstack(list(scores[FIRST_PHONE:]))) - np.log(scores[FIRST_PHONE:, :, 0].size)
    scores = np.logaddexp(scores, _FLOOR_NATS)
    scores[SILENCE] = np.where(sounding, -1.3, 1.3)
    return scores


def _gain(prior: DurationPrior, phones: Ints, scores: Floats, speech_frames: int) -> float:
    """How much likelier these phones are than their shuffles, for each frame of speech."""
    rng, scaled = np.random.default_rng(0), _ACOUSTIC_SCALE * scores
    units = np.full(2 * len(phones) + 1, SILENCE)
    pause_nats = np.zeros(len(units))
    pause_nats[::2], pause_nats[[0, -1]] = _PAUSE_NATS, _EDGE_NATS
    found = []
    for order in (phones, *(rng.permutation(phones) for _ in range(_SHUFFLES))):
        units[1::2] = order
        found.append(log_likelihood(prior.chain(units, pause_nats, speech_frames), scaled))
    return float((found[0] - np.mean(found[1:])) / (1.3 * _ACOUSTIC_SCALE * speech_frames))
