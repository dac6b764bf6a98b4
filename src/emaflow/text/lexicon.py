"""A user's lexicon: its file, and the syllables of its entries."""

import re
import unicodedata
from collections.abc import Container, Iterator
from pathlib import Path

from emaflow.core.transcript import SILENCES
from emaflow.formats.delimited import split_cells
from emaflow.formats.reading import FileError, read_text
from emaflow.text.english.dictionary import is_arpabet
from emaflow.text.phonesets import PhoneSet
from emaflow.text.symbols import is_word
from emaflow.text.words import Pronunciation, Syllable, fold, syllable_spans

STRESS_MARKS = "ˈˌ"
SYLLABLE_MARK = "."
_VOWEL_LETTERS = "aeiouæɑɒɐɔəɘɛɜɪɨʊʉʌɯɤøœʏɚɝ@"
_HEADINGS = (
    re.compile("(word|orthography|spelling)s?"),
    re.compile("(phone|phoneme|pronunciation|transcription)s?"),
)
_LINES_OF_TITLE = 10
_SAMPLE_LINES = 200
# Between a word and its phones, HTK may put an output symbol. Then come the probability of the
# pronunciation and, from the Montreal Forced Aligner, three figures on silences. Other digits are SAMPA's.
_NUMBER = r"(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE][-+]\d+|[01])\s+"
_ENTRY = re.compile(rf"(?:\[\S*\]\s+(?=\S))?(?:({_NUMBER})(?:{_NUMBER}){{,3}})?(.*)")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def read_lexicon(path: Path) -> dict[str, str]:
    """Each word's likeliest pronunciation, or else its first, as symbols parted by spaces."""
    lexicon: dict[str, str] = {}
    likeliest: dict[str, float] = {}
    doubtful: dict[str, FileError] = {}
    inner: set[str] = set()
    for number, (word, *rest), is_spaced in _rows(path):
        match = _ENTRY.fullmatch("\t".join(rest))
        assert match is not None
        written = match[2].strip("/[]")
        symbols = written.split()
        # Phones fill one column, or a column each; anything else has a column of unknown meaning.
        is_unclear = ("\t" in written and " " in written) or re.search(r"\d[.,]\d", written)
        if len(word.split()) != 1 or not bare_phones(written) or is_unclear:
            raise _bad_line(path, number, [word, *rest])
        if is_spaced and symbols[0] not in inner and _goes_on(symbols):
            doubtful.setdefault(symbols[0], _bad_line(path, number, [word, *rest]))
        inner.update(symbols[1:])
        word, probability = fold(_VARIANT.sub("", word)), float((match[1] or "1").replace(",", "."))
        entry = " ".join(symbol for symbol in symbols if symbol not in SILENCES)
        if probability > likeliest.get(word, -1) and bare_phones(entry):
            lexicon[word], likeliest[word] = entry, probability
    for symbol, error in doubtful.items():
        if symbol not in inner:  # else it is a phone with a word for its name
            raise error
    if not lexicon:
        raise FileError(path, "is an empty lexicon", "Give a word and its phones on each line.")
    return lexicon


def _bad_line(path: Path, number: int, cells: list[str]) -> FileError:
    return FileError(
        path,
        f"line {number} is not one word and its phones ({' '.join(cells)[:60]!r})",
        "Give each word a line, such as 'tomato T AH0 M AA1 T OW2', or head the columns 'word' and 'phones'.",
    )


def _goes_on(symbols: list[str]) -> bool:
    """Whether the first phone looks like a second word, as in "new york N UW1 Y AO1 R K"."""
    first, *others = symbols
    if not others or is_arpabet([first]):
        return False
    if is_arpabet(others) and first.isalpha() and any(phone[-1].isdigit() for phone in others):
        return first not in SILENCES
    return len(first) > 1 and is_word(first) and 2 * sum(map(is_word, others)) < len(others) > 2


def bare_phones(entry: str) -> list[str]:
    symbols = (symbol.lstrip(STRESS_MARKS) for symbol in entry.split())
    return [symbol for symbol in symbols if symbol not in ("", SYLLABLE_MARK)]


def find_vowels(phones: set[str], known: PhoneSet | None) -> tuple[str, ...]:
    """By the phone set or, failing that, by the symbol's first letter."""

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


def _rows(path: Path) -> Iterator[tuple[int, list[str], bool]]:
    """Each entry's line number, its cells from the word on, and whether only spaces part them."""
    lines = [
        (number, re.sub(r"\s#\s+\S.*", "", line).strip(" ") if "#" in line else line.strip(" "))
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip(',;"\t ') and not _is_comment(line.lstrip())
    ]
    for skipped, (_, line) in enumerate(lines[:_LINES_OF_TITLE], 1):
        delimiter = "\t" if "\t" in line else _delimiter([line])
        names = [cell.lower() for cell in _cells(line, delimiter)]
        columns = [[i for i, name in enumerate(names) if heading.fullmatch(name)] for heading in _HEADINGS]
        if all(columns):
            for number, row in (row for row in lines[skipped:] if row[1] != line):
                cells = _cells(row, delimiter) + [""] * len(names)
                last = None if columns[1][0] == len(names) - 1 else columns[1][0] + 1
                phones = filter(None, cells[columns[1][0] : last])
                yield number, [cells[columns[0][0]], *phones], delimiter is None
            return
    usual = _delimiter([line for _, line in lines[:: 1 + len(lines) // _SAMPLE_LINES]])
    for number, line in lines:
        delimiter = "\t" if "\t" in line else usual if usual and usual in line else None
        cells = list(filter(None, _cells(line, delimiter)))
        if delimiter == "\t" and _ENTRY.fullmatch(cells[0].partition(" ")[2] + " a")[1]:  # type: ignore[index]
            cells[:1] = cells[0].split()  # a space before the probability, and a tab after it
        yield number, cells, delimiter is None


def _is_comment(line: str) -> bool:
    """CMUdict has words such as #HASH-MARK."""
    if line.startswith("#"):
        word, *phones = line.split()
        return not (word.strip("#") and phones and is_arpabet(phones))
    return line.startswith((";;;", "sep="))


def _delimiter(lines: list[str]) -> str | None:
    """The comma or semicolon that follows the word in most lines. CMUdict has words that start with them."""
    plain = [re.sub(r"\d,\d{3}", "", line)[1:] for line in lines]
    return next((mark for mark in ";," if 2 * sum(mark in line for line in plain) > len(plain)), None)


def _cells(line: str, delimiter: str | None) -> list[str]:
    """A quotation mark that does not enclose a cell is a word's, or SAMPA's mark of stress."""
    return [cell.strip() for cell in split_cells(line, delimiter)] if delimiter else line.split()
