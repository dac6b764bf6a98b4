"""The words of an utterance, with their times, from the linguistic contexts of its phones."""

import re
from itertools import groupby

from emaflow.core.transcript import Transcript
from emaflow.text.contexts import LINGUISTIC_FIELDS

Span = tuple[str, float, float]  # a label, its start and its end in seconds

_FIRSTS = [LINGUISTIC_FIELDS.index(field) for field in ("phone_in_syllable", "syllable_in_word")]


def words_of(alignment: Transcript, text: str) -> list[Span]:
    """Spelt as in `text` if that has as many words, or else by their phones. Plain phones give none."""
    if alignment.linguistic is None or alignment.boundaries is None:
        return []
    numbers = (alignment.linguistic[:, _FIRSTS] == 1).all(axis=1).cumsum()
    spoken = [phone for phone, is_speech in enumerate(alignment.is_speech) if is_speech and numbers[phone]]
    words = [list(phones) for _, phones in groupby(spoken, key=numbers.__getitem__)]
    spellings = re.findall(r"\w+(?:['’]\w+)*", text)
    if len(spellings) != len(words):
        spellings = [" ".join(alignment.phones[phone] for phone in word) for word in words]
    edges = alignment.boundaries.tolist()
    return [(name, edges[word[0]], edges[word[-1] + 1]) for name, word in zip(spellings, words, strict=True)]
