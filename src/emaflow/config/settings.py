"""A run's settings, checked against the corpus and the machine before any job starts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emaflow.conditions import Condition
from emaflow.config.conditions import named_condition, unsupported, with_learning_curve
from emaflow.config.documents import Document, complete, merged
from emaflow.corpus.discovery import Fingerprint, fingerprint, label_kind
from emaflow.corpus.settings import corpus_settings
from emaflow.engines.choice import resolve_engine
from emaflow.errors import ConfigError
from emaflow.files import refuse_inside
from emaflow.resources import DEMO_CORPUS, HTK_TEMPLATES, PACKAGE


@dataclass(frozen=True, eq=False)
class Settings:
    """What to run, on what.

    Attributes:
        document: The whole config, with absolute paths.
        skipped: Why each condition that was left out cannot run.
        richest_context: The fullest context that the labels allow.
    """

    document: Document
    out: Path
    engine: str
    bin_dir: Path | None
    conditions: list[Condition]
    skipped: dict[str, str]
    richest_context: str
    corpus_files: Fingerprint

    @property
    def shards(self) -> int:
        return int(self.document["shards"])

    def announcement(self) -> str:
        lines = [
            f"Corpus:     {self.document['corpus']['root']} ({self.corpus_files.recordings} recordings)",
            f"Engine:     {self.engine}",
            f"Conditions: {', '.join(condition.name for condition in self.conditions)}",
        ]
        return "\n".join([*lines, *(f"Left out:   {name} {reason}" for name, reason in self.skipped.items())])


def load_settings(given: Mapping[str, Any]) -> Settings:
    document = _with_absolute_paths(complete(given))
    corpus, out = corpus_settings(document["corpus"]), Path(document["out"])
    kind = label_kind(corpus)
    refuse_inside(out, Path(document["corpus"]["root"]))
    names = document["run"].replace(",", " ").split() if isinstance(document["run"], str) else document["run"]
    asked = [named_condition(name, document) for name in dict.fromkeys(names)]
    skipped = {condition.name: reason for condition in asked if (reason := unsupported(condition, kind))}
    conditions = [condition for condition in asked if condition.name not in skipped]
    if not conditions or (skipped and not document["skip_unsupported"]):
        raise ConfigError(_refusal(skipped, document, kind))
    bin_dir = Path(folder) if (folder := document["hts"]["bin_dir"]) else None
    return Settings(
        document,
        out,
        resolve_engine(document["engine"], bin_dir),
        bin_dir,
        with_learning_curve(conditions, document["learning_curve"]),
        skipped,
        "quin" if kind == "plain" else "full",
        fingerprint(corpus),
    )


def source_digest() -> str:
    """Changes with the package's code and data, which Snakemake does not watch."""
    digest = hashlib.sha256()
    for path in sorted([*PACKAGE.rglob("*.py"), *HTK_TEMPLATES.iterdir()]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _with_absolute_paths(document: Document) -> Document:
    """Jobs run in the results folder."""

    def absolute(path: str | None) -> str | None:
        return str(Path(path).expanduser().absolute()) if path else None

    paths = {
        "out": absolute(document["out"]),
        "corpus": {"root": absolute(document["corpus"]["root"]) or str(DEMO_CORPUS)},
        "hts": {"bin_dir": absolute(document["hts"]["bin_dir"])},
        "text": {"lexicon": absolute(document["text"].get("lexicon"))},
    }
    return merged(document, paths)


def _refusal(skipped: Mapping[str, str], document: Document, kind: str) -> str:
    working = [
        name for name in document["conditions"] if not unsupported(named_condition(name, document), kind)
    ]
    reasons = [f"{name} {reason}." for name, reason in skipped.items()] or ["run: names no condition."]
    remedy = (
        f"Set skip_unsupported: true, or choose among the conditions that would work: {', '.join(working)}."
    )
    return "\n".join([*reasons, remedy])
