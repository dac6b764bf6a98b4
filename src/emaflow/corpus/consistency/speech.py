"""Audio that is not speech. It must be decoded again, so all of it is heard only if a sample fails."""

from collections.abc import Collection
from functools import cache

from emaflow.corpus.consistency.session import Session, spread
from emaflow.corpus.records import Finding, Recording
from emaflow.features.speech import why_not_speech

SAMPLE = 8
REMEDY = "Point corpus.audio at the microphone's recordings, or corpus.audio_channel at its channel."


def check_speech(session: Session, suspects: Collection[str]) -> list[Finding]:
    """The recordings whose ids are among the `suspects` are heard in any case."""

    @cache
    def cause_of(recording: Recording) -> str | None:
        return why_not_speech(recording.samples())

    hear_all = any(map(cause_of, spread(session.train, SAMPLE)))
    return [
        session.about(recording, "not-speech", f"{recording.audio.name} {cause}", REMEDY, None)
        for recording in (*session.train, *session.test)
        if (hear_all or recording.id in suspects) and (cause := cause_of(recording))
    ]
