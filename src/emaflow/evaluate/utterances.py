"""Test utterances with their predictions brought onto the measured frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.corpus.records import Corpus, Recording
from emaflow.evaluate.placements import trusted_track, with_every_placement
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.speech import speech_mask
from emaflow.features.measures import Anatomy

REACH_S = 0.0501  # a predicted frame speaks for the measured ones this near to it
NO_PREDICTION = Prediction(Track(np.zeros(1), (), np.zeros((1, 0))))


@dataclass(frozen=True, eq=False)
class Utterance:
    """A test recording with EMA during its speech, and what one condition predicted for it.

    Where the prediction lacks something, the training mean stands in. So every condition is scored on the
    same frames, and none gains by leaving out what it finds hard.

    Attributes:
        measured: With NaN in the channels that have a fault.
        speech: (frames,), over the frames of `measured`.
    """

    recording: Recording
    measured: Track
    speech: Bools
    prediction: Prediction
    result: FoldResult

    @property
    def id(self) -> str:
        return self.recording.id

    @property
    def anatomy(self) -> Anatomy:
        return self.result.anatomy[self.recording.placement]

    @property
    def training_mean(self) -> Floats:
        return self.result.training_mean[self.recording.placement]

    @property
    def is_trusted(self) -> bool:
        """Whether any of its EMA is free of faults."""
        return bool(np.isfinite(self.measured.positions[self.speech]).any())

    @cached_property
    def during_audio(self) -> Bools:
        """The EMA may run on past the audio, where nothing is predicted."""
        return (self.measured.times >= 0) & (self.measured.times <= self.recording.duration_s)

    @cached_property
    def predicted(self) -> Track:
        """On the measured frames and channels."""
        return replace(self.measured, positions=self._completed(self._positions, self.training_mean))

    @cached_property
    def half_width(self) -> Floats | None:
        if self.prediction.half_width is None:
            return None
        return self._completed(self._resample(self.prediction.half_width, self.measured.times), 0.0)

    def predicted_at(self, times: Floats) -> Floats:
        """On the measured channels; NaN in those that it lacks."""
        return self._resample(self.prediction.track.positions, times)

    def after_round(self, index: int) -> Floats:
        """An utterance that stopped early keeps its last positions in the later rounds."""
        if index >= len(self.prediction.earlier_rounds):
            return self.predicted.positions
        positions = self._resample(self.prediction.earlier_rounds[index], self.measured.times)
        return self._completed(positions, self.training_mean)

    @property
    def lack(self) -> str:
        """What the prediction lacks on frames that are scored, in words; "" if nothing."""
        if self.prediction is NO_PREDICTION:
            return "no prediction"
        track, channels = self.prediction.track, self.measured.channels
        lacking = ~self._given & self.speech[:, None] & np.isfinite(self.measured.positions)
        absent = np.isnan(self._positions).all(axis=0)
        parts = []
        if names := np.array(channels)[absent & lacking.any(axis=0)].tolist():
            parts.append(f"no {', '.join(names)}")
        if len(times := self.measured.times[lacking[:, ~absent].any(axis=1)]):
            if times[0] > track.times[-1]:
                parts.append(f"it ends at {track.times[-1]:.2f} s, but the speech at {times[-1]:.2f} s")
            elif times[-1] < track.times[0]:
                parts.append(f"it starts at {track.times[0]:.2f} s, but the speech at {times[0]:.2f} s")
            else:
                parts.append(f"values are missing between {times[0]:.2f} and {times[-1]:.2f} s")
        return "; ".join(parts)

    @cached_property
    def _positions(self) -> Floats:
        return self.predicted_at(self.measured.times)

    @cached_property
    def _given(self) -> Bools:
        """(frames, channels). Outside speech, the first and last positions hold for as long as need be."""
        times, own = self.measured.times, self.prediction.track.times
        near = np.searchsorted(own, times + REACH_S) > np.searchsorted(own, times - REACH_S)
        return np.isfinite(self._positions) & (near | ~self.speech | ~self.during_audio)[:, None]

    def _completed(self, values: Floats, stand_in: Floats | float) -> Floats:
        return values if self._given.all() else np.where(self._given, values, stand_in)

    def _resample(self, values: Floats, times: Floats) -> Floats:
        """Bring values from the prediction's frames and channels onto `times` and the measured channels."""
        track = self.prediction.track
        columns = dict(zip(track.channels, np.where(np.isfinite(values), values, np.nan).T, strict=True))
        return np.column_stack(
            [
                np.interp(times, track.times, columns[name])
                if name in columns
                else np.full(len(times), np.nan)
                for name in self.measured.channels
            ]
        )


def collect_utterances(corpus: Corpus, folds: Sequence[FoldResult]) -> tuple[list[Utterance], dict[str, str]]:
    """Return the test utterances in order of id, and why each other test recording cannot be scored."""
    results = [with_every_placement(corpus, result) for result in folds]
    result_of = {name: result for result in results for name in result.fold.test}
    outcomes = {name: _utterance(corpus.recordings.get(name), result_of[name]) for name in sorted(result_of)}
    return (
        [outcome for outcome in outcomes.values() if isinstance(outcome, Utterance)],
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)},
    )


def _utterance(recording: Recording | None, result: FoldResult) -> Utterance | str:
    if recording is None:
        return "no readable audio"
    if recording.track is None:
        return "no readable EMA"
    speech = speech_mask(recording, recording.track.times)
    if not np.isfinite(recording.track.positions[speech]).any():
        return "no EMA during speech"
    prediction = result.predictions.get(recording.id, NO_PREDICTION)
    return Utterance(recording, trusted_track(recording, result.fold), speech, prediction, result)
