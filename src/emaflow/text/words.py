"""Words as written, and as spoken."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Token:
    """A written word, as `fold` leaves it.

    Attributes:
        mark: The pause after it: "," within a sentence, "." or "?" at the end of one, "" for none.
    """

    text: str
    mark: str = ""


@dataclass(frozen=True)
class Syllable:
    """`accented` is None where the rules decide, which they do anew for each phrasing."""

    phones: tuple[str, ...]
    stressed: bool
    accented: bool | None = None


Pronunciation = tuple[Syllable, ...]


@dataclass(frozen=True)
class Word:
    """A spoken word.

    Attributes:
        part_of_speech: One of `contexts.PARTS_OF_SPEECH`.
        mark: As in `Token`.
        tone: The one of `contexts.TONES` that a phrase has if it ends here.
    """

    syllables: Pronunciation
    part_of_speech: str
    mark: str
    tone: str

    @property
    def phones(self) -> tuple[str, ...]:
        return phones_of(self.syllables)


def phones_of(syllables: Pronunciation) -> tuple[str, ...]:
    return tuple(phone for syllable in syllables for phone in syllable.phones)


def syllable_spans(
    phones: Sequence[str], nuclei: Sequence[int], is_onset: Callable[[Sequence[str]], bool]
) -> list[slice]:
    """One span for each nucleus, with the longest onset allowed; one in all if there is no nucleus."""
    starts = [
        next((start for start in range(before + 1, nucleus) if is_onset(phones[start:nucleus])), nucleus)
        for before, nucleus in pairwise(nuclei)
    ]
    return [slice(*ends) for ends in pairwise([0, *starts, len(phones)])]


_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´`′", "'")
    | dict.fromkeys("‐‑‒−", "-")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
    | {fraction: f" {fraction}" for fraction in "¼½¾⅓⅔⅛⅜⅝⅞"}  # or 1½ would become 11⁄2
    | {"。": ".", "、": ",", "।": ".", "،": ",", "؟": "?", "º": "°"}
)


def plain(text: str) -> str:
    """One form for what word processors and keyboards write in several."""
    return unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))


def fold(word: str) -> str:
    """The form in which words are looked up."""
    return plain(word).lower()
