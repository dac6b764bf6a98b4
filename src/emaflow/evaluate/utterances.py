"""Test utterances with their predictions brought onto the measured frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.corpus.records import Corpus, Recording
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.speech import speech_mask


@dataclass(frozen=True, eq=False)
class Trial:
    """One test utterance that can be scored.

    Attributes:
        speech: (frames,), over the frames of `measured`.
    """

    recording: Recording
    measured: Track
    speech: Bools
    prediction: Prediction
    result: FoldResult

    def resample(self, values: Floats) -> Floats:
        """Bring values from the prediction's frames and channels onto the measured ones."""
        return self._as_track(values).at(self.measured.times)

    @property
    def predicted(self) -> Track:
        return self._as_track(self.prediction.track.positions)

    def _as_track(self, values: Floats) -> Track:
        track, channels = self.prediction.track, self.measured.channels
        columns = [track.channels.index(channel) for channel in channels]
        return replace(track, channels=channels, positions=values[:, columns])


def collect_trials(corpus: Corpus, folds: Sequence[FoldResult]) -> tuple[list[Trial], dict[str, str]]:
    """Return the trials in order of id, and why each other test utterance cannot be scored."""
    result_of = {utterance: result for result in folds for utterance in result.fold.test}
    outcomes = {name: _trial(corpus.recordings.get(name), result_of[name]) for name in sorted(result_of)}
    return (
        [outcome for outcome in outcomes.values() if isinstance(outcome, Trial)],
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)},
    )


def _trial(recording: Recording | None, result: FoldResult) -> Trial | str:
    if recording is None:
        return "no readable audio"
    if recording.track is None:
        return "no readable EMA"
    prediction = result.predictions.get(recording.id)
    if prediction is None:
        return "no prediction"
    if not np.isfinite(prediction.track.positions).all():
        return "the prediction is not finite"
    speech = speech_mask(recording, recording.track.times)
    if not np.isfinite(recording.track.positions[speech]).any():
        return "no EMA during speech"
    return Trial(recording, recording.track, speech, prediction, result)
