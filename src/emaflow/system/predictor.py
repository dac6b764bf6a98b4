"""Predicting for new text and recordings, from a model alone."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from emaflow.core.arrays import Floats
from emaflow.core.errors import EmaflowError
from emaflow.core.outputs import Outputs
from emaflow.core.parallel import available_cores, one_blas_thread
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.measures import Anatomy, fit_anatomy, with_measures
from emaflow.hmm.engines.choice import make_engine
from emaflow.system.info import describe
from emaflow.system.model import Model, save_model
from emaflow.system.prediction import predict
from emaflow.system.reading import Remarks, read_query
from emaflow.system.request import File, Request, check_request

if TYPE_CHECKING:
    import pandas

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Answer:
    """All that a request gives.

    Attributes:
        track: With the intervals and measures that were asked for.
        samples: The recording at 16 kHz, if there was one.
        anatomy: That of the speaker answered for, if the model keeps it.
    """

    track: Track
    alignment: Transcript | None
    samples: Floats | None
    anatomy: Anatomy | None
    remarks: Remarks


class Predictor:
    """A trained model, as `emaflow.load` and `emaflow.train` return it.

    Args:
        source: What messages call it.
    """

    def __init__(self, model: Model, source: str) -> None:
        self.model, self.source = model, source

    def __repr__(self) -> str:
        return f"<emaflow model {self.condition}: {', '.join(self.channels)}>"

    @property
    def condition(self) -> str:
        return self.model.condition.name

    @property
    def channels(self) -> tuple[str, ...]:
        return self.model.channels

    @property
    def info(self) -> dict[str, Any]:
        """What `emaflow info` shows."""
        return describe(self.model)

    @property
    def gives_phones(self) -> bool:
        return self.model.hmms is not None or self.model.condition.input != "audio"

    def save(self, path: File, *, force: bool = False) -> None:
        """Write the model's file. Only `force` replaces another of that name."""
        target = Path(path)
        try:
            with Outputs([target], force=force) as outputs, outputs.staged(target) as draft:
                save_model(draft, self.model)
        except EmaflowError as error:
            raise EmaflowError(str(error).replace("--force", "force=True")) from error

    def predict(
        self,
        text: str | None = None,
        audio: File | tuple[ArrayLike, float] | None = None,
        *,
        labels: File | Sequence[str] | None = None,
        duration: float | None = None,
        rate: float | None = None,
        uncertainty: bool = False,
        measures: bool = False,
        speaker: str | None = None,
        channel: int | None = None,
        force: bool = False,
        cores: int | None = None,
    ) -> "pandas.DataFrame":
        """Predict `time_s`, then each channel in mm.

        `attrs["phones"]` lists (start_s, end_s, phone), `attrs["warnings"]` why the track may be wrong, and
        `attrs["notes"]` what was guessed or chosen.

        Args:
            audio: A file, or (samples, rate_hz).
            labels: A file, or a list of phones.
            duration: For text, the whole track in seconds, opening and closing silence included.
            rate: For text, the pace instead; 2 is twice as fast as the speaker's.
            uncertainty: Add CHANNEL_low and CHANNEL_high, the ends of a 90% interval.
            measures: Add the tract variables, and SENSOR_speed.
            speaker: Answer in the mm of this SPEAKER or SPEAKER/SESSION, not the average one's.
            channel: The audio's, counted from 1.
            force: Only warn of audio with no speech, and of phones that do not belong to it.
            cores: How many the encoder may use; all by default. The result does not depend on it.

        Raises:
            emaflow.EmaflowError: With the cause and the remedy, for input that cannot be used.
        """
        import pandas

        request = Request(text, audio, labels, duration, rate, uncertainty, measures, speaker, channel, force)
        with one_blas_thread():
            answer = self.answer(request, cores)
        for remark in (*answer.remarks.notes, *answer.remarks.warnings):
            logger.warning("%s", remark)
        table = pandas.DataFrame(answer.track.positions, columns=list(answer.track.channels))
        table.insert(0, "time_s", answer.track.times.round(6))
        table.attrs.update(warnings=answer.remarks.warnings, notes=answer.remarks.notes)
        if (phones := answer.alignment) and phones.boundaries is not None:
            edges = phones.boundaries.round(6).tolist()
            table.attrs["phones"] = list(zip(edges[:-1], edges[1:], phones.phones, strict=True))
        return table

    def answer(self, request: Request, cores: int | None = None) -> Answer:
        model, remarks = self.model, Remarks(request.force)
        check_request(request, model, self.source)
        placement = self._placement(request.speaker, remarks)
        query = read_query(model, request, remarks, cores or available_cores())
        if placement:
            query = replace(query, speaker=model.space.maps[placement].speaker)
        (prediction,) = predict(model, [query], make_engine("builtin"))
        if not prediction.aligned:
            remarks.refuse(
                "The phones do not fit in the time given", "Check that the text belongs to the recording"
            )
        remarks.warnings += prediction.doubts
        prediction = model.space.from_common(prediction, placement) if placement else prediction
        track = prediction.with_intervals() if request.uncertainty else prediction.track
        anatomy = model.anatomy.get(placement) or model.anatomy.get("")
        if request.measures:
            track = with_measures(track, anatomy or self._own_anatomy(prediction.track, remarks))
        alignment = prediction.alignment
        if alignment and query.transcript and alignment.phones == query.transcript.phones:
            alignment = replace(alignment, linguistic=query.transcript.linguistic)  # it shows where words end
        return Answer(track, alignment, query.samples, anatomy, remarks)

    def _placement(self, speaker: str | None, remarks: Remarks) -> str:
        """Empty for the common space."""
        space = self.model.space
        if speaker is not None:
            return space.resolve(speaker)
        if len(space.placements) > 1:
            kind, names = ("speaker", space.speakers) if space.speakers[1:] else ("session", space.placements)
            remarks.notes.append(
                f"Answering for an average {kind}. For one {kind}'s own mm, give --speaker (speaker=): "
                f"{', '.join(names)}."
            )
        return ""

    def _own_anatomy(self, track: Track, remarks: Remarks) -> Anatomy:
        remarks.notes.append(
            "The model is from before emaflow kept the speaker's anatomy, so each track is measured from its "
            "own median positions. To compare measures between tracks, train it again."
        )
        return fit_anatomy([track], self.model.palate)
