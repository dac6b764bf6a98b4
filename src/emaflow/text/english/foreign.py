"""Telling text that is plainly not English, which guessing would turn into nonsense."""

# ruff: noqa: SIM905

import re
import unicodedata
from collections.abc import Container, Iterable

from emaflow.text.english.dictionary import look_up
from emaflow.text.words import fold

# Words that English has in nearly every sentence or carrier phrase, and its neighbours seldom.
_COMMON = frozenset(
    "the and of that it it's with for are this have from they not but his we at be or had by were which "
    "there would their what about when your said say says again please my our how been could should into "
    "them these than then its him who don't i'm".split()
)
_PINYIN = re.compile(
    r"(?:(?:[zcs]h|[bpmfdtnlgkhrzcsyw])?(?:[aeo]|ai|[aeo]ng|[ae]n|ao|ou|ei|er|i|u|ua|uo|uai|ui|uan|un|uang)"
    r"|[bpmdtnljqxy](?:i|ia|ie|iao|iu|ian|in|iang|ing|iong|u|ue|uan|un|v|ve))[1-5]?"
)
_JOINED_PINYIN = re.compile(f"(?:{_PINYIN.pattern}){{1,4}}")
_ONLY_PINYIN = re.compile(r"zh|^x|q[^u]|[1-5]$")
LEAST_WORDS = 4
AMPLE_WORDS = 40


def why_foreign(texts: Iterable[str], lexicon: Container[str]) -> str | None:
    """The evidence that texts are in another language; None if they may be English.

    Names and nonsense words are unknown too, but stand among common English words.
    """
    written = [word for text in texts for word in re.findall(r"[^\W\d_]+(?:'[^\W\d_]+)*[1-5]?", fold(text))]
    words = [_unaccented(word) for word in written if word not in lexicon]
    if len(words) < 2 or 2 * len(words) < len(written):
        return None
    if sum(word in _COMMON for word in words) > 0.06 * len(written):
        return None
    unknown = [word for word in words if not look_up(word.partition("'")[0])]
    examples = ", ".join(list(dict.fromkeys(unknown or words))[:4])
    syllables = sum(bool(_PINYIN.fullmatch(word)) for word in words)
    joined = sum(bool(_JOINED_PINYIN.fullmatch(word)) for word in words)
    marks = sum(bool(_ONLY_PINYIN.search(word)) for word in words) + sum(map(_has_tone, written))
    marks += bool(unknown) and syllables == len(words) >= LEAST_WORDS
    if joined >= 0.9 * len(words) and marks >= (1 if len(words) >= LEAST_WORDS else 2):
        return f"the words are pinyin ({examples})"
    consonants = sum(len(word) == 1 and word not in "aeiou" for word in words)
    if consonants >= 0.2 * len(words) and unknown and len(words) >= 2 * LEAST_WORDS:
        return f"the words look like phones ({examples})"
    is_ample = len(words) >= AMPLE_WORDS and len(set(unknown)) >= AMPLE_WORDS / 4
    if len(unknown) >= (0.2 if is_ample else 0.5) * len(words) and len(set(unknown)) >= LEAST_WORDS:
        return f"the dictionary lacks {len(unknown)} of {len(written)} words ({examples})"
    return None


def _unaccented(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _has_tone(word: str) -> bool:
    """A macron or a caron. Loans such as café have the other two marks."""
    return any(mark in unicodedata.normalize("NFD", word) for mark in "\u0304\u030c")
