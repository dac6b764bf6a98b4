"""The phones of an utterance, with their times and linguistic contexts where known."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints

SILENCES = frozenset({"sil", "pau", "sp", "#", "h#", "silB", "silE", "breath", "_", "__"})
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Transcript:
    """A phone sequence in the user's symbols.

    Attributes:
        phones: At least one.
        boundaries: (phones + 1,), in seconds, never decreasing; None if untimed.
        linguistic: (phones, fields), the `LINGUISTIC_FIELDS` of `emaflow.text.contexts`, `ABSENT`
            where a field has no value; None for plain phones.
    """

    phones: tuple[str, ...]
    boundaries: Floats | None = None
    linguistic: Ints | None = None

    @property
    def is_speech(self) -> Bools:
        return np.array([phone not in SILENCES for phone in self.phones])

    def untimed(self) -> "Transcript":
        return Transcript(self.phones, None, self.linguistic)
