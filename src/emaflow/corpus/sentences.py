"""Which recordings are repetitions of one sentence, or copies of one take."""

import re
from collections.abc import Hashable, Sequence

import numpy as np

from emaflow.core.transcript import SILENCES
from emaflow.corpus.consistency.groups import Groups
from emaflow.corpus.consistency.likeness import Likeness
from emaflow.corpus.records import Recording


def sentences_of(recordings: Sequence[Recording]) -> dict[str, str]:
    """Map each id to the first id that a chain of repetitions and copies links it to."""
    ordered = sorted(recordings, key=lambda recording: recording.id)
    groups = Groups(len(ordered))
    bearers: dict[Hashable, int] = {}
    for index, recording in enumerate(ordered):
        for mark in (*_marks(recording), recording.audio_digest or index):
            groups.join(index, bearers.setdefault(mark, index))
    heard = [index for index, recording in enumerate(ordered) if recording.mfcc is not None]
    if len(heard) > 1:
        likeness = Likeness([ordered[index] for index in heard])
        unknown = np.array([not _marks(ordered[index]) for index in heard])
        links = likeness.copies() + (likeness.repetitions(unknown) if unknown.any() else [])
        groups.join_all((heard[one], heard[other]) for one, other in links)
    return {
        recording.id: ordered[first].id for recording, first in zip(ordered, groups.firsts(), strict=True)
    }


def _marks(recording: Recording) -> list[Hashable]:
    """What a repetition would share with it: the number of its sentence, its words, or its phones."""
    phones = recording.transcript.phones if recording.transcript else ()
    marks = {
        "number": recording.sentence,
        "words": tuple(re.findall(r"\w+", re.sub("['’]", "", recording.text or "").casefold())),
        "phones": tuple(phone for phone in phones if phone not in SILENCES),
    }
    return [mark for mark in marks.items() if mark[1]]
