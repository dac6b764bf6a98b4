"""A run's settings, checked against the corpus and the machine before any job starts."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from cattrs import Converter

from emaflow import __version__
from emaflow.config.conditions import named_condition, unsupported, with_absolute_paths, with_learning_curve
from emaflow.config.documents import Document, complete, merged
from emaflow.core.conditions import Condition
from emaflow.core.errors import ConfigError
from emaflow.core.outputs import refuse_inside
from emaflow.core.resources import DEMO_CORPUS, HTK_TEMPLATES, PACKAGE
from emaflow.corpus.discovery import Fingerprint, fingerprint, label_kind
from emaflow.corpus.settings import corpus_settings
from emaflow.hmm.engines.choice import resolve_engine
from emaflow.hmm.engines.interface import BEAM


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

    @property
    def hts_beam(self) -> float:
        return float(self.document["hts"].get("beam", BEAM) if self.engine == "hts" else BEAM)

    def provenance(self) -> dict[str, str]:
        """What a report says of its run. It gives folders by name alone, as reports get passed around."""
        used = {condition.name: _changed(condition) for condition in self.conditions}
        corpus = self.document["corpus"] | {"root": Path(self.document["corpus"]["root"]).name}
        text = {
            key: Path(value).name if key == "lexicon" else value
            for key, value in self.document["text"].items()
            if value
        }
        config = {"corpus": corpus, "text": text, "conditions": used}
        return {
            "version": __version__,
            "engine": self.engine,
            "config": yaml.safe_dump(config, allow_unicode=True, sort_keys=False, default_flow_style=None),
        }

    def announcement(self) -> str:
        lines = [
            f"Corpus:     {self.document['corpus']['root']} ({self.corpus_files.recordings} recordings)",
            f"Engine:     {self.engine}",
            f"Conditions: {', '.join(condition.name for condition in self.conditions)}",
        ]
        return "\n".join([*lines, *(f"Left out:   {name} {reason}" for name, reason in self.skipped.items())])


def load_settings(given: Mapping[str, Any]) -> Settings:
    document = _anchored(complete(given))
    corpus, out = corpus_settings(document["corpus"]), Path(document["out"])
    kind = label_kind(corpus)
    refuse_inside(out, Path(document["corpus"]["root"]))
    names = document["run"].replace(",", " ").split() if isinstance(document["run"], str) else document["run"]
    # Entries that do not run are checked too: one may be a misspelt attempt to edit another.
    defined = {name: named_condition(name, document) for name in [*document["conditions"], *names]}
    asked = [with_absolute_paths(defined[name]) for name in dict.fromkeys(names)]
    skipped = {condition.name: reason for condition in asked if (reason := unsupported(condition, kind))}
    conditions = [condition for condition in asked if condition.name not in skipped]
    if not conditions or (skipped and not document["skip_unsupported"]):
        raise ConfigError(_refusal(skipped, defined, kind))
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


def _changed(condition: Condition) -> Document:
    """The settings that differ from the defaults."""
    entry = Converter(omit_if_default=True, unstruct_collection_overrides={tuple: list}).unstructure(
        condition
    )
    paths = {
        key: Path(entry[key]).name
        for key in ("adapt_from", "encoder")
        if Path(entry.get(key, "")).is_absolute()
    }
    return {key: value for key, value in (entry | paths).items() if key != "name"}


def _anchored(document: Document) -> Document:
    """Make paths absolute, as jobs run in the results folder."""

    def absolute(path: str | None) -> str | None:
        return str(Path(path).expanduser().absolute()) if path else None

    paths = {
        "out": absolute(document["out"]),
        "corpus": {"root": absolute(document["corpus"]["root"]) or str(DEMO_CORPUS)},
        "hts": {"bin_dir": absolute(document["hts"]["bin_dir"])},
        "text": {"lexicon": absolute(document["text"].get("lexicon"))},
    }
    return merged(document, paths)


def _refusal(skipped: Mapping[str, str], defined: Mapping[str, Condition], kind: str) -> str:
    working = [name for name, condition in defined.items() if not unsupported(condition, kind)]
    reasons = [f"{name} {reason}." for name, reason in skipped.items()] or ["run: names no condition."]
    remedy = (
        f"Set skip_unsupported: true, or choose among the conditions that would work: {', '.join(working)}."
    )
    return "\n".join([*reasons, remedy])
