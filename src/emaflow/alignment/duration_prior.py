"""How long each phone tends to last, and where there may be pauses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.alignment.acoustic_model import SILENCE
from emaflow.alignment.chain import Chain
from emaflow.core.arrays import Bools, Floats, Ints

SHORTEST = 3  # frames

_LONGEST = 60  # frames, before stretching
_SHORTEST_PAUSE = 12  # frames; a shorter gap is taken for a closure
_SPREAD = 0.45  # the standard deviation of a log length
_STRETCH_NATS = -3.0
_PRIOR_PHONES = 20.0


@dataclass(frozen=True, eq=False)
class DurationPrior:
    """A log-normal prior on a phone's length, relative to the pace of its utterance.

    Attributes:
        by_unit: (units,), the mean log length.
        before_silence: Added to that of a phone that silence follows.
    """

    by_unit: Floats
    before_silence: float

    def chain(self, units: Ints, pause_nats: Floats, speech_frames: float) -> Chain:
        """Segments whose phones should last about `speech_frames` in all. Silence may last any time.

        Args:
            pause_nats: (segments,), the negative log odds of each optional pause; 0 for any other segment.
        """
        speech, optional = units != SILENCE, pause_nats > 0
        lengths = np.full((len(units), _LONGEST + 1), -np.inf)
        lengths[~speech & ~optional, SHORTEST] = 0
        lengths[optional, 0] = 0
        lengths[optional, _SHORTEST_PAUSE] = -pause_nats[optional]
        if speech.any():
            means = (self.by_unit[units] + self.before_silence * _followed(~speech & ~optional))[speech]
            pace = np.log(max(speech_frames, 1) / np.exp(means + _SPREAD**2 / 2).sum())
            lengths[speech, SHORTEST:] = _log_normal(means + pace)
        return Chain(units, lengths, np.where(speech, _STRETCH_NATS, 0.0))


def fit_duration_prior(utterances: Sequence[tuple[Ints, Floats]], unit_count: int) -> DurationPrior:
    """Learn from each utterance's units and their lengths in frames, drawing rare phones to the average."""
    columns = [(np.zeros(0, int), np.zeros(0, bool), np.zeros(0))]
    for units, frames in utterances:
        if (speech := units != SILENCE).any():
            logs = np.log(np.maximum(frames[speech], 1))
            columns.append((units[speech], _followed(~speech)[speech], logs - logs.mean()))
    units, final, logs = map(np.concatenate, zip(*columns, strict=True))
    counts = np.bincount(units, minlength=unit_count) + _PRIOR_PHONES
    before_silence = 0.0
    for _ in range(3):
        by_unit = np.bincount(units, logs - before_silence * final, unit_count) / counts
        before_silence = (logs - by_unit[units])[final].sum() / (final.sum() + _PRIOR_PHONES)
    return DurationPrior(by_unit, float(before_silence))


def _followed(silent: Bools) -> Bools:
    return np.append(silent[1:], False)


def _log_normal(means: Floats) -> Floats:
    """The log density of each length from `SHORTEST` up. The tail is left to stretching, to save time."""
    logs = np.log(np.arange(SHORTEST, _LONGEST + 1))
    z = (logs - np.clip(means, logs[0], logs[-1])[:, None]) / _SPREAD
    return np.where(z < 3, -0.5 * z**2 - logs - np.log(_SPREAD * np.sqrt(2 * np.pi)), -np.inf)
