"""What every model of a fold starts from."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from emaflow.alignment.aligner import ForcedAligner
from emaflow.core.arrays import Floats
from emaflow.core.transcript import Transcript
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.corpus.space import CommonSpace
from emaflow.features.measures import Anatomy, fit_anatomy
from emaflow.neural.schedule import copy_count
from emaflow.text.inventory import Inventory


@dataclass(frozen=True, eq=False)
class PreparedFold:
    """A fold, ready to train on. A corpus without phones leaves all but the first three fields empty.

    Attributes:
        anatomy: By placement of the sensors; "" is the only or the average speaker.
        timed: The transcript of each training recording whose phones have, or could be given, times.
        reference: The same for the test side, for scoring and the oracles only.
        midpoints: Each phone's mean position halfway through it, in the common space.
        at_minimum: The share of training phones no longer than the least that alignment allows.
    """

    fold: Fold
    space: CommonSpace
    anatomy: dict[str, Anatomy]
    timed: dict[str, Transcript] = field(default_factory=dict)
    reference: dict[str, Transcript] = field(default_factory=dict)
    midpoints: dict[str, Floats] = field(default_factory=dict)
    inventory: Inventory | None = None
    aligner: ForcedAligner | None = None
    at_minimum: float = 0.0

    @property
    def untimed(self) -> tuple[str, ...]:
        return tuple(name for name in self.fold.train if self.timed and name not in self.timed)

    def training_side(self, corpus: Corpus, *, partial: bool = False) -> list[Recording]:
        """Cleaned, timed, and in the common space. With `partial`, also those with NaN for a lost sensor."""
        result = []
        for name in sorted((*self.fold.train, *self.fold.partial)) if partial else self.fold.train:
            untrusted = self.fold.faulty.get(name, ()) if name in self.fold.partial else None
            recording = for_training(corpus.recordings[name], untrusted)
            if (name in self.timed or not self.timed) and recording.placement in self.space.placements:
                result.append(
                    replace(in_common_space(recording, self.space), transcript=self.timed.get(name))
                )
        return result

    def copy_count(self, corpus: Corpus, encoder: str | None) -> int:
        """How many altered copies of each recording the networks train on."""
        names = (*self.fold.train, *self.fold.partial)
        return copy_count(encoder, sum(corpus.recordings[name].duration_s for name in names))

    def test_space(self, corpus: Corpus) -> CommonSpace:
        """With maps for the placements that training lacks, from their own EMA: a caveat in every table."""
        return self.space.including(trusted(corpus, self.fold, self.fold.calibration))

    def test_sample(self, count: int) -> list[str]:
        """Some soundly measured test recordings, evenly spread."""
        names = [name for name in self.fold.test if name not in self.fold.faulty]
        return [
            names[int(index)] for index in np.linspace(0, len(names), min(count, len(names)), endpoint=False)
        ]


def in_common_space(recording: Recording, space: CommonSpace) -> Recording:
    return replace(recording, track=recording.track and space.to_common(recording.track, recording.placement))


def trusted(corpus: Corpus, fold: Fold, names: Iterable[str]) -> list[Recording]:
    """The recordings cleaned, with NaN wherever the checks found a fault."""
    return [for_training(corpus.recordings[name], fold.faulty.get(name, ())) for name in names]


def anatomy_by_placement(corpus: Corpus, recordings: Iterable[Recording]) -> dict[str, Anatomy]:
    tracks = defaultdict(list)
    for recording in recordings:
        if recording.track:
            tracks[recording.placement].append(recording.track)
    return {placement: fit_anatomy(own, corpus.palate_of(placement)) for placement, own in tracks.items()}
