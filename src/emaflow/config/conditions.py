"""From the config's entries to conditions that make sense and that the corpus can support."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cattrs import structure

from emaflow.config.documents import Document, merged
from emaflow.core.conditions import Condition, HmmCondition, NetworkCondition
from emaflow.core.errors import ConfigError, suggest
from emaflow.hmm.model.allophones import SCHEMES

_DURATIONS = {
    "text": ("predicted", "natural", "labels"),
    "both": ("aligned", "zscore"),
    "audio": ("aligned", "zscore"),
}
_NETWORK_KEYS = {"input", "method", "durations", "encoder", "adapt_from", "split", "training"}


def named_condition(name: str, document: Document) -> Condition:
    entry = _resolved(name, document["conditions"], ())
    if "input" not in entry:
        raise ConfigError(
            f"conditions.{name}: needs `input` or `like`. To change an existing condition, use its name. "
            + suggest(name, document["conditions"].keys() - {name})
        )
    shared = {key: document[key] for key in ("split", "training", "classes") if key in document}
    usual = {"name": name, "durations": _DURATIONS[entry["input"]][0]}
    condition = structure(
        merged(usual | shared, entry), NetworkCondition if entry.get("method") == "network" else HmmCondition
    )
    if conflicts := list(_conflicts(condition, entry)):
        raise ConfigError(f"conditions.{name}: {'; '.join(conflicts)}.")
    return condition


def with_learning_curve(conditions: Sequence[Condition], shares: Sequence[float]) -> list[Condition]:
    smaller = [
        replace(
            condition,
            name=f"{condition.name}@{100 * share:g}",
            split=replace(condition.split, train_share=share),
        )
        for condition in conditions
        for share in sorted(set(shares))
    ]
    return [*conditions, *smaller]


def unsupported(condition: Condition, label_kind: str) -> str | None:
    """Why a corpus with labels of this kind cannot train the condition, if it cannot."""
    if label_kind == "none" and (condition.method, condition.input) != ("network", "audio"):
        return "needs phones, but the corpus has neither labels nor prompts"
    if label_kind == "plain" and condition.method == "hmm" and condition.context == "full":
        return "needs linguistic contexts, but the labels are plain phones"
    return None


def _resolved(name: str, entries: Mapping[str, Any], followed: tuple[str, ...]) -> Document:
    if name not in entries:
        place = f"conditions.{followed[-1]}.like" if followed else "run"
        raise ConfigError(f"{place}: there is no condition {name!r}. {suggest(name, entries)}")
    if name in followed:
        raise ConfigError(f"conditions: `like` goes in a circle: {' -> '.join([*followed, name])}.")
    entry = dict(entries[name])
    return merged(_resolved(entry.pop("like"), entries, (*followed, name)) if "like" in entry else {}, entry)


def _conflicts(condition: Condition, entry: Document) -> Iterator[str]:
    if condition.durations not in _DURATIONS[condition.input]:
        yield f"with input {condition.input}, durations must be {' or '.join(_DURATIONS[condition.input])}"
    if entry.get("encoder") and (condition.input == "text" or condition.method == "hmm"):
        yield "an encoder needs method network, and audio to listen to"
    if condition.method == "network":
        if ignored := sorted(entry.keys() - _NETWORK_KEYS):
            yield f"{', '.join(ignored)} would have no effect with method network"
        if condition.durations in ("zscore", "labels"):
            yield f"durations {condition.durations} needs method hmm"
        return
    is_allophonic = condition.context in SCHEMES
    if entry.get("adapt_from"):
        yield "adapt_from needs method network"
    if (condition.input == "audio") == (condition.recogniser == "none"):
        yield "a recogniser (monophone, triphone or bigram) goes with input audio, and only with it"
    if condition.recogniser == "bigram" and not is_allophonic:
        yield f"the bigram recogniser needs one of the contexts {', '.join(SCHEMES)}"
    if condition.input == "audio" and condition.method == "hmm" and condition.context == "full":
        yield "a recogniser gives no linguistic contexts, so context cannot be full"
    if condition.dependency != "none" and (condition.input == "text" or is_allophonic):
        yield "a dependency needs audio as input, and context mono, quin or full"


def with_absolute_paths(condition: Condition) -> Condition:
    """Jobs run in the results folder."""
    if condition.method != "network":
        return condition
    if condition.adapt_from:
        base = Path(condition.adapt_from).expanduser().absolute()
        if not base.is_file():
            raise ConfigError(
                f"conditions.{condition.name}.adapt_from: {base} does not exist. Name a model file."
            )
        condition = replace(condition, adapt_from=str(base))
    if condition.encoder and (folder := Path(condition.encoder).expanduser()).is_dir():
        condition = replace(condition, encoder=str(folder.absolute()))
    return condition
