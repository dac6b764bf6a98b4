"""The phones that a model was trained on, their classes, and what stands in for any other."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.core.errors import ConfigError, InputError
from emaflow.core.transcript import ABSENT, SILENCES, Transcript
from emaflow.text.contexts import LINGUISTIC_FIELDS
from emaflow.text.phonesets import PhoneSet, phone_set_for
from emaflow.text.quinphones import QUINPHONE

if TYPE_CHECKING:
    from emaflow.text.frontend import FrontEnd

POOLED = "(pooled speech)"
SHORT_PAUSES = ("sp", "_")
_ONLY_ARPABET = ("ae", "hh", "iy", "ow", "uw")  # together, that is
_STRESS = LINGUISTIC_FIELDS.index("syllable_stressed")


@dataclass(frozen=True)
class Inventory:
    """A phone's number is its index in `phones`.

    Attributes:
        phones: Those seen in training, sorted, silences included.
        classes: The members of each class, broad classes first.
        vowels: None if the phone set is unknown.
        targetless: Schwa and the short pause.
        opening: The silence that usually opens an utterance.
        pause: The silence that is usual within one.
    """

    phones: tuple[str, ...]
    classes: dict[str, tuple[str, ...]]
    vowels: tuple[str, ...] | None
    targetless: tuple[str, ...]
    phone_set: PhoneSet | None = None
    opening: str | None = None
    pause: str | None = None

    @property
    def pooled(self) -> int:
        """The number of the pooled speech model."""
        return len(self.phones)

    @property
    def silence(self) -> int | None:
        return None if self.opening is None else self.phones.index(self.opening)

    def encode(self, transcript: Transcript) -> Ints:
        """(phones, fields): the numbers of `QUINPHONE`, then the transcript's linguistic fields, if any."""
        numbers = {phone: number for number, phone in enumerate(self.phones)} | {POOLED: self.pooled}
        phones, linguistic = transcript.phones, transcript.linguistic
        numbers |= dict.fromkeys(self._foreign_capitals(phones), self.pooled)
        stand_ins: dict[tuple[str, bool, bool], str] = {}
        padded = np.full(len(phones) + len(QUINPHONE) - 1, ABSENT, np.int64)
        for index, phone in enumerate(phones):
            if phone not in numbers:
                stressed = linguistic is None or linguistic[index, _STRESS] != 0
                case = (phone, bool(stressed), 0 < index < len(phones) - 1)
                if case not in stand_ins:
                    stand_ins[case] = self._stand_in(*case)
                phone = stand_ins[case]
            padded[index + len(QUINPHONE) // 2] = numbers[phone]
        quinphones = np.lib.stride_tricks.sliding_window_view(padded, len(QUINPHONE))
        return quinphones.copy() if linguistic is None else np.hstack([quinphones, linguistic])

    def substitutes(self, phones: Iterable[str]) -> dict[str, str]:
        """What replaces each unseen phone. Other spellings of seen phones and silences are left out."""
        phones = set(phones)
        unseen = sorted(phones.difference(self.phones, SILENCES if self.opening else ()))
        stand_ins = {phone: self._stand_in(phone) for phone in unseen}
        stand_ins |= dict.fromkeys(sorted(self._foreign_capitals(phones)), POOLED)
        return {phone: other for phone, other in stand_ins.items() if not self._is_spelling(phone, other)}

    def _foreign_capitals(self, phones: Iterable[str]) -> set[str]:
        """SAMPA's S is not ARPAbet's s, nor its S. Only a model of such mixed labels has seen it."""
        if self.phone_set is None:
            return set()
        return self.phone_set.case_marked(phones) - self.phone_set.case_marked(self.phones)

    def _is_spelling(self, phone: str, seen: str) -> bool:
        if self.phone_set is None or seen not in self._spellings(phone):
            return False
        return len({self.phone_set.digit(phone), self.phone_set.digit(seen)} - {""}) < 2

    def _stand_in(self, phone: str, stressed: bool = True, inside: bool = False) -> str:
        if phone in SILENCES:
            return (self.pause if inside else self.opening) or POOLED
        known = self.phone_set
        if known is None or known.symbol(phone) is None:
            return POOLED
        kin = self._spellings(phone) or [
            seen
            for seen in self.phones
            if known.symbol(seen) and known.is_vowel(seen) == known.is_vowel(phone)
        ]
        digits = known.digit(phone) + ("120" if stressed else "021")

        def remoteness(seen: str) -> tuple[int, int]:
            return known.distance(phone, seen), digits.find(known.digit(seen))

        return min(kin, key=remoteness, default=POOLED)

    def _spellings(self, phone: str) -> list[str]:
        """The seen phones that have just the features of `phone`, as AH0 has those of ax."""
        known = self.phone_set
        if known is None or known.symbol(phone) is None:
            return []
        return [seen for seen in self.phones if known.features(seen) == known.features(phone)]


def build_inventory(
    transcripts: Iterable[Transcript], midpoints: Mapping[str, Floats], phone_set: str = "auto"
) -> Inventory:
    """The inventory of the training transcripts.

    Args:
        midpoints: Each phone's mean EMA position, which gives the classes if the phone set is unknown.
    """
    sequences = [transcript.phones for transcript in transcripts]
    phones = tuple(sorted({phone for sequence in sequences for phone in sequence}))
    silences = tuple(phone for phone in phones if phone in SILENCES)
    speech = [phone for phone in phones if phone not in SILENCES]
    known = phone_set_for(speech, phone_set)
    if known and 2 * len(lacking := known.lacking(speech)) > len(speech):
        raise ConfigError(
            f"text.phone_set: {known.name} lacks most of the corpus's phones: {' '.join(sorted(lacking))}. "
            "Add them to a phone set of your own, or set it to auto."
        )
    classes = (
        known.classes(speech) if known else _clusters({p: midpoints[p] for p in speech if p in midpoints})
    )
    opening = _usual_silence(sequence[0] for sequence in sequences) or next(iter(silences), None)
    return Inventory(
        phones,
        classes={"silence": silences} | classes if silences else classes,
        vowels=tuple(filter(known.is_vowel, speech)) if known else None,
        targetless=tuple(
            phone
            for phone in phones
            if phone in SHORT_PAUSES or (known and known.symbol(phone) in known.targetless)
        ),
        phone_set=known,
        opening=opening,
        pause=_usual_silence(phone for sequence in sequences for phone in sequence[1:-1]) or opening,
    )


def require_known(inventory: Inventory, transcript: Transcript, front_end: "FrontEnd | None" = None) -> None:
    """Refuse a front end's transcript if it is in other phones than the model's.

    Given the front end, the check is exact: a phone from the user's lexicon or map may back off, and English
    is refused for another phone set even if its symbols, such as g and ow, happen to be there too.
    """
    name = inventory.phone_set.name if inventory.phone_set else "the corpus's own"
    substitutes = inventory.substitutes(phone for phone in transcript.phones if phone not in SILENCES)
    foreign = {phone for phone, stand_in in substitutes.items() if stand_in == POOLED}
    if front_end and not (front_end.lexicon or front_end.phone_map):
        if inventory.phone_set and inventory.phone_set.lacking(_ONLY_ARPABET):
            foreign = set(transcript.phones) - SILENCES
    elif front_end and foreign:
        foreign -= front_end.own_phones
    if foreign:
        raise InputError(
            f"The text gives phones that do not belong to the model's phone set ({name}): "
            f"{' '.join(sorted(foreign))}. Train with text.lexicon (words in the corpus's phones) or "
            "text.phone_map (English phones to the corpus's) in the config, or give labels. "
            f"The model knows: {' '.join(inventory.phones)}."
        )


def _usual_silence(phones: Iterable[str]) -> str | None:
    counts = Counter(phone for phone in phones if phone in SILENCES)
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _clusters(midpoints: Mapping[str, Floats]) -> dict[str, tuple[str, ...]]:
    """Every branch of the phones' dendrogram, from the root down."""
    from scipy.cluster.hierarchy import linkage  # slow to import, and needless for prediction

    phones = [phone for phone, position in midpoints.items() if np.isfinite(position).all()]
    if len(phones) < 2:
        return {}
    branches: list[tuple[str, ...]] = [(phone,) for phone in phones]
    for left, right, *_ in linkage(np.array([midpoints[phone] for phone in phones]), "ward"):
        branches.append(tuple(sorted(branches[int(left)] + branches[int(right)])))
    return {f"cluster-{rank}": branch for rank, branch in enumerate(reversed(branches[len(phones) :]))}
