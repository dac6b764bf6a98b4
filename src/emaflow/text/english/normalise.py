"""English text as the words that a reader says."""

import re
import unicodedata
from collections.abc import Container

from emaflow.text.english.dictionary import look_up
from emaflow.text.english.numbers import spell_numbers
from emaflow.text.tokens import split_text, with_mark
from emaflow.text.words import Token

# These come before a name or an example, so their full stop never ends a sentence.
_TITLES = {
    "Mr": "mister", "Mrs": "missus", "Ms": "ms", "Dr": "doctor", "Prof": "professor", "St": "saint",
    "Mt": "mount", "Rev": "reverend", "Gen": "general", "Capt": "captain", "Lt": "lieutenant",
    "Sgt": "sergeant", "Gov": "governor", "Sen": "senator",
}  # fmt: skip
_LINKS = {"e.g": "for example", "i.e": "that is", "vs": "versus", "approx": "approximately", "cf": "compare"}
_ABBREVIATIONS = {
    "etc": "et cetera", "St": "street", "Dr": "drive", "Ave": "avenue", "Rd": "road", "Blvd": "boulevard",
    "Jr": "junior", "Sr": "senior", "Inc": "incorporated", "Ltd": "limited", "Corp": "corporation",
    "Dept": "department", "Ph.D": "P.H.D.", "PhD": "P.H.D.",
}  # fmt: skip
_BEFORE_NUMBER = {
    "Jan": "January", "Feb": "February", "Mar": "March", "Apr": "April", "Jun": "June", "Jul": "July",
    "Aug": "August", "Sep": "September", "Sept": "September", "Oct": "October", "Nov": "November",
    "Dec": "December", "Fig": "figure", "Vol": "volume",
}  # fmt: skip
_SYMBOLS = str.maketrans(
    {"&": " and ", "%": " percent ", "@": " at ", "+": " plus ", "=": " equals ", "×": " times "}
    | {"÷": " divided by ", "±": " plus or minus ", "<": " less than ", ">": " greater than "}
    | {"$": " dollars ", "€": " euros ", "£": " pounds ", "°": " degrees "}
    | dict.fromkeys("#~^|©®⁄", " ")
)
_LETTERS = str.maketrans({"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "þ": "th", "ı": "i"})
_UNLESS_SENTENCE_ENDS = r"(?:\.(?!\s*$|\s+[A-Z]))?"
# Capitals that are too few to be a word, or that cannot be said as one.
_INITIALISM = re.compile(r"([A-Z]{2,3}|[A-Z][B-DF-HJ-NP-TV-XZ]+)('?s)?")


def normalise(text: str, lexicon: Container[str]) -> list[Token]:
    """Lower-case words. A letter said by its name has a full stop after it, as in the dictionary."""
    tokens: list[Token] = []
    shouted = text.isupper()
    # Words of the lexicon that hold digits or symbols, such as R2D2, are hidden from the rules.
    own = [
        word
        for word in re.findall(r"\w(?:\S*\w)?\+*", text)
        if not word.isalpha() and word.lower() in lexicon
    ]
    hidden = {"ǂ" + "ǁ" * index: word for index, word in enumerate(dict.fromkeys(own))}
    for mask, word in hidden.items():
        text = re.sub(rf"(?<![\w'])(?<!\d[.,]){re.escape(word)}(?![\w']|[.,]\d)", mask, text)
    for token in split_text(_expand(text)):
        word = hidden.get(token.text.strip("'-"), token.text)
        tokens += with_mark(_words(word, lexicon, shouted), token.mark)
    return tokens


def _expand(text: str) -> str:
    text = re.sub(r"\b(mrs?|MRS?|dr|DR)\b\.? (?=\w)", lambda match: f"{_TITLES[match[1].title()]} ", text)
    text = _replace(text, _TITLES, r"(?:\. ?| )(?=[A-Z])", before=r"(?<!\d[a-z]{2} )")
    text = _replace(text, _LINKS, r"\b\.?")
    text = _replace(text, _BEFORE_NUMBER, r"\.? ?(?=\d)")
    text = _replace(text, _ABBREVIATIONS, rf"(?![\w']){_UNLESS_SENTENCE_ENDS}")
    text = spell_numbers(text).translate(_SYMBOLS)
    text = re.sub(r"\b(?:[A-Za-z]\.){2,}|\b[A-HJ-Z]\.(?= [A-Z])", _as_initials, text)
    return re.sub(r"(?<=\w)\.(?=(?:com|org|net|edu|gov)\b)", " dot ", text)


def _replace(text: str, readings: dict[str, str], after: str, before: str = "") -> str:
    forms = readings | {short[0].upper() + short[1:]: reading for short, reading in readings.items()}
    pattern = rf"{before}\b({'|'.join(map(re.escape, forms))}){after}"
    return re.sub(pattern, lambda match: f"{forms[match[1]]} ", text)


def _as_initials(match: re.Match[str]) -> str:
    # The dot above keeps a letter's full stop from being read as a pause.
    return match[0].replace(".", "˙ ")


def _words(word: str, lexicon: Container[str], shouted: bool) -> list[str]:
    """One written word as one or more that are spoken."""
    if word.endswith("˙"):
        return [word[:-1].lstrip("'-").lower() + "."]
    unquoted = word.strip("'-")
    for form in (word.lower(), unquoted.lower()):
        if form in lexicon:
            return [form]
    if "-" in unquoted:
        parts = filter(lambda part: part.strip("'"), unquoted.split("-"))
        return [spoken for part in parts for spoken in _words(part, lexicon, shouted)]
    letters = _without_accents(unquoted.lower())
    if not letters.isascii():
        return [unquoted.lower()]
    if len(letters) == 1 and letters not in "ai":
        return [f"{letters}."]
    initials = _INITIALISM.fullmatch(unquoted)
    if initials and not shouted and (initials[1] == "US" or not look_up(initials[1].lower())):
        *first, last = list(initials[1].lower())
        return [*(f"{letter}." for letter in first), f"{last}'s" if initials[2] else f"{last}."]
    return [letters]


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c)).translate(
        _LETTERS
    )
