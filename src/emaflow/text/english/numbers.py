"""Numbers, and the amounts, times and dates that hold them, in words."""

# ruff: noqa: SIM905

import re
from collections.abc import Callable

_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)*|(?<![\w.])\.\d+"
_MONTHS = "January February March April May June July August September October November December".split()
_MONTH = "|".join(_MONTHS)
_CURRENCIES = {
    "$": ("dollar|dollars", "cent|cents"),
    "€": ("euro|euros", "cent|cents"),
    "£": ("pound|pounds", "penny|pence"),
    "¥": ("yen|yen", "sen|sen"),
}
_UNITS = {
    "mm": "millimeter|millimeters", "cm": "centimeter|centimeters", "m": "meter|meters",
    "km": "kilometer|kilometers", "ft": "foot|feet", "mg": "milligram|milligrams", "g": "gram|grams",
    "kg": "kilogram|kilograms", "lb": "pound|pounds", "lbs": "pound|pounds", "oz": "ounce|ounces",
    "ml": "milliliter|milliliters", "ms": "millisecond|milliseconds", "min": "minute|minutes",
    "Hz": "hertz|hertz", "kHz": "kilo hertz|kilo hertz", "dB": "decibel|decibels", "¢": "cent|cents",
    "mph": "mile per hour|miles per hour", "km/h": "kilometer per hour|kilometers per hour",
    "°C": "degree celsius|degrees celsius", "°F": "degree fahrenheit|degrees fahrenheit",
    "°": "degree|degrees",
}  # fmt: skip
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_LONGEST_NUMBER = 15  # digits; a longer one is read out digit by digit


def spell_numbers(text: str) -> str:
    if re.search(r"\d", text):
        for pattern, reading in _RULES:
            text = re.sub(pattern, lambda match, read=reading: f" {read(*match.groups())} ", text)  # type: ignore[misc]
    return text


def _words(number: str, kind: str = "cardinal") -> str:
    from num2words import num2words  # loads all its languages, and most sentences have no number

    if len(number) > _LONGEST_NUMBER:
        return _digits(number)
    return re.sub(r",| and\b", "", num2words(int(number), to=kind)).replace("-", " ")


def _digits(digits: str) -> str:
    return " ".join(_words(digit) for digit in digits if digit.isdecimal())


def _amount(number: str) -> str:
    whole, *decimals = number.replace(",", "").split(".")
    spoken = _digits(whole) if whole.startswith("0") or not whole else _words(whole)
    return " point ".join([spoken, *map(_digits, decimals)])


def _counted(number: str, forms: str) -> str:
    return f"{_amount(number)} {forms.split('|')[number != '1']}"


def _money(symbol: str, number: str, scale: str | None) -> str:
    major, minor = _CURRENCIES[symbol]
    whole, _, cents = number.partition(".")
    if scale:
        return f"{_amount(number)} {scale} {major.split('|')[1]}"
    if len(cents) != 2:
        return _counted(number, major)
    parts = [(whole.lstrip("0"), major), (cents.lstrip("0"), minor)]
    return " ".join(_counted(*part) for part in parts if part[0]) or _counted("0", major)


def _time(hour: str, minute: str | None, half: str | None) -> str:
    if minute is None or minute == "00":
        minutes = "" if half else "o'clock"
    else:
        minutes = "oh " * minute.startswith("0") + _words(minute)
    return f"{_words(hour)} {minutes} {f'{half.upper()}.M.' if half else ''}"


def _fraction(whole: str | None, numerator: str, denominator: str) -> str:
    if not 0 < int(numerator) < int(denominator):
        return f"{whole or ''} {numerator} {denominator}"
    part = {"2": "half", "4": "quarter"}.get(denominator) or _words(denominator, "ordinal")
    return f"{f'{whole} and' if whole else ''} {_counted(numerator, f'{part}|{part}s')}"


def _plural(number: str) -> str:
    return re.sub("xs$", "xes", re.sub("ys$", "ies", _words(number, "year") + "s"))


# In this order: a rule may leave digits for a later one.
_RULES: list[tuple[str, Callable[..., str]]] = [
    (r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b", lambda y, m, d: f"{_MONTHS[int(m) - 1]} {int(d)} {y}"),
    (r"\b((?:\d{3}-){1,2}\d{4})\b", _digits),
    (r"(?<=\d)[-–](?=[$€£¥]?\d)", lambda: "to"),
    (r"(?<![\w-])-(?=[$€£¥.]?\d)", lambda: "minus"),
    (r"(?:#|\bNo\. ?)(?=\d)", lambda: "number"),
    (rf"([$€£¥]) ?({_NUMBER})(?: (thousand|[mb]illion|trillion)\b)?", _money),
    (rf"(?<![\d,.])({_NUMBER}) ?([$€£¥])", lambda number, symbol: _money(symbol, number, None)),
    (r"\b(\d\d?)(?:[:.]([0-5]\d))? ?([AaPp])\.?[Mm]\b(?:\.(?!\s+[A-Z]))?", _time),
    (r"\b(\d\d?):([0-5]\d)\b()", _time),
    (r"(?<=\d):(?=\d)", lambda: ""),
    (r"(?:\b(\d+) +)?(?<![\d/])(\d\d?)[/⁄](\d\d?)(?![\d/])", _fraction),
    (r"(?<![\d,])(\d[\d,]*)(?i:st|nd|rd|th)\b", lambda number: _words(number.replace(",", ""), "ordinal")),
    (rf"\b({_MONTH}) +([12]?\d|3[01])\b(?![.,]\d)", lambda month, day: f"{month} {_words(day, 'ordinal')}"),
    (r"\b(\d{1,4})'?s\b", _plural),
    (rf"(?<![\d,.])({_NUMBER}) ?({_UNIT})(?![\w'])", lambda number, unit: _counted(number, _UNITS[unit])),
    (r"(?<!\d[,.])\b(1[1-9]\d\d|20\d\d)\b(?![,.]\d)", lambda year: _words(year, "year")),
    (f"({_NUMBER})", _amount),
]
