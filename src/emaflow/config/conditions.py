"""From the config's entries to conditions that make sense and that the corpus can support."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from cattrs import BaseConverter

from emaflow.config.documents import merged
from emaflow.core.conditions import (
    ALLOPHONE_CONTEXTS,
    Condition,
    ExternalCondition,
    HmmCondition,
    NetworkCondition,
    settings_in_effect,
)
from emaflow.core.errors import ConfigError, suggest
from emaflow.formats.documents import Document

_KINDS: dict[str, type[Condition]] = {
    "hmm": HmmCondition,
    "network": NetworkCondition,
    "external": ExternalCondition,
}
_DURATIONS = {
    "text": ("predicted", "natural", "labels"),
    "both": ("aligned", "zscore"),
    "audio": ("aligned", "zscore"),
}
_SHARED = ("split", "training", "classes")


def named_condition(name: str, document: Document) -> Condition:
    """Keys of its own that would have no effect are refused. Shared and inherited ones are passed over."""
    entries = document["conditions"]
    entry: Document = {key: document[key] for key in _SHARED if key in document}
    for ancestor in reversed(ancestry(name, entries)):
        entry = merged(entry, entries[ancestor])
    method = entry.get("method", "external" if "predictions" in entry else "hmm")
    entry = {"name": name, "method": method} | entry
    if method == "external":
        entry.setdefault("input", "unknown")
    elif entry.get("input") in _DURATIONS:
        entry.setdefault("durations", _DURATIONS[entry["input"]][0])
    else:
        raise ConfigError(
            f"conditions.{name}: needs `like`, `predictions`, or an `input` of text, audio or both. "
            f"To change an existing condition, use its name. {suggest(name, entries.keys() - {name})}"
        )
    if not (conflicts := list(_conflicts(entry))):
        condition = BaseConverter().structure(entry, _KINDS[method])
        own = {key: value for key, value in entries[name].items() if key != "like"}
        conflicts = list(_idle_keys(own, condition, condition))
    if conflicts:
        raise ConfigError(f"conditions.{name}: {'; '.join(conflicts)}.")
    # With the others at their defaults, equal systems are equal records.
    return BaseConverter().structure(settings_in_effect(condition, condition), _KINDS[method])


def ancestry(name: str, entries: Mapping[str, Any]) -> list[str]:
    """The name, that of the condition that it is `like`, and so on."""
    names = [name]
    while True:
        if names[-1] not in entries:
            place = f"conditions.{names[-2]}.like" if len(names) > 1 else "run"
            raise ConfigError(f"{place}: there is no condition {names[-1]!r}. {suggest(names[-1], entries)}")
        if names[-1] in names[:-1]:
            raise ConfigError(f"conditions: `like` goes in a circle: {' -> '.join(names)}.")
        if "like" not in entries[names[-1]]:
            return names
        names.append(entries[names[-1]]["like"])


def with_learning_curve(conditions: Sequence[Condition], shares: Sequence[float]) -> list[Condition]:
    smaller = [
        replace(
            condition,
            name=f"{condition.name}@{100 * share:g}",
            split=replace(condition.split, train_share=share),
        )
        for condition in conditions
        if condition.method != "external"
        for share in sorted(set(shares))
    ]
    return [*conditions, *smaller]


def unsupported(condition: Condition, label_kind: str) -> str | None:
    """Why a corpus with labels of this kind cannot train the condition, if it cannot."""
    if condition.method == "external":
        return None
    if label_kind == "none" and (condition.method, condition.input) != ("network", "audio"):
        return "needs phones, but the corpus has neither labels nor prompts"
    if label_kind == "plain" and condition.method == "hmm" and condition.context == "full":
        return "needs linguistic contexts, but the labels are plain phones"
    return None


def _idle_keys(given: Document, settings: Any, condition: Condition, place: str = "") -> Iterator[str]:
    known = {field.name: field for field in fields(settings)}
    for key, value in given.items():
        if key not in known:
            if value is not None:
                yield f"{place}{key} would have no effect with method {condition.method}"
        elif (needs := known[key].metadata.get("needs")) and not needs.holds(condition):
            if value != known[key].default:
                yield f"{place}{key} would have no effect, as it needs {needs.words}"
        elif isinstance(value, dict):
            yield from _idle_keys(value, getattr(settings, key), condition, f"{key}.")


def _conflicts(entry: Document) -> Iterator[str]:
    if entry["method"] == "external":
        if not entry.get("predictions"):
            yield "method external needs `predictions`, a folder of ID.csv files"
        return
    takes, context = entry["input"], entry.get("context")
    if entry["durations"] not in _DURATIONS[takes]:
        yield f"with input {takes}, durations must be {' or '.join(_DURATIONS[takes])}"
    if entry["method"] == "network":
        if entry["durations"] in ("zscore", "labels"):
            yield f"durations {entry['durations']} needs method hmm"
    elif takes == "audio":
        if entry.get("recogniser", "none") == "none":
            yield "input audio needs a recogniser: monophone, triphone or bigram"
        if entry.get("recogniser") == "bigram" and context not in ALLOPHONE_CONTEXTS:
            yield f"the bigram recogniser needs one of the contexts {', '.join(ALLOPHONE_CONTEXTS)}"
        if context == "full":
            yield "a recogniser gives no linguistic contexts, so context cannot be full"
