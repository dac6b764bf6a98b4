"""The engine that runs the HTS binaries."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.parallel import ordered_map
from emaflow.core.query import Recognition
from emaflow.hmm.engines.hts import accumulation, clustering, generation, initialisation, viterbi
from emaflow.hmm.engines.hts.binaries import find_binaries
from emaflow.hmm.engines.hts.workspace import Workspace
from emaflow.hmm.engines.interface import BEAM, TreeTask, Utterance
from emaflow.hmm.model.graph import DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.trees import Question, Tree

Item = TypeVar("Item")
Result = TypeVar("Result")


class HtsEngine:
    """An `Engine` on HRest, HERest, HHEd, HVite and HMGenS. Its methods may be called from several threads.

    Feature files are reused while their arrays are the same objects, so do not write to those arrays.
    """

    name = "hts"

    def __init__(self, bin_dir: Path | None, threads: int = 1, beam: float = BEAM) -> None:
        self._workspace = Workspace(find_binaries(bin_dir))
        self.threads, self._beam = threads, beam

    def initialise(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], passes: int) -> Hmms:
        return initialisation.initialise(self._workspace, hmms, units, utterances, passes, self.threads)

    def accumulate(
        self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], *, untied: bool = False
    ) -> Statistics:
        return accumulation.accumulate(self._workspace, hmms, units, utterances, untied, self._beam)

    def cluster(
        self,
        task: TreeTask,
        contexts: Ints,
        questions: Sequence[Question],
        mdl_factor: float,
        min_frames: float,
    ) -> Tree:
        return clustering.cluster(self._workspace, task, contexts, questions, mdl_factor, min_frames)

    def align(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance]) -> list[Ints | None]:
        return self._in_parts(
            partial(viterbi.align, self._workspace, hmms, units, first_beam=self._beam), utterances
        )

    def decode(
        self,
        hmms: Hmms,
        units: Units,
        graph: DecodingGraph,
        statics: Sequence[Mapping[str, Singles]],
        beam: float,
    ) -> list[Recognition | None]:
        return self._in_parts(
            partial(viterbi.decode, self._workspace, hmms, units, graph, beam=beam), statics
        )

    def generate(self, hmms: Hmms, units: Units, paths: Sequence[Recognition]) -> list[Floats]:
        return self._in_parts(partial(generation.generate, self._workspace, hmms, units), paths)

    def _in_parts(
        self, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
    ) -> list[Result]:
        """Give each thread's process a run of the items, none of which affects another's result."""
        size = max(1, -(-len(items) // self.threads))
        parts = [items[first : first + size] for first in range(0, len(items), size)]
        return [result for part in ordered_map(work, parts, self.threads) for result in part]
