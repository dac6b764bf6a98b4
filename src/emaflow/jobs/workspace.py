"""The intermediate files of a run, in its results folder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emaflow.core import store
from emaflow.experiment.analyses import Analyses
from emaflow.experiment.context import Context
from emaflow.experiment.steps import Step

if TYPE_CHECKING:
    from emaflow.corpus.records import Corpus
    from emaflow.corpus.settings import CorpusSettings

STEPS, ANALYSES = Path("work/steps"), Path("work/analyses")


@dataclass(frozen=True)
class Workspace:
    """Paths start from the results folder, in which jobs run.

    Attributes:
        folder: For the steps' results. It is named by the fingerprint of the corpus and of the code.
        analyses: For acoustic features, which outlast a change to other recordings.
    """

    folder: Path
    analyses: Path
    corpus: "CorpusSettings"
    text: dict[str, Any]

    @property
    def corpus_path(self) -> Path:
        return self.folder / "corpus"

    def path(self, step: Step) -> Path:
        return self.folder / step.rule / step.name

    def context(self, threads: int = 1) -> Context:
        return Context(self.load_corpus, self.text, Analyses(self.analyses), threads)

    def save_corpus(self, corpus: "Corpus") -> None:
        """With paths from its root, so that the corpus may move."""
        root = self.corpus.root
        assert root is not None
        store.save(
            self.corpus_path,
            _relocated(corpus, lambda p: p.relative_to(root) if p.is_relative_to(root) else p),
        )

    def load_corpus(self) -> "Corpus":
        from emaflow.corpus.records import Corpus

        assert self.corpus.root is not None
        return _relocated(store.load(self.corpus_path, Corpus), self.corpus.root.joinpath)

    def perform(self, step: Step, threads: int = 1) -> Any:
        """Run a step on the saved results of those before it."""
        context, results = self.context(threads), {}

        def result_of(earlier: Step) -> Any:
            if repr(earlier) not in results:
                results[repr(earlier)] = (
                    earlier.run(context, result_of) if earlier.inline else self.load(earlier)
                )
            return results[repr(earlier)]

        return step.run(context, result_of)

    def load(self, step: Step) -> Any:
        return self.perform(step) if step.inline else store.load(self.path(step), step.result_type)

    def make(self, step: Step, threads: int = 1) -> None:
        store.save(self.path(step), self.perform(step, threads))


def _relocated(corpus: "Corpus", move: Callable[[Path], Path]) -> "Corpus":
    recordings = {
        name: replace(r, audio=move(r.audio), ema=r.ema and move(r.ema), labels=r.labels and move(r.labels))
        for name, r in corpus.recordings.items()
    }
    return replace(corpus, recordings=recordings)
