"""A user's lexicon: its file, and the syllables of its entries."""

import csv
import re
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path

from emaflow.core.transcript import SILENCES
from emaflow.formats.reading import FileError, read_text
from emaflow.text.phonesets import phone_set_for
from emaflow.text.words import Pronunciation, Syllable, fold, syllable_spans

STRESS_MARKS = "ˈˌ"
SYLLABLE_MARK = "."
_VOWEL_LETTERS = "aeiouæɑɒɐɔəɘɛɜɪɨʊʉʌɯɤøœʏɚɝ@"
_HEADINGS = (
    re.compile("(word|orthography|spelling)s?"),
    re.compile("(phone|phoneme|pronunciation|transcription)s?"),
)
_LINES_OF_TITLE = 10
# Between a word and its phones, HTK may put an output symbol, and aligners put probabilities.
_EXTRAS = re.compile(r"^(\[\S*\]\s+(?=\S)|\d*\.\d+\s+|1\s+)+")


def read_lexicon(path: Path) -> dict[str, str]:
    """Each word's first pronunciation, as symbols parted by spaces."""
    lexicon: dict[str, str] = {}
    for number, cells in _rows(path):
        word, *rest = cells
        # Phones fill one column, or a column each; anything else has a column of unknown meaning.
        written = _EXTRAS.sub("", "\t".join(rest)).strip("/[]")
        if len(word.split()) != 1 or not bare_phones(written) or ("\t" in written and " " in written):
            raise FileError(
                path,
                f"line {number} is not one word and its phones ({' '.join(cells)[:60]!r})",
                "Write it as 'tomato T AH0 M AA1 T OW2', or head the columns 'word' and 'phones'.",
            )
        if bare_phones(entry := " ".join(symbol for symbol in written.split() if symbol not in SILENCES)):
            lexicon.setdefault(fold(re.sub(r"\(\d+\)$", "", word)), entry)
    if not lexicon:
        raise FileError(path, "is an empty lexicon", "Give a word and its phones on each line.")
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


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each entry's line number, and its cells from the word on. Any headings choose the columns."""
    lines = [
        (number, re.sub(r"\s#\s+\S.*", "", line).strip(" "))
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip(',;"\t ') and not line.lstrip().startswith(("#", ";;;", "sep="))
    ]
    for skipped, (_, line) in enumerate(lines[:_LINES_OF_TITLE], 1):
        delimiter = _delimiter(line)
        names = [cell.lower() for cell in _cells(line, delimiter)]
        columns = [[i for i, name in enumerate(names) if heading.fullmatch(name)] for heading in _HEADINGS]
        if all(columns):
            for number, row in lines[skipped:]:
                cells = _cells(row, delimiter) + [""] * len(names)
                last = None if columns[1][0] == len(names) - 1 else columns[1][0] + 1
                yield number, [cells[columns[0][0]], *filter(None, cells[columns[1][0] : last])]
            return
    yield from ((number, list(filter(None, _cells(line, _delimiter(line))))) for number, line in lines)


def _delimiter(line: str) -> str | None:
    outside_numbers = re.sub(r"\d,\d{3}", "", line)
    return next((delimiter for delimiter in "\t,;" if delimiter in outside_numbers), None)


def _cells(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.split()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
