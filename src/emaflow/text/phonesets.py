"""Phone sets: what each symbol means, for tree questions, back-off and scores by phone type."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from emaflow.core.errors import ConfigError, suggest
from emaflow.core.resources import CONFIG
from emaflow.core.transcript import SILENCES

FOLDER = CONFIG / "phonesets"
ENDING = "ends-"
# A corpus may add a few symbols of its own, such as noises, to a known set.
MIN_COVERAGE = 0.9


@dataclass(frozen=True)
class PhoneSet:
    """A file of config/phonesets.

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
    """The set of that name or, for "auto", the one that the phones are from. "data" is no set."""
    names = sorted(path.stem for path in FOLDER.glob("*.yaml"))
    if name == "data":
        return None
    if name in names:
        return load_phone_set(name)
    if name != "auto":
        raise ConfigError(f"text.phone_set: {name!r} is unknown. {suggest(name, [*names, 'auto', 'data'])}")
    speech = set(phones) - SILENCES
    known = {name: sum(load_phone_set(name).symbol(phone) is not None for phone in speech) for name in names}
    most = max(known.values())
    if not speech or most < MIN_COVERAGE * len(speech):
        return None
    first, *rivals = (load_phone_set(name) for name in names if known[name] == most)
    ambiguous = any(rival.is_vowel(phone) != first.is_vowel(phone) for rival in rivals for phone in speech)
    return None if ambiguous else first


@cache
def load_phone_set(name: str) -> PhoneSet:
    document = _read(f"{name}.yaml")
    targetless = tuple(document.pop("targetless"))
    return PhoneSet(name, targetless=targetless, types=_shared()["types"], **document)


@cache
def _shared() -> dict[str, Any]:
    return _read("shared/classes.yaml")


def _read(file: str) -> dict[str, Any]:
    import yaml  # a saved model has its set, so prediction need not pay for this import

    return yaml.safe_load((FOLDER / file).read_bytes())
