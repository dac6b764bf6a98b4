"""Colours. The first of each family is Okabe and Ito's, which colour-blind readers can tell apart."""

import zlib
from collections.abc import Iterable

INK = "#1c1c1c"
GREY = "#8a8a8a"
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"
GREYS = ("#2b2b2b", "#6b6b6b", "#a3a3a3", "#d0d0d0")  # for sensors, as colours stand for systems

MEASURED = "measured"
FAMILIES = {
    "text": (GREEN, "#7fbf3f", "#1d7a3a", "#4fd1b5", "#7d8500"),
    "audio": (VERMILION, ORANGE, "#a33f0a", "#f0846e", "#c81e3c"),
    "both": (BLUE, SKY, "#3450d0", "#9a9af0", "#7a4fc4"),
}
OTHERS = (PURPLE, "#b03cc0", "#8c6d31", "#b39ddb", "#aa3377")


def colour_of(name: str) -> str:
    """A colour that depends on the name alone, and so is the same on every page."""
    return _choices(name)[0]


def colours_of(names: Iterable[str]) -> dict[str, str]:
    """The same for systems shown together, except that a colour already taken gives way to a free one."""
    colours: dict[str, str] = {}
    for name in names:
        colours[name] = min(_choices(name), key=list(colours.values()).count)
    return colours


def _choices(name: str) -> tuple[str, ...]:
    if name == MEASURED:
        return (INK,)
    system = name.partition("@")[0]  # a point of a learning curve is named SYSTEM@SHARE
    family, _, rest = system.partition("-")
    if family in FAMILIES and rest == "best":
        return FAMILIES[family][:1]
    choices = FAMILIES[family][1:] if family in FAMILIES else OTHERS
    first = zlib.crc32(system.encode(errors="replace")) % len(choices)
    return choices[first:] + choices[:first]
