"""A run's settings, checked against the corpus and the machine before any job starts."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from cattrs import BaseConverter

from emaflow.config.conditions import ancestry, named_condition, unsupported, with_learning_curve
from emaflow.config.documents import complete
from emaflow.config.paths import with_absolute_paths
from emaflow.core.conditions import Condition, Split
from emaflow.core.errors import ConfigError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.corpus.discovery import label_kind
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.splits import fold_count
from emaflow.experiment.context import EngineSpec
from emaflow.experiment.plan import Planner
from emaflow.formats.documents import Document
from emaflow.hmm.engines.choice import resolve_engine
from emaflow.hmm.engines.interface import BEAM


@dataclass(frozen=True, eq=False)
class Settings:
    """What to run, on what.

    Attributes:
        document: A config that repeats the run: whole, with absolute paths and the engine settled.
        skipped: Why each condition that was left out cannot run.
        label_kind: What the corpus offers as phones.
        force: Whether the results folder may belong to another corpus.
    """

    document: Document
    corpus: CorpusSettings
    engine: EngineSpec
    conditions: list[Condition]
    skipped: dict[str, str]
    label_kind: str
    force: bool

    @property
    def out(self) -> Path:
        return Path(self.document["out"])

    @property
    def encoders(self) -> set[str]:
        return {c.encoder for c in self.conditions if c.method == "network" and c.encoder}

    def planner(self, recordings: int, digest_of: Callable[[Path], str]) -> Planner:
        return Planner(
            recordings,
            cache(partial(fold_count, self.corpus)),
            cache(digest_of),
            "quin" if self.label_kind == "plain" else "full",
            self.engine,
            self.document["shards"],
            self.document["degraded_recordings"],
        )


def load_settings(given: Mapping[str, Any]) -> Settings:
    document = with_absolute_paths(complete(given))
    if document["run"] is None:  # the demo downloads nothing
        kind = "light" if document["corpus"]["root"] == str(DEMO_CORPUS) else "best"
        document["run"] = ["text-best", f"both-{kind}", f"audio-{kind}"]
    corpus = corpus_settings(document["corpus"])
    kind = label_kind(corpus)
    names = document["run"].replace(",", " ").split() if isinstance(document["run"], str) else document["run"]
    asked = [named_condition(name, document) for name in dict.fromkeys(names)]
    for name in given.get("conditions") or ():  # one may be a misspelt attempt to edit another
        named_condition(name, document)
    skipped = {condition.name: reason for condition in asked if (reason := unsupported(condition, kind))}
    conditions = [condition for condition in asked if condition.name not in skipped]
    if not conditions or (skipped and not document["skip_unsupported"]):
        raise ConfigError(_refusal(skipped, document, kind))
    for condition in conditions:
        _require_files(condition)
    engine, force = _engine(document), document.pop("force")
    used = {name for condition in asked for name in ancestry(condition.name, document["conditions"])}
    document |= {
        "run": [condition.name for condition in asked],
        "engine": engine.name,
        "conditions": {name: entry for name, entry in document["conditions"].items() if name in used},
    }
    conditions = with_learning_curve(conditions, document["learning_curve"])
    return Settings(document, corpus, engine, conditions, skipped, kind, force)


def split_of(document: Document) -> Split:
    return BaseConverter().structure(document["split"], Split)


def _engine(document: Document) -> EngineSpec:
    bin_dir = Path(folder) if (folder := document["hts"]["bin_dir"]) else None
    if resolve_engine(document["engine"], bin_dir) == "builtin":
        return EngineSpec()
    return EngineSpec("hts", bin_dir, float(document["hts"].get("beam", BEAM)))


def _require_files(condition: Condition) -> None:
    place = f"conditions.{condition.name}"
    if condition.method == "network" and condition.adapt_from and not Path(condition.adapt_from).is_file():
        raise ConfigError(f"{place}.adapt_from: {condition.adapt_from} does not exist. Name a model file.")
    if condition.method == "external" and not Path(condition.predictions).is_dir():
        raise ConfigError(
            f"{place}.predictions: {condition.predictions} is not a folder. Name one that holds ID.csv files."
        )


def _refusal(skipped: Mapping[str, str], document: Document, kind: str) -> str:
    working = []
    for name in document["conditions"]:
        with suppress(ConfigError):
            working += [name] * (not unsupported(named_condition(name, document), kind))
    reasons = [f"{name} {reason}." for name, reason in skipped.items()] or ["run: names no condition."]
    remedy = (
        f"Set skip_unsupported: true, or choose among the conditions that would work: {', '.join(working)}."
    )
    return "\n".join([*reasons, remedy])
