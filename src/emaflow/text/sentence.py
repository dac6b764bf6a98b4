"""A text as words and syllables, from which transcripts with any choice of pauses are made."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from emaflow.core.transcript import Transcript
from emaflow.text.phrases import phrase_contexts
from emaflow.text.words import Word

PAUSE = "pau"


@dataclass(frozen=True)
class Sentence:
    """What a front end made of a text.

    Attributes:
        guessed: The phones of each word that no dictionary has.
    """

    words: tuple[Word, ...]
    guessed: dict[str, tuple[str, ...]]

    @property
    def pause_slots(self) -> tuple[int, ...]:
        """The indices into `transcript().phones` before which an unmarked pause could stand."""
        return tuple(end for word, end in zip(self.words[:-1], self._ends(), strict=False) if not word.mark)

    def transcript(self, pauses: Collection[int] = ()) -> Transcript:
        """The phones, with silence at both ends, at each punctuation mark and at the chosen `pause_slots`."""
        chosen = set(map(int, pauses))
        if stray := chosen.difference(self.pause_slots):
            raise ValueError(f"{sorted(stray)} are not among the pause slots {self.pause_slots}")
        phrases: list[list[Word]] = [[]]
        phones = [PAUSE]
        for word, end in zip(self.words[:-1], self._ends(), strict=False):
            phrases[-1].append(word)
            if word.mark or end in chosen:
                phrases.append([])
        phrases[-1].append(self.words[-1])
        for phrase in phrases:
            phones += [*(phone for word in phrase for phone in word.phones), PAUSE]
        return Transcript(tuple(phones), linguistic=np.array(list(phrase_contexts(phrases)), np.int64))

    def _ends(self) -> Iterator[int]:
        """For each word, the index of what follows it and its pause in `transcript().phones`."""
        return (1 + end for end in accumulate(len(word.phones) + bool(word.mark) for word in self.words))
