"""Whether phones belong to a recording.

A likelihood says little by itself, as another room or microphone lowers it more than another sentence
does. So the phones are set against the same phones in other orders, on the same frames.
"""

from dataclasses import dataclass

import numpy as np

from emaflow.alignment.acoustic_model import (
    FIRST_PHONE,
    SILENCE,
    AcousticModel,
    frame_features,
    loud,
)
from emaflow.alignment.aligner import FRAME_S, AlignerInput, ForcedAligner
from emaflow.alignment.chain import PARTS, log_likelihood
from emaflow.alignment.duration_prior import DurationPrior
from emaflow.core.arrays import Bools, Floats, Ints

_SENTENCE_PHONES = 20
_FEWEST_PHONES, _FEWEST_KINDS = 12, 5  # fewer have too few orders
_SLOWEST_S = 0.3  # a phone, on average
_SHUFFLES = 8
_IN_A_ROW = 3
# In noise even the right phones agree less: the range of log energy, and the share to ask for.
_NOISY = ([2.5, 6.5], [0.45, 1.0])
_ACOUSTIC_SCALE = 0.2
_PAUSE_NATS, _EDGE_NATS = 3.0, 0.01
_FLOOR_NATS = -1.5  # so that a phone said in an unusual way costs little


@dataclass(frozen=True)
class _Stretch:
    start_s: float
    end_s: float
    phones: int
    agreement: float


@dataclass(frozen=True)
class Verdict:
    """Whether the phones as a whole belong, and the (start_s, end_s) of any part where they do not."""

    belongs: bool
    foreign: tuple[tuple[float, float], ...] = ()


def agreement(aligner: ForcedAligner, example: AlignerInput) -> float | None:
    """Near 0 for the phones of another sentence, and 0.4 or more for the right ones; None if too few."""
    return _mean(stretches) if (stretches := _stretches(aligner, example)) else None


def judge(aligner: ForcedAligner, example: AlignerInput) -> Verdict:
    """Phones that are too few to judge belong, unless they are far too few for the speech."""
    phones = int(example.transcript.is_speech.sum())
    if not (stretches := _stretches(aligner, example)):
        speech_s = loud(frame_features(example.mfcc, aligner.columns)).sum() * FRAME_S
        return Verdict(bool(speech_s < _SLOWEST_S * (phones + 2)))
    least = aligner.least_agreement * min(phones / _SENTENCE_PHONES, 1)
    least *= np.interp(np.ptp(np.percentile(example.mfcc[:, aligner.columns[0]], [5, 95])), *_NOISY)
    return Verdict(bool(_mean(stretches) >= least), _foreign(stretches, least))


def _foreign(stretches: list[_Stretch], least: float) -> tuple[tuple[float, float], ...]:
    """One stretch among many would often fail by chance, so `_IN_A_ROW` must, together."""
    least = max(least, float(np.median([stretch.agreement for stretch in stretches])) / 3)
    spans: list[tuple[float, float]] = []
    for first in range(len(stretches) - _IN_A_ROW + 1):
        if _mean(row := stretches[first : first + _IN_A_ROW]) < least:
            overlaps = spans and spans[-1][1] >= row[0].start_s
            spans.append((spans.pop()[0] if overlaps else row[0].start_s, row[-1].end_s))
    return tuple(spans)


def _mean(stretches: list[_Stretch]) -> float:
    weights = [stretch.phones for stretch in stretches]
    return float(np.average([stretch.agreement for stretch in stretches], weights=weights))


def _stretches(aligner: ForcedAligner, example: AlignerInput) -> list[_Stretch]:
    """The agreement of each sentence's worth of phones that can be judged. Their own times are ignored."""
    features, units = frame_features(example.mfcc, aligner.columns), aligner.units(example.transcript)
    speech = np.flatnonzero(units != SILENCE)
    groups = np.array_split(speech, max(len(speech) // (_SENTENCE_PHONES + 5), 1))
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
            found.append(_Stretch(start * FRAME_S, end * FRAME_S, len(group), value))
    return found


def _scores(model: AcousticModel, features: Floats, sounding: Bools) -> Floats:
    """(units, PARTS, frames): log odds against all phones, whatever the recording's colour and contrast."""
    scores = model.weights[..., :-1] @ (features - features[sounding].mean(axis=0))[:, :-1].T
    scores -= scores[FIRST_PHONE:].mean(axis=(0, 1))
    scores *= 2 / (scores[..., sounding].std() + 1e-9)
    scores -= scores[..., sounding].var(axis=2, keepdims=True) / 8
    scores -= np.log(np.exp(scores[FIRST_PHONE:].clip(-50, 50)).mean(axis=(0, 1)))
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
