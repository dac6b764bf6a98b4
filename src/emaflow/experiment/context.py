"""What every step of an experiment has at hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from emaflow.experiment.analyses import Analyses
from emaflow.hmm.engines.choice import make_engine
from emaflow.hmm.engines.interface import BEAM, Engine

if TYPE_CHECKING:
    from emaflow.corpus.records import Corpus
    from emaflow.text.frontend import FrontEnd


@dataclass(frozen=True)
class EngineSpec:
    name: str = "builtin"
    bin_dir: Path | None = None
    beam: float = BEAM

    def make(self, threads: int) -> Engine:
        return make_engine(self.name, self.bin_dir, self.beam, threads)


@dataclass(frozen=True)
class Context:
    """No result depends on `threads`.

    Attributes:
        corpus: Gives the corpus. A job loads it at each call, so as not to hold it longer than it must.
        text: The config's `text` section.
    """

    corpus: "Callable[[], Corpus]"
    text: Mapping[str, Any]
    analyses: Analyses
    threads: int = 1

    @property
    def phone_set(self) -> str:
        return str(self.text.get("phone_set", "auto"))

    def front_end(self) -> "FrontEnd":
        from emaflow.text.frontend import load_front_end

        return load_front_end(self.text)
