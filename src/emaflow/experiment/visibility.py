"""What a condition may see of a test recording. This is decided here alone.

`audio` sees its audio; `both` its audio and its phones without times; `text` its phones without times, and
its length. Whatever goes beyond that is a caveat in every table.
"""

from collections.abc import Iterable

from emaflow.core.arrays import Ints
from emaflow.core.conditions import TrainedCondition
from emaflow.core.query import Query
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus, Recording
from emaflow.experiment.analyses import Features
from emaflow.experiment.folds import PreparedFold
from emaflow.system.model import Model


def readable(
    condition: TrainedCondition, corpus: Corpus, prepared: PreparedFold, name: str
) -> Transcript | None:
    """The phones that the condition may read."""
    if condition.input == "audio":
        return None
    transcript, heard = corpus.recordings[name].transcript, prepared.reference.get(name)
    if condition.durations == "labels":
        return heard or transcript
    if condition.input == "both" and corpus.from_prompts:
        transcript = heard or transcript  # with the pauses that the audio shows
    needs_contexts = condition.method == "hmm" and condition.context == "full"
    if transcript is None or (needs_contexts and transcript.linguistic is None):
        return None
    return transcript.untimed()


def query(model: Model, recording: Recording, acoustics: Features, natural: Ints | None) -> Query:
    """`recording` has its `readable` phones, and `natural` are the durations that fit its measured EMA."""
    return Query(
        transcript=recording.transcript,
        acoustics=acoustics,
        duration_s=recording.duration_s,
        state_durations=natural if model.condition.durations == "natural" else None,
        speaker=recording.speaker if recording.speaker in model.space.speakers else None,
    )


def bigram_text(prepared: PreparedFold, source: str | None) -> Iterable[Transcript]:
    """Ben Youssef's bigram of the whole corpus is a leak, which `Condition.caveats` labels."""
    training = {name: prepared.timed[name] for name in prepared.fold.train if name in prepared.timed}
    return (prepared.reference | training if source == "corpus" else training).values()


def caveats(model: Model, corpus: Corpus, prepared: PreparedFold) -> tuple[str, ...]:
    """Those that the condition's settings do not show."""
    tested = [corpus.recordings[name] for name in prepared.fold.test]
    origin, is_closed = model.provenance, model.condition.split.kind == "closed"
    assert origin is not None
    leaks = not is_closed and not set(origin.trained_on).isdisjoint(r.audio_digest for r in tested)
    applies = {
        "leak": leaks,
        "possible leak": bool(tested) and not (leaks or is_closed or origin.is_traced),
        "own mean and scale": any(r.placement not in model.space.placements for r in tested),
    }
    return tuple(caveat for caveat, holds in applies.items() if holds)
