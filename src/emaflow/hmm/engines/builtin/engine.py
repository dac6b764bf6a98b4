"""The engine interface over the numba kernels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.parallel import ordered_map
from emaflow.core.query import Recognition
from emaflow.hmm.engines.builtin.accumulate import Accumulator
from emaflow.hmm.engines.builtin.chain import Posteriors, posteriors
from emaflow.hmm.engines.builtin.clustering import grow_tree
from emaflow.hmm.engines.builtin.decoder import Decoder
from emaflow.hmm.engines.builtin.densities import Scorer
from emaflow.hmm.engines.interface import BEAM, TreeTask, Utterance
from emaflow.hmm.model.graph import DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.mlpg import generate
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.trees import Question, Tree
from emaflow.hmm.model.update import update

# A loaded model is asked one sentence after another, with the same HMMs.
_scorer, _decoder = lru_cache(4)(Scorer), lru_cache(2)(Decoder)


@dataclass
class BuiltinEngine:
    """An utterance that loses its path to the beam is tried again without one."""

    threads: int = 1
    beam: float = BEAM
    name: str = "builtin"

    def initialise(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], passes: int) -> Hmms:
        for _ in range(passes):
            hmms = update(hmms, self._accumulate(hmms, units, utterances, untied=False, timed=True))
        return hmms

    def accumulate(
        self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], *, untied: bool = False
    ) -> Statistics:
        return self._accumulate(hmms, units, utterances, untied=untied, timed=False)

    def cluster(
        self,
        task: TreeTask,
        contexts: Ints,
        questions: Sequence[Question],
        mdl_factor: float,
        min_frames: float,
    ) -> Tree:
        return grow_tree(task, contexts, questions, mdl_factor, min_frames)

    def align(self, hmms: Hmms, units: Units, utterances: Sequence[Utterance]) -> list[Ints | None]:
        found = self._posteriors(_scorer(hmms), hmms, units, utterances, viterbi=True)
        return [np.bincount(path.state).reshape(-1, hmms.states) if path else None for _, path in found]

    def decode(
        self,
        hmms: Hmms,
        units: Units,
        graph: DecodingGraph,
        statics: Sequence[Mapping[str, Singles]],
        beam: float,
    ) -> list[Recognition | None]:
        decoder = _decoder(hmms, units, graph)
        paths = list(ordered_map(lambda features: decoder.best_units(features, beam), statics, self.threads))
        # Aligning the winner again is cheaper than every token carrying its state boundaries.
        decoded = [Utterance("", s, path) for s, path in zip(statics, paths, strict=True) if path is not None]
        durations = iter(self.align(hmms, units, decoded))
        return [
            None if path is None or (lengths := next(durations)) is None else Recognition(path, lengths)
            for path in paths
        ]

    def generate(self, hmms: Hmms, units: Units, paths: Sequence[Recognition]) -> list[Floats]:
        return [generate(hmms, units, path) for path in paths]

    def _accumulate(
        self, hmms: Hmms, units: Units, utterances: Sequence[Utterance], *, untied: bool, timed: bool
    ) -> Statistics:
        scorer = Scorer(hmms)
        own_rows = np.arange(len(units) * hmms.states).reshape(-1, hmms.states)
        rows = {name: own_rows if untied else units.leaves[name] for name in hmms.gaussians}
        sizes = {name: own_rows.size if untied else len(pool.mean) for name, pool in hmms.gaussians.items()}
        accumulator, skipped = Accumulator(hmms, scorer.columns, sizes), []
        found = self._posteriors(scorer, hmms, units, utterances, timed=timed)
        for utterance, (frames, weights) in zip(utterances, found, strict=True):
            if weights is None:
                skipped.append(utterance.id)
                continue
            chain = {name: row.take(utterance.units, axis=0).ravel() for name, row in rows.items()}
            accumulator.add(frames, weights, chain, units.transitions[utterance.units])
        return accumulator.result(skipped)

    def _posteriors(
        self,
        scorer: Scorer,
        hmms: Hmms,
        units: Units,
        utterances: Sequence[Utterance],
        *,
        viterbi: bool = False,
        timed: bool = False,
    ) -> Iterator[tuple[Singles, Posteriors | None]]:
        def weigh(utterance: Utterance) -> tuple[Singles, Posteriors | None]:
            frames = scorer.observe(utterance.statics)
            densities = scorer.densities(
                {name: units.leaves[name].take(utterance.units, axis=0).ravel() for name in hmms.gaussians}
            )
            stay = hmms.stay.take(units.transitions[utterance.units], axis=0).ravel()
            boundaries = utterance.boundaries if timed else None
            attempts = (
                posteriors(densities, stay, frames, beam=beam, viterbi=viterbi, boundaries=boundaries)
                for beam in ((np.inf,) if timed else (self.beam, np.inf))
            )
            return frames, next(filter(None, attempts), None)

        return ordered_map(weigh, utterances, self.threads)
