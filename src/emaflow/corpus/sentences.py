"""Which recordings are repetitions of one sentence."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

from emaflow.core.transcript import SILENCES
from emaflow.corpus.pairing import id_part
from emaflow.corpus.records import Recording
from emaflow.corpus.settings import CorpusSettings


def marks_of(recording: Recording, audio_digest: str, settings: CorpusSettings) -> list[Hashable]:
    """What a repetition would share with it: its sound, its number in the id, its words, or its phones."""
    phones = recording.transcript.phones if recording.transcript else ()
    marks = {
        "audio": audio_digest,
        "number": id_part(recording.id, "sentence", settings),
        "words": tuple(re.findall(r"\w+", re.sub("['’]", "", recording.text or "").casefold())),
        "phones": tuple(phone for phone in phones if phone not in SILENCES),
    }
    return [mark for mark in marks.items() if mark[1]]


def sentences_of(recordings: Any, settings: CorpusSettings | None = None) -> dict[str, str]:
    """Map each id to the first id among its repetitions and copies."""
    if settings is None:
        return _linked(recordings)
    return _linked({r.id: marks_of(r, r.audio_digest, settings) for r in recordings})


def _linked(marks: Mapping[str, list[Hashable]]) -> dict[str, str]:
    """Map each id to the first id that it is linked to by a chain of shared marks."""
    earlier = {name: name for name in marks}

    def first(name: str) -> str:
        while earlier[name] != name:
            earlier[name] = earlier[earlier[name]]
            name = earlier[name]
        return name

    bearers: dict[Hashable, str] = {}
    for name, own in marks.items():
        for mark in own:
            low, high = sorted((first(name), first(bearers.setdefault(mark, name))))
            earlier[high] = low
    return {name: first(name) for name in marks}
