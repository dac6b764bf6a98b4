"""Classes of phones that pull their neighbours alike (Ben Youssef 2009, section 3.4)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.conditions import ContextClasses
from emaflow.core.errors import ConfigError
from emaflow.core.transcript import SILENCES
from emaflow.text.inventory import Inventory

Classes = tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """How context classes were learnt: `linkage` is SciPy's matrix over `phones`."""

    group: str
    phones: tuple[str, ...]
    linkage: Floats


def targetless_phones(settings: ContextClasses, inventory: Inventory) -> tuple[str, ...]:
    return inventory.targetless if settings.targetless is None else settings.targetless


def context_classes(
    settings: ContextClasses, inventory: Inventory, midpoints: Mapping[str, Floats]
) -> tuple[Classes, tuple[Dendrogram, ...]]:
    """Put every phone with a target in one class. Silences that the user has not placed form their own."""
    phones = [phone for phone in inventory.phones if phone not in targetless_phones(settings, inventory)]
    speech = [phone for phone in phones if phone not in SILENCES]
    if settings.given is None:
        classes, dendrograms = _learn(settings, speech, inventory.vowels, midpoints)
    else:
        classes, dendrograms = _checked(settings.given, speech), ()
    placed = {phone for members in classes for phone in members}
    silences = tuple(phone for phone in phones if phone not in placed)
    return (*classes, silences) if silences else classes, dendrograms


def _learn(
    settings: ContextClasses,
    phones: list[str],
    vowels: tuple[str, ...] | None,
    midpoints: Mapping[str, Floats],
) -> tuple[Classes, tuple[Dendrogram, ...]]:
    from scipy.cluster.hierarchy import cut_tree, linkage  # slow to import, and few jobs need it

    groups = {"phones": (phones, settings.vowels + settings.consonants)}
    if vowels is not None:
        groups = {
            "vowels": ([phone for phone in phones if phone in vowels], settings.vowels),
            "consonants": ([phone for phone in phones if phone not in vowels], settings.consonants),
        }
    classes: list[tuple[str, ...]] = []
    dendrograms = []
    for group, (members, count) in groups.items():
        numbers = np.zeros(len(members), int)
        if len(members) > 1:
            merges = linkage(np.array([midpoints[phone] for phone in members]), "ward")
            numbers = cut_tree(merges, min(count, len(members))).ravel()
            dendrograms.append(Dendrogram(group, tuple(members), merges))
        classes += [
            tuple(members[i] for i in np.flatnonzero(numbers == number)) for number in np.unique(numbers)
        ]
    return tuple(classes), tuple(dendrograms)


def _checked(given: Classes, phones: list[str]) -> Classes:
    listed = [phone for members in given for phone in members]
    wrong = [phone for phone in phones if listed.count(phone) != 1]
    if wrong:
        raise ConfigError(
            f"classes.given must list each training phone once, but lacks or repeats: {' '.join(wrong)}. "
            "Put each in one class, or under classes.targetless."
        )
    return given
