"""A user's lexicon: its file, and the syllables of its entries."""

import csv
import re
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path

from emaflow.errors import InputError
from emaflow.formats.reading import numbered_lines, read_text
from emaflow.text.phonesets import phone_set_for
from emaflow.text.words import Pronunciation, Syllable, fold, syllable_spans
from emaflow.transcript import SILENCES

STRESS_MARKS = "ˈˌ"
SYLLABLE_MARK = "."
_VOWEL_LETTERS = "aeiouæɑɒɐɔəɘɛɜɪɨʊʉʌɯɤøœʏɚɝ@"
_HEADINGS = re.compile(r"(word|orthography|spelling)s?\W+(phone|pron|transcription)\w*", re.IGNORECASE)
# Between a word and its phones, HTK may put an output symbol, and aligners put probabilities.
_EXTRAS = re.compile(r"^(\[\S*\]\s+(?=\S)|\d*\.\d+\s+|1\s+)+")


def read_lexicon(path: Path) -> dict[str, str]:
    """Each word's first pronunciation, as symbols parted by spaces."""
    lexicon: dict[str, str] = {}
    for number, line in _lines(path):
        word, phones = _split(line)
        if _HEADINGS.match(f"{word} {phones}") and " " not in phones:
            lexicon.clear()  # whatever stands above the headings is a title
            continue
        symbols = _EXTRAS.sub("", phones).strip("/[]").split()
        symbols = [symbol for symbol in symbols if symbol not in SILENCES]
        if not word or " " in word or not (bare_phones(" ".join(symbols)) or phones in SILENCES):
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} is not one word followed by its phones. "
                "Write it as 'tomato T AH0 M AA1 T OW2', or start the line with # to skip it."
            )
        if symbols:
            lexicon.setdefault(fold(re.sub(r"\(\d+\)$", "", word)), " ".join(symbols))
    if not lexicon:
        raise InputError(f"{path}: the lexicon is empty. Give a word and its phones on each line.")
    return lexicon


def bare_phones(entry: str) -> list[str]:
    symbols = (symbol.lstrip(STRESS_MARKS) for symbol in entry.split())
    return [symbol for symbol in symbols if symbol not in ("", SYLLABLE_MARK)]


def find_vowels(phones: set[str], phone_set: str) -> tuple[str, ...]:
    """By the phone set or, failing that, by the symbol's first letter."""
    known = phone_set_for(phones, phone_set)

    def is_vowel(phone: str) -> bool:
        if known and known.symbol(phone):
            return known.is_vowel(phone)
        return unicodedata.normalize("NFD", phone)[0].lower() in _VOWEL_LETTERS

    return tuple(sorted(filter(is_vowel, phones)))


def syllabify_entry(entry: str, vowels: Container[str]) -> Pronunciation:
    """Syllables as marked, else with onsets of one consonant. Unless a stress is marked, the first has it."""
    symbols = re.sub(f"([{STRESS_MARKS}]) ", r"\1", entry).split()
    if SYLLABLE_MARK in symbols:
        groups = [group.split() for group in f" {' '.join(symbols)} ".split(f" {SYLLABLE_MARK} ")]
    else:
        nuclei = [index for index, symbol in enumerate(symbols) if symbol.lstrip(STRESS_MARKS) in vowels]
        spans = syllable_spans(symbols, nuclei, lambda onset: len(onset) == 1 or onset[0][0] in STRESS_MARKS)
        groups = [symbols[span] for span in spans]
    groups = [group for group in groups if bare_phones(" ".join(group))]
    stresses = [any(symbol[0] in STRESS_MARKS for symbol in group) for group in groups]
    stresses[0] |= not any(stresses)
    return tuple(
        Syllable(tuple(bare_phones(" ".join(group))), stressed)
        for group, stressed in zip(groups, stresses, strict=True)
    )


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in numbered_lines(read_text(path)):
        content = re.sub(r"\s#\s+\S.*", "", line).strip()
        if content.strip(',;"\t ') and not content.startswith(("#", ";;;", "sep=")):
            yield number, content


def _split(line: str) -> tuple[str, str]:
    """The word and the rest, from a plain list or from a spreadsheet's columns."""
    separator = re.match(r'(?:"[^"]*"|[^\s,;]+) *([\t,;])|[^\t]*(\t)', line)
    cells = (
        next(csv.reader([line], delimiter=separator[1] or "\t", skipinitialspace=True))
        if separator
        else line.split()
    )
    return cells[0].strip(), " ".join(" ".join(cells[1:]).split())
