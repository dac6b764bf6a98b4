"""Parts of speech, accents and boundary tones, from rules that need no more than a list of function words."""

from collections.abc import Iterator, Sequence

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
_QUESTION_WORDS = (*_FUNCTION_WORDS["wp"].split(), "which", "whom", "why")


def part_of_speech(word: str) -> str:
    return _PART_OF_SPEECH.get(word, "content")


def intone(tokens: Sequence[Token], pronunciations: Sequence[Pronunciation], english: bool) -> Iterator[Word]:
    """Only a question that asks for yes or no ends high."""
    opening = ""
    for token, syllables in zip(tokens, pronunciations, strict=True):
        opening = opening or token.text
        kind = part_of_speech(token.text) if english else "content"
        if token.mark == "?" and opening.partition("'")[0] not in _QUESTION_WORDS:
            tone = "H-H%"
        else:
            tone = "L-L%" if kind == "content" or token.mark == "?" else "NONE"
        yield Word(syllables, kind, token.mark, tone)
        if token.mark in (".", "?"):
            opening = ""


def accents(phrase: Sequence[Word]) -> Iterator[bool]:
    """By syllable. Content words have accents at a phrase's ends, and between where the rhythm allows."""
    stresses = [syllable.stressed for word in phrase for syllable in word.syllables]
    index, early = 0, True
    for place, word in enumerate(phrase):
        for in_word, syllable in enumerate(word.syllables):
            if syllable.accented is not None:
                yield syllable.accented
            elif word.part_of_speech != "content":
                yield False
            elif index == len(stresses) - 1:
                yield True  # Festival's labels count a boundary tone as an accent
            else:
                has_room = in_word == 0 and not stresses[index + 1] and len(phrase[place - 1].syllables) == 1
                yield syllable.stressed and (early or has_room or place == len(phrase) - 1)
            early = early and not (syllable.stressed and index > 0)
            index += 1
