"""Splitting text into words and pauses, in any language."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import groupby

from emaflow.text.words import Token

_DASH = re.compile(r"--+|(?<!\S)-(?!\S)")
_MARKS = dict.fromkeys(",;:()[]{}—–―", ",") | {".": ".", "!": ".", "?": "?"}
_STRENGTHS = ("", ",", ".", "?")
_LONGEST_UNSPACED_WORD = 8


def split_text(text: str) -> list[Token]:
    """Words as they are cased, with any apostrophes, hyphens and symbols in them. Quotes make no pause."""
    tokens: list[Token] = []
    for in_word, run in groupby(_DASH.sub("—", text).replace("...", ","), _is_in_word):
        characters = "".join(run)
        if in_word and characters.strip("'-"):
            tokens.append(Token(characters))
        elif tokens:
            marks = [tokens[-1].mark, *(_MARKS.get(character, "") for character in characters)]
            tokens[-1] = replace(tokens[-1], mark=max(marks, key=_STRENGTHS.index))
    return tokens


def with_mark(words: list[str], mark: str) -> list[Token]:
    return [*map(Token, words[:-1]), Token(words[-1], mark)]


def known_parts(word: str, known: Container[str]) -> list[str]:
    """A word as `known` has it: whole, unquoted, or split at hyphens, elisions and Chinese characters."""
    for form in (word, word.strip("'-")):
        if form in known:
            return [form]
    parts = re.findall(r"[^'-]+'?", word)
    return [
        piece for part in parts for piece in _segments(part if part in known else part.rstrip("'"), known)
    ]


def _segments(run: str, known: Container[str]) -> Iterator[str]:
    """Scripts that are written without spaces are read by longest match."""
    while run and unicodedata.east_asian_width(run[0]) == "W":
        length = next((n for n in range(_LONGEST_UNSPACED_WORD, 1, -1) if run[:n] in known), 1)
        yield run[:length]
        run = run[length:]
    if run:
        yield run


def _is_in_word(character: str) -> bool:
    return character in "'-%&@#" or unicodedata.category(character)[0] in "LMNS"
