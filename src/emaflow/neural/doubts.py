"""Noticing speech that is far from anything a model has learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Singles
from emaflow.features.level import moving_average
from emaflow.neural.analysis import BAND_HZ, Analysis, envelopes_db
from emaflow.neural.ensemble import STACKED, Inputs
from emaflow.neural.examples import Example, unpacked
from emaflow.neural.normaliser import around_speech

_LEAST_SNR_DB = 4.0
_PEAKS_DB = 4.0  # by which the loudest tenth of speech exceeds its mean
_TELEPHONE_HZ, _LEAST_BAND_SHARE, _AUDIBLE_DB = (300, 3400), 0.8, 5.0
_LEAST_FRAMES = 50  # a shorter sound may be one steady vowel
_MOST_EXAMPLES, _LEAST_SENTENCES, _FOLDS = 160, 8, 4
_WITHIN, _RIDGE = 0.05, 1e-4
_MARGIN = 1.3
_USUAL_SPEECH = 100  # frames; less speech says less about its speaker


@dataclass(frozen=True, eq=False)
class Familiar:
    """What the training recordings sound like.

    Attributes:
        least_snr_db: Below which noise is remarked on.
        voice: From the mean of a recording's encoder states to the warp of its voice, if that can be told.
        most_warp: That the training speakers show, in sentences which `voice` has not learnt from.
    """

    least_snr_db: float
    voice: Singles | None = None
    most_warp: float = 0.0


def fit_familiar(analyses: Sequence[Analysis], examples: Sequence[Example]) -> Familiar:
    # A corpus that is noisy itself teaches its model to bear that.
    least_snr_db = min(_LEAST_SNR_DB, float(np.percentile(list(map(snr_db, analyses)), 2)) - 3)
    examples = examples[:: len(examples) // _MOST_EXAMPLES + 1]
    _, sentences = np.unique([example.sentence for example in examples], return_inverse=True)
    has_warps = any(any(each.warps) and each.versions[0].states is not None for each in examples)
    if sentences.max() + 1 < _LEAST_SENTENCES or not has_warps:
        return Familiar(least_snr_db)
    return Familiar(least_snr_db, *_fit_voice(examples, sentences % _FOLDS))


def find_doubts(familiar: Familiar, analysis: Analysis, inputs: Inputs) -> tuple[str, ...]:
    """The likeliest reason to distrust a prediction, if there is any."""
    if len(analysis["loud"]) < _LEAST_FRAMES:
        return ()
    if (snr := snr_db(analysis)) < familiar.least_snr_db:
        return (
            f"The speech is hardly louder than the noise (signal-to-noise ratio: about {round(snr)} dB). "
            "The model has not learnt from such audio: expect larger errors and smaller movements.",
        )
    if (share := _audible_share(analysis)) < _LEAST_BAND_SHARE:
        return (
            f"The speech is muffled, thin or masked: it fills only {share:.0%} of a telephone's frequencies. "
            "The model has not learnt from such audio: expect larger errors.",
        )
    if familiar.voice is not None:
        warp = _speech_states(inputs).mean(axis=0) @ familiar.voice
        if abs(warp) > familiar.most_warp * max(_USUAL_SPEECH / max(inputs.speech.sum(), 1), 1) ** 0.5:
            return (
                f"This sounds like another speaker, with a {'higher' if warp > 0 else 'deeper'} voice than "
                "in training. The track shows how the model's speaker would say it, not this person's mm.",
            )
    return ()


def snr_db(analysis: Analysis) -> float:
    """From the loudest frames over the quietest tenth."""
    power = np.sort(moving_average(analysis["power"][around_speech(analysis)].astype(np.float64), 5))
    contrast = power[-1 - _peak_count(len(power))] / power[len(power) // 10]
    return float(10 * np.log10(max(contrast - 1, 0.1)) - _PEAKS_DB)


def _audible_share(analysis: Analysis) -> float:
    """Of the telephone's bands, how many rise above their background in speech."""
    span, inside = around_speech(analysis), np.searchsorted(_TELEPHONE_HZ, BAND_HZ) == 1
    bands = envelopes_db(analysis["cepstra"][span])[:, inside]
    loudest = np.sort(bands, axis=0)[-1 - _peak_count(len(bands))]
    return float(np.mean(loudest - np.percentile(bands, 10, axis=0) > _AUDIBLE_DB))


def _peak_count(frames: int) -> int:
    """A tenth of a sentence's frames, but less of a long recording, which may be mostly pause."""
    return min(frames // 10, 30 + frames // 100)


def _speech_states(inputs: Inputs) -> Singles:
    assert inputs.states is not None
    loud = np.flatnonzero(inputs.speech) // STACKED
    return inputs.states[np.unique(loud).clip(max=len(inputs.states) - 1)] if len(loud) else inputs.states


def _fit_voice(examples: Sequence[Example], folds: Array) -> tuple[Singles, float]:
    """A ridge regression that is also kept from following the changes from phone to phone."""
    means, warps, fold_of, changes = [], [], [], []
    for example, fold in zip(examples, folds, strict=True):
        for inputs, warp in zip(example.versions, example.warps, strict=True):
            states = _speech_states(unpacked(inputs))
            means.append(states.mean(axis=0))
            changes.append(states[:: len(states) // 12 + 1] - means[-1])
            warps.append(warp)
            fold_of.append(fold)
    table, targets, within = np.array(means), np.array(warps), np.vstack(changes)
    penalty = _WITHIN * within.T @ within / len(within) + _RIDGE * np.eye(table.shape[1])

    def weights(rows: Bools) -> Floats:
        return np.linalg.solve(
            table[rows].T @ table[rows] + rows.sum() * penalty, table[rows].T @ targets[rows]
        )

    held = [np.equal(fold_of, fold) for fold in range(_FOLDS)]
    own = np.concatenate([table[rows & (targets == 0)] @ weights(~rows) for rows in held])
    return weights(np.full(len(table), True)).astype(np.float32), _MARGIN * float(
        np.quantile(np.abs(own), 0.99)
    )
