"""Phone sets: what each symbol means, for tree questions, back-off and scores by phone type."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from emaflow.core.errors import ConfigError, suggest
from emaflow.core.resources import CONFIG
from emaflow.core.transcript import SILENCES

FOLDER = CONFIG / "phonesets"
ENDING = "ends-"
# A corpus may add a few symbols of its own, such as noises, to a known set.
MIN_COVERAGE = 0.9
MOST_MISTAKES = 20
_DEFAULTS: dict[str, Any] = {"phones": None, "targetless": [], "any_case": False, "digits": None}


@dataclass(frozen=True)
class PhoneSet:
    """A file of config/phonesets, or a user's own.

    Attributes:
        phones: Each symbol's features, with ">" between those of its start and of its end.
        targetless: The phones that have no articulatory target of their own.
        types: Each phone type's critical articulator, if it has one.
        any_case: Whether upper-case symbols mean the same as lower-case ones.
        digits: What a digit after a symbol marks, if the set allows one.
    """

    name: str
    phones: dict[str, str]
    targetless: tuple[str, ...]
    types: dict[str, str | None]
    any_case: bool = False
    digits: str | None = None

    def symbol(self, phone: str) -> str | None:
        """The set's own spelling of a phone; None if it has no such phone."""
        folded = phone.lower() if self.any_case else phone
        if folded not in self.phones and self.digit(phone):
            folded = folded[:-1]
        return folded if folded in self.phones else None

    def case_marked(self, phones: Iterable[str]) -> set[str]:
        """The capitals that stand among lower-case phones. As in SAMPA, their case tells them apart."""
        own = {phone for phone in phones if self.any_case and self.symbol(phone)}
        is_mixed = any(phone.islower() for phone in own)
        return {phone for phone in own if is_mixed and len(phone) == 1 and phone.isupper()}

    def lacking(self, phones: Iterable[str]) -> set[str]:
        speech = set(phones) - SILENCES
        return {phone for phone in speech if self.symbol(phone) is None} | self.case_marked(speech)

    def digit(self, phone: str) -> str:
        return phone[-1] if self.digits and phone[-1:].isdecimal() else ""

    def features(self, phone: str) -> tuple[list[str], list[str]]:
        """The features of a phone's start and of its end; none for an unknown phone."""
        start, _, end = self.phones.get(self.symbol(phone) or "", "").partition(">")
        return start.split(), (end or start).split()

    def is_vowel(self, phone: str) -> bool:
        return self.type_of(phone) == "vowel"

    def type_of(self, phone: str) -> str | None:
        """One of `types`; None for a silence or an unknown phone."""
        return next((feature for feature in self.features(phone)[0] if feature in self.types), None)

    def distance(self, phone: str, other: str) -> int:
        """How many features two phones differ in; a difference of type counts for more."""
        pairs = zip(self.features(phone), self.features(other), strict=True)
        differing = sum(len(set(ours) ^ set(theirs)) for ours, theirs in pairs)
        return differing + 3 * (self.type_of(phone) != self.type_of(other))

    def classes(self, phones: Iterable[str]) -> dict[str, tuple[str, ...]]:
        """The classes among `phones`, broad ones first. Those named `ENDING`... go by how a phone ends."""
        members: dict[str, list[str]] = {}
        phones = list(phones)
        for name, alternatives in _shared()["classes"].items():
            for edge, prefix in enumerate(("", ENDING)):
                for phone in phones:
                    features = {*self.features(phone)[edge], f"{self.digits}-{self.digit(phone)}"}
                    if any(features.issuperset(needed.split()) for needed in alternatives):
                        members.setdefault(prefix + name, []).append(phone)
        for phone in phones:
            if self.digit(phone):
                members.setdefault(f"any-{phone[:-1]}", []).append(phone)
        return {name: tuple(found) for name, found in members.items()}


def phone_set_for(phones: Iterable[str], name: str = "auto") -> PhoneSet | None:
    """The set of that name or file or, for "auto", the one that the phones are from. "data" is no set."""
    names = sorted(path.stem for path in FOLDER.glob("*.yaml"))
    if name == "data":
        return None
    if name in names:
        return load_phone_set(name)
    if (path := Path(name).expanduser()).suffix or len(path.parts) > 1 or path.is_file():
        return read_phone_set(path)
    if name != "auto":
        hint = suggest(name, [*names, "auto", "data"])
        raise ConfigError(f"text.phone_set: {name!r} is neither a known set nor a file. {hint}")
    if not (speech := set(phones) - SILENCES):
        return None
    known = {name: len(speech) - len(load_phone_set(name).lacking(speech)) for name in names}
    most = max(known.values())
    if most < MIN_COVERAGE * len(speech):
        return None
    first, *rivals = (load_phone_set(name) for name in names if known[name] == most)
    ambiguous = any(rival.is_vowel(phone) != first.is_vowel(phone) for rival in rivals for phone in speech)
    return None if ambiguous else first


@cache
def load_phone_set(name: str) -> PhoneSet:
    return read_phone_set(FOLDER / f"{name}.yaml")


def read_phone_set(path: Path) -> PhoneSet:
    """A set's file, checked. All its mistakes are named at once."""
    document = _DEFAULTS | {key: value for key, value in _read(path).items() if value is not None}
    if mistakes := list(_mistakes(document)):
        raise ConfigError("\n  ".join([f"{path}: cannot be used as a phone set:", *mistakes[:MOST_MISTAKES]]))

    def spelt(symbol: object) -> str:
        return str(symbol).lower() if document["any_case"] else str(symbol)

    phones = {spelt(symbol): features for symbol, features in document["phones"].items()}
    targetless = tuple(map(spelt, document["targetless"]))
    return PhoneSet(
        path.stem, phones, targetless, _shared()["types"], document["any_case"], document["digits"]
    )


def _mistakes(document: dict[str, Any]) -> Iterator[str]:
    for key in document.keys() - _DEFAULTS.keys():
        yield f"{key}: unknown key. {suggest(str(key), _DEFAULTS)}"
    if not isinstance(document["any_case"], bool):
        yield "any_case: should be true or false."
    if document["digits"] not in (None, "stress", "tone"):
        yield "digits: should be stress or tone."
    phones, targetless, types = document["phones"], document["targetless"], _shared()["types"]
    if not (isinstance(phones, dict) and phones):
        yield 'phones: should give each symbol its features, such as `"p": labial stop voiceless`.'
        return
    symbols = [str(symbol).lower() if document["any_case"] else str(symbol) for symbol in phones]
    if not (isinstance(targetless, list) and set(map(str, targetless)) <= {*symbols, *map(str, phones)}):
        yield "targetless: should be a list of symbols that are under phones."
    features = {*types, *_shared()["other_features"]}
    features.update(*(needed.split() for options in _shared()["classes"].values() for needed in options))
    for symbol, (given, written) in zip(symbols, phones.items(), strict=True):
        if given is None or isinstance(given, bool | float):
            yield f"phones: YAML reads one symbol as {given}. Put it in quotes."
        elif symbols.count(symbol) > 1:
            yield f"phones.{given}: differs from another only in case. Remove any_case."
        elif not isinstance(written, str) or written.count(">") > 1:
            yield f"phones.{given}: should be its features, parted by spaces, with at most one >."
        elif unknown := [word for word in written.replace(">", " ").split() if word not in features]:
            yield f"phones.{given}: {unknown[0]!r} is not a feature. {suggest(unknown[0], features)}"
        elif types.keys().isdisjoint(written.partition(">")[0].split()):
            yield f"phones.{given}: needs one of {', '.join(types)}."


@cache
def _shared() -> dict[str, Any]:
    return _read(FOLDER / "shared" / "classes.yaml")


def _read(path: Path) -> dict[str, Any]:
    from emaflow.formats.documents import read_document  # a saved model has its set, and so needs no YAML

    return read_document(path)
