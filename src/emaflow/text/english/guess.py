"""Pronunciations for words that the dictionary lacks."""

from collections.abc import Iterator

from emaflow.text.english.analogy import by_analogy
from emaflow.text.english.dictionary import VOWELS, Arpabet, look_up

_SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")
_VOICELESS = ("P", "T", "K", "F", "TH", "S", "SH", "CH")
_CLITICS = {"'ll": "AH0 L", "'ve": "AH0 V", "'re": "ER0", "'d": "D", "'": ""}
_SUFFIXES = {
    "ing": "IH0 NG", "ly": "L IY0", "ness": "N AH0 S", "less": "L AH0 S", "ful": "F AH0 L",
    "ment": "M AH0 N T", "able": "AH0 B AH0 L", "er": "ER0", "est": "AH0 S T", "ish": "IH0 SH",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N",
    "non": "N AA1 N",
    "mis": "M IH0 S",
    "dis": "D IH0 S",
    "re": "R IY0",
    "co": "K OW2",
}
# Shorter strings are in the dictionary by chance, as names and abbreviations.
_SHORTEST_STEM = 4


def guess(word: str) -> Arpabet:
    """From known parts if the word has them, else by analogy, else letter by letter."""
    letters = word.replace("'", "")
    phones = next(_derivations(word), None) or by_analogy(letters)
    if any(phone[:2] in VOWELS for phone in phones):
        return phones
    return tuple(phone for letter in letters for phone in look_up(f"{letter}.")[0])


def with_clitic(word: str) -> Arpabet | None:
    """A possessive or a contraction of a known word, which is regular and so no guess."""
    stem, apostrophe, clitic = word.rpartition("'")
    if not (stem and (known := look_up(stem) or look_up(f"{stem}."))):
        return None
    if clitic == "s":
        return _with_s(known[0])
    return (*known[0], *_CLITICS[apostrophe + clitic].split()) if apostrophe + clitic in _CLITICS else None


def _derivations(word: str) -> Iterator[Arpabet]:
    if word.endswith("'s"):
        yield _with_s(guess(word[:-2]))
    if word.endswith("s") and not word.endswith("ss"):
        yield from map(_with_s, _known(word[:-1]))
    yield from map(_with_ed, _stems(word, "ed"))
    for suffix, sound in _SUFFIXES.items():
        yield from ((*stem, *sound.split()) for stem in _stems(word, suffix))
    for prefix, sound in _PREFIXES.items():
        if word.startswith(prefix) and len(word) - len(prefix) > _SHORTEST_STEM:
            yield from ((*sound.split(), *stem) for stem in _known(word.removeprefix(prefix)))


def _stems(word: str, suffix: str) -> Iterator[Arpabet]:
    """The known words that give `word` with this suffix, as in hoped, hopped and happily."""
    stem = word.removesuffix(suffix)
    if stem == word or len(stem) < _SHORTEST_STEM - 1:
        return
    if suffix[0] in "aei":
        yield from _known(stem + "e")
    yield from _known(stem)
    if stem[-1] == stem[-2]:
        yield from look_up(stem[:-1])
    if stem[-1] == "i":
        yield from _known(stem[:-1] + "y")


def _known(stem: str) -> tuple[Arpabet, ...]:
    return look_up(stem) if len(stem) >= _SHORTEST_STEM else ()


def _with_s(stem: Arpabet) -> Arpabet:
    return (*stem, "IH0", "Z") if stem[-1] in _SIBILANTS else (*stem, "S" if stem[-1] in _VOICELESS else "Z")


def _with_ed(stem: Arpabet) -> Arpabet:
    return (*stem, "IH0", "D") if stem[-1] in ("T", "D") else (*stem, "T" if stem[-1] in _VOICELESS else "D")
