"""Predicting for new text and recordings, from a model file alone."""

import logging
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from emaflow.alignment.aligner import AlignerInput
from emaflow.alignment.transcripts import with_times
from emaflow.core.arrays import Floats
from emaflow.core.errors import InputError
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query
from emaflow.core.transcript import Transcript
from emaflow.features.extract import acoustic_features
from emaflow.features.streams import FEATURE_SETS
from emaflow.formats.audio import SPEECH_RATE_HZ, audio_duration, read_speech
from emaflow.hmm.engines.choice import make_engine
from emaflow.system.model import Model, load_model, save_model
from emaflow.system.prediction import predict
from emaflow.text.inventory import require_known
from emaflow.text.labels import read_transcript

if TYPE_CHECKING:
    import pandas

LONGEST_S = 900.0
MOST_PHONES = 12_000
RATES = (0.25, 4.0)
_INPUTS = {"text": "text or labels alone", "audio": "audio alone", "both": "audio with its text or labels"}

logger = logging.getLogger(__name__)
File = str | PathLike[str]


class Predictor:
    """A trained model, as `emaflow.load` returns it."""

    def __init__(self, model: Model | File, source: str = "") -> None:
        self.model = model if isinstance(model, Model) else load_model(Path(model))
        self.path = source or model
        self._engine = make_engine("builtin")

    def save(self, path: File) -> None:
        save_model(Path(path), self.model)

    @property
    def condition(self) -> str:
        return self.model.condition.name

    @property
    def channels(self) -> tuple[str, ...]:
        return self.model.channels

    @property
    def gives_phones(self) -> bool:
        return self.model.hmms is not None or self.model.condition.input != "audio"

    def predict(
        self,
        text: str | None = None,
        audio: File | None = None,
        *,
        labels: File | None = None,
        duration: float | None = None,
        rate: float | None = None,
        uncertainty: bool = False,
    ) -> "pandas.DataFrame":
        """Predict `time_s`, then each channel in mm. `attrs["phones"]` lists (start_s, end_s, phone).

        Args:
            duration: For text, the whole track in seconds, opening and closing silence included.
            rate: For text, the pace instead; 2 is twice as fast as the speaker's.
            uncertainty: Add CHANNEL_low and CHANNEL_high, the ends of a 90% interval.

        Raises:
            emaflow.EmaflowError: With the cause and the remedy, for input that cannot be used.
        """
        import pandas

        has_words = text is not None or labels is not None
        self.require_input(words=has_words, audio=audio is not None, uncertainty=uncertainty)
        prediction = self.answer(
            self.query(text=text, labels=labels, audio=audio, duration=duration, rate=rate)
        )
        track = prediction.with_intervals() if uncertainty else prediction.track
        table = pandas.DataFrame(track.positions, columns=list(track.channels))
        table.insert(0, "time_s", track.times.round(6))
        if (phones := prediction.alignment) and phones.boundaries is not None:
            edges = phones.boundaries.round(6).tolist()
            table.attrs["phones"] = list(zip(edges[:-1], edges[1:], phones.phones, strict=True))
        return table

    def require_input(self, *, words: bool, audio: bool, uncertainty: bool = False) -> None:
        takes, given = self.model.condition.input, ("both" if audio else "text") if words else "audio"
        if not (words or audio):
            raise InputError(f"{self.path}: there is nothing to predict from. It takes {_INPUTS[takes]}.")
        if given != takes:
            raise InputError(
                f"{self.path}: {self.condition} takes {_INPUTS[takes]}. "
                f"For {_INPUTS[given]}, use a model of the condition {given}-best or {given}-quin."
            )
        if uncertainty and self.model.hmms:
            raise InputError(
                f"{self.path}: {self.condition} gives no intervals. Use a model of {takes}-best."
            )

    def query(
        self,
        *,
        text: str | None,
        labels: File | None,
        audio: File | None,
        duration: float | None,
        rate: float | None,
    ) -> Query:
        if text is not None and labels is not None:
            raise InputError("Give text or labels, not both.")
        _check_pace(duration, rate, has_audio=audio is not None)
        samples = None if audio is None else _read_recording(Path(audio))
        duration = duration if samples is None else len(samples) / SPEECH_RATE_HZ
        transcript = None if text is None else self._from_text(text, samples)
        if labels is not None:
            transcript = self._from_labels(Path(labels), None if samples is None else duration)
            if transcript.boundaries is not None and duration is None and rate is None:
                duration = float(transcript.boundaries[-1])
                _check_pace(duration, None, has_audio=False)
        if transcript:
            self._check_phones(transcript, duration)
            keeps_times = self.model.condition.durations == "labels" and labels is not None and rate is None
            transcript = transcript if keeps_times else transcript.untimed()
        features = self.model.features
        acoustics = acoustic_features(samples, features) if samples is not None and self.model.hmms else {}
        return Query(samples, transcript, duration, rate or 1.0, acoustics=acoustics)

    def answer(self, query: Query) -> Prediction:
        (prediction,) = predict(self.model, [query], self._engine)
        if not prediction.aligned:
            raise InputError(
                "The phones do not fit in the time given. Check that the text belongs to the recording."
            )
        return prediction

    def _from_text(self, text: str, samples: Floats | None) -> Transcript:
        sentence = self.model.front_end.read(text)
        for word, phones in sentence.guessed.items():
            logger.warning("%r is not in the lexicon; guessed: %s", word, " ".join(phones))
        transcript = sentence.transcript()
        assert self.model.inventory is not None and self.model.aligner is not None
        require_known(self.model.inventory, transcript, self.model.front_end)
        if samples is None:
            return transcript
        example = AlignerInput(acoustic_features(samples, "mfcc")["mfcc"], transcript, sentence.pause_slots)
        return with_times(self.model.aligner, example, sentence) or transcript

    def _from_labels(self, path: Path, duration_s: float | None) -> Transcript:
        transcript = read_transcript(path, duration_s=duration_s)
        if transcript.linguistic is None and self.model.hmms and self.model.hmms.model.context == "full":
            raise InputError(
                f"{path}: holds plain phones, but {self.condition} needs linguistic contexts. "
                f"Give text or full-context labels, or use a model of {self.model.condition.input}-quin."
            )
        return transcript

    def _check_phones(self, transcript: Transcript, duration_s: float | None) -> None:
        count = len(transcript.phones)
        if count > MOST_PHONES:
            raise InputError(
                f"There are {count:,} phones; the limit is {MOST_PHONES:,}. Split the utterance."
            )
        feature_set = FEATURE_SETS[self.model.features]
        least_s = count * feature_set.states * feature_set.frame_s
        if duration_s is not None and duration_s < least_s:
            raise InputError(
                f"{count} phones need at least {least_s:.2f} s, but have {duration_s:.2f} s. "
                "Check the duration, and that the text belongs to the recording."
            )
        assert self.model.inventory is not None
        for phone, stand_in in self.model.inventory.substitutes(transcript.phones).items():
            logger.warning("The phone %r never occurred in training; using %s.", phone, stand_in)


def _check_pace(duration: float | None, rate: float | None, *, has_audio: bool) -> None:
    if has_audio and (duration, rate) != (None, None):
        raise InputError("A recording sets its own pace. Leave out the duration and the rate.")
    if duration is not None and rate is not None:
        raise InputError("Give a duration or a rate, not both.")
    if duration is not None and not 0 < duration <= LONGEST_S:
        raise InputError(f"The duration is {duration:g} s. Give one above 0 and up to {LONGEST_S:g} s.")
    if rate is not None and not RATES[0] <= rate <= RATES[1]:
        raise InputError(f"The rate is {rate:g}. Give one from {RATES[0]:g} to {RATES[1]:g}.")


def _read_recording(path: Path) -> Floats:
    if (length_s := audio_duration(path)) > LONGEST_S:
        raise InputError(
            f"{path}: lasts {length_s:.0f} s; the limit is {LONGEST_S:g} s. Cut it into shorter recordings."
        )
    samples = read_speech(path)
    if not samples.any():
        raise InputError(f"{path}: is silent. Check the recording.")
    return samples
