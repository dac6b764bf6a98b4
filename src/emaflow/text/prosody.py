"""Parts of speech, accents and boundary tones, from rules that need no more than a list of function words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from emaflow.text.words import Pronunciation, Token, Word

# The classes are those of Festival's labels, in which personal pronouns are content words.
_FUNCTION_WORDS = {
    "in": "about after against among as at because before between by down for from if in into new of on over "
    "per that through under until up while with without",
    "to": "to",
    "det": "a all an another any both each every many neither no some the these this those",
    "md": "can could may might must ought should will would",
    "cc": "and but nor or plus yet",
    "wp": "how what when where who",
    "pps": "her his its mine our their",
    "aux": "am are be had has have is was were",
}
_PART_OF_SPEECH = {word: name for name, words in _FUNCTION_WORDS.items() for word in words.split()}


def part_of_speech(word: str) -> str:
    return _PART_OF_SPEECH.get(word, "content")


def intone(tokens: Sequence[Token], pronunciations: Sequence[Pronunciation], english: bool) -> Iterator[Word]:
    asks_wh = False
    for index, (token, syllables) in enumerate(zip(tokens, pronunciations, strict=True)):
        kind = part_of_speech(token.text) if english else "content"
        if index == 0 or tokens[index - 1].mark in (".", "?"):
            asks_wh = kind == "wp"
        if kind == "content":
            syllables = _accented(syllables)
        yield Word(syllables, kind, token.mark, "H-H%" if token.mark == "?" and not asks_wh else "L-L%")


def _accented(syllables: Pronunciation) -> Pronunciation:
    return tuple(replace(syllable, accented=syllable.stressed) for syllable in syllables)
