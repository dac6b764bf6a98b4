"""Ben Youssef's phones in context, where a context is the class of a neighbour."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Ints

# Whether each scheme looks left, and whether it looks right.
SCHEMES = {"no-ctx": (False, False), "l-ctx": (True, False), "ctx-r": (False, True), "l-ctx-r": (True, True)}
NO_CONTEXT = 0  # the class beyond an utterance's ends, and on a side that the scheme ignores


@dataclass(frozen=True, eq=False)
class Allophones:
    """Which model serves each (left class, phone, right class).

    Attributes:
        class_of, targetless: By phone number. Classes count from 1.
        model: (classes + 1, phones, classes + 1). An allophone without a model of its own inherits one.
        seen: The same shape; whether training had the allophone.
        inherited: How many of the first models belong to simpler schemes.
    """

    scheme: str
    class_of: Ints
    targetless: Bools
    model: Ints
    seen: Bools
    inherited: int

    def of_phones(self, phones: Ints) -> Ints:
        """(phones, 3) allophones of a sequence of phone numbers, looking past targetless neighbours."""
        targets = np.flatnonzero(~self.targetless[phones])
        classes = np.r_[NO_CONTEXT, self.class_of[phones[targets]], NO_CONTEXT]
        position = np.arange(len(phones))
        looks_left, looks_right = SCHEMES[self.scheme]
        left = classes[np.searchsorted(targets, position)] * looks_left
        right = classes[np.searchsorted(targets, position, side="right") + 1] * looks_right
        return np.column_stack([left, phones, right])
