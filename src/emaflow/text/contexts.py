"""The linguistic contexts of Ling et al. (2010), Table 1, and how HTS-style labels carry them."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.transcript import ABSENT, SILENCES

# In the order of the label. The syllable's vowel, which labels also carry, is not in Table 1.
LINGUISTIC_FIELDS = (
    "phone_in_syllable",
    "phone_in_syllable_from_end",
    "previous_syllable_stressed",
    "previous_syllable_accented",
    "previous_syllable_phones",
    "syllable_stressed",
    "syllable_accented",
    "syllable_phones",
    "syllable_in_word",
    "syllable_in_word_from_end",
    "syllable_in_phrase",
    "syllable_in_phrase_from_end",
    "stressed_before",
    "stressed_after",
    "accented_before",
    "accented_after",
    "since_stressed",
    "until_stressed",
    "since_accented",
    "until_accented",
    "next_syllable_stressed",
    "next_syllable_accented",
    "next_syllable_phones",
    "previous_word_part_of_speech",
    "previous_word_syllables",
    "word_part_of_speech",
    "word_syllables",
    "word_in_phrase",
    "word_in_phrase_from_end",
    "content_words_before",
    "content_words_after",
    "since_content_word",
    "until_content_word",
    "next_word_part_of_speech",
    "next_word_syllables",
    "previous_phrase_syllables",
    "previous_phrase_words",
    "phrase_syllables",
    "phrase_words",
    "phrase_in_utterance",
    "phrase_in_utterance_from_end",
    "phrase_tone",
    "next_phrase_syllables",
    "next_phrase_words",
    "utterance_syllables",
    "utterance_words",
    "utterance_phrases",
)

# Saved models hold indices into these lists: add only at the end. "0" is no word, or no phrase.
PARTS_OF_SPEECH = ("0", "other", "content", "det", "in", "to", "cc", "aux", "md", "pps", "wp", "punc")
TONES = ("0", "other", "NONE", "L-L%", "L-H%", "H-H%", "H-L%", "L-", "H-")
CATEGORIES = {
    "previous_word_part_of_speech": PARTS_OF_SPEECH,
    "word_part_of_speech": PARTS_OF_SPEECH,
    "next_word_part_of_speech": PARTS_OF_SPEECH,
    "phrase_tone": TONES,
}

# N is a number and W a name. Front ends differ in some separators.
_ENGLISH = re.compile(
    (
        r"[@:]N_N/A:N_N_N/B:N-N-N[@:]N-N&N-N#N-N\$N-N[!>]N-N[;<]N-N\|[^/]*/C:N\+N\+N/D:W_N"
        r"/E:W\+N[@:]N\+N&N\+N#N\+N/F:W_N/G:N_N/H:N=N[@^:]N=N[|&]W/I:N[=_]N/J:N\+N-N"
    )
    .replace("N", r"(\d{1,6}|xx?)")
    .replace("W", r"([^/]+?)")
)
_TRIPHONE = re.compile(r"[^+]+-([^+]+)\+.")
_BIPHONE = re.compile(r"(?:[^+]+-(?=.))?(.+?)(?:\+.+)?")


class _Codes(dict[str, int]):
    def __missing__(self, text: str) -> int:
        if not text.isdecimal():
            return TONES.index("other")
        self[text] = int(text)
        return self[text]


_CODES = _Codes(
    {"x": ABSENT, "xx": ABSENT}
    | {name: code for names in (PARTS_OF_SPEECH, TONES) for code, name in enumerate(names)}
)


def parse_labels(names: Sequence[str]) -> tuple[tuple[str, ...], Ints | None]:
    """One utterance's phones, and their `LINGUISTIC_FIELDS` if they are English full contexts."""
    triphones = [_TRIPHONE.match(name) for name in names]
    if not any(triphones):
        return tuple(names), None
    phones = tuple(
        match[1] if match else _edge_phone(name) for name, match in zip(names, triphones, strict=True)
    )
    rows: list[Sequence[str]] = []
    for name in names:
        if match := _ENGLISH.search(name):
            rows.append(match.groups())
        elif name in SILENCES:
            rows.append("x" * len(LINGUISTIC_FIELDS))
        else:
            return phones, None
    codes = np.fromiter(map(_CODES.__getitem__, chain.from_iterable(rows)), np.int64)
    return phones, codes.reshape(len(names), -1)


def _edge_phone(name: str) -> str:
    """Among triphones, a label at the edge of a word or utterance may lack either context."""
    match = _BIPHONE.fullmatch(name)
    return match[1] if match else name
