"""What an engine does. Recipes are written over this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.query import Recognition
from emaflow.hmm.model.graph import DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.statistics import Moments, Statistics
from emaflow.hmm.model.trees import Question, Tree

# In nats. The HTS demo's 1500 loses the best path of some utterances, and each engine loses different ones.
BEAM = 10_000.0


@dataclass(frozen=True, eq=False)
class Utterance:
    """Features, and the units spoken.

    Attributes:
        statics: By stream name, (frames, order). May hold streams that the HMMs lack.
        units: (phones,), rows of a `Units`.
        boundaries: (phones + 1,), from 0 to the frame count, at least a frame per state apart; if known.
    """

    id: str
    statics: Mapping[str, Singles]
    units: Ints
    boundaries: Ints | None = None


@dataclass(frozen=True, eq=False)
class TreeTask:
    """One tree to grow.

    Attributes:
        moments: For each stream that shares the tree, a row per context.
        floors: The variance floor of each of those streams.
    """

    moments: list[Moments]
    floors: list[Floats]


class Engine(Protocol):
    """Paths start in the first state, take a frame or more in each, and pay the last one's exit."""

    name: str
    threads: int

    def initialise(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], passes: int) -> Hmms:
        """Run Baum-Welch passes on each untied unit within its phones' boundaries, flooring variances.

        Units without examples keep their parameters.
        """

    def accumulate(
        self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], *, untied: bool = False
    ) -> Statistics:
        """Run the E step of embedded re-estimation.

        Moments have a row per Gaussian or, if `untied`, the row `unit * states + state`.
        """

    def cluster(
        self,
        task: TreeTask,
        contexts: Ints,
        questions: Sequence[Question],
        mdl_factor: float,
        min_frames: float,
    ) -> Tree:
        """Grow a tree by the MDL criterion. Of questions that split a node alike, keep the first."""

    def align(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance]) -> list[Ints | None]:
        """Find each utterance's Viterbi (phones, states) durations in frames; None where it has no path."""

    def decode(
        self,
        hmms: Hmms,
        units: Units,
        graph: DecodingGraph,
        statics: Sequence[Mapping[str, Singles]],
        beam: float,
    ) -> list[Recognition | None]:
        """Find each recording's best path through the graph; None where none survives the beam."""

    def generate(self, hmms: Hmms, units: Units, paths: Sequence[Recognition]) -> list[Floats]:
        """Run MLPG on the EMA stream for the given state durations: (frames, channels) each."""
