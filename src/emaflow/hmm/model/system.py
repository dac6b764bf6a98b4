"""Everything that an HMM condition predicts with."""

from dataclasses import dataclass

from emaflow.core.arrays import Ints
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.graph import DecodingGraph
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units
from emaflow.hmm.model.tied import TiedHmms

DURATION = "duration"


@dataclass(frozen=True, eq=False)
class DurationModel:
    """Gaussians over the frames spent in each state: a row per leaf of `forest`, or else per HMM."""

    gaussians: Gaussians
    forest: Forest | None = None

    def of(self, model: TiedHmms, contexts: Ints) -> Gaussians:
        """A row for each phone of an utterance."""
        keys = model.keys(contexts)
        rows = self.forest.leaves(DURATION, keys)[:, 0] if self.forest else model.units(keys).transitions
        return self.gaussians[rows]


@dataclass(frozen=True, eq=False)
class Recogniser:
    """Acoustic HMMs, a graph of their units, and the (units,) phone number of each."""

    hmms: Hmms
    units: Units
    network: DecodingGraph
    phone_of_unit: Ints


@dataclass(frozen=True, eq=False)
class HmmSystem:
    """The HMMs that generate, and what finds their states.

    Attributes:
        aligner: The acoustic HMMs that give the first state sequence, for text with audio.
        recogniser: What gives the phones and the first state sequence, for audio alone.
    """

    model: TiedHmms
    durations: DurationModel | None = None
    aligner: TiedHmms | None = None
    recogniser: Recogniser | None = None
