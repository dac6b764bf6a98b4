"""Dividing a corpus for training and testing. Parsing the workflow imports this, so it stays light."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from emaflow.core.conditions import Split
from emaflow.core.errors import ConfigError, suggest
from emaflow.corpus.discovery import list_files
from emaflow.corpus.settings import CorpusSettings

if TYPE_CHECKING:
    from emaflow.corpus.records import Corpus, Fold, Recording

MOST_FOLDS = 100
Marks = set[tuple[str, str]]


@dataclass(frozen=True)
class Division:
    """The two sides of a fold, before they are screened."""

    offered: list[str]
    test: list[str]
    held_out: str = ""


def fold_count(settings: CorpusSettings, split: Split) -> int:
    """From the files' names and recordings.tsv alone."""
    if split.kind == "leave-one-out":
        return len(_held_out_values(list_files(settings).groups, split.by))
    return split.folds if split.kind == "kfold" else 1


def make_folds(corpus: "Corpus", split: Split) -> list["Fold"]:
    """The split's folds, each screened. One that cannot be used has an error among its findings."""
    from emaflow.corpus.folds import screened_folds

    return screened_folds(corpus, split)


def divide(corpus: "Corpus", split: Split, faulty: Collection[str]) -> list[Division]:
    """Nothing that is drawn at random is `faulty`, but such a recording stays out with its sentence."""
    everything = list(corpus.recordings.values())
    if split.kind in ("none", "closed"):
        return [Division(_ids(everything), _ids(everything) if split.kind == "closed" else [])]
    if split.kind == "leave-one-out":
        values = _held_out_values(corpus.groups, split.by)
        return [_left_out(corpus, split, faulty, value) for value in values]
    if split.kind == "list" and corpus.listed_test is not None:
        tested = corpus.recordings.keys() & corpus.listed_test
        return [Division(sorted(corpus.recordings.keys() - tested), sorted(tested))]
    return [
        Division(sorted(corpus.recordings.keys() - drawn), sorted(drawn.difference(faulty)))
        for drawn in _drawn(everything, split, faulty, split.folds if split.kind == "kfold" else 1)
    ]


def marks_of(recording: "Recording", split: Split) -> Marks:
    """Recordings that share a mark must not be on both sides."""
    if split.sentences == "shared":
        return {("audio", recording.audio_digest or recording.id), ("unit", _unit(recording, split))}
    return {("sentence", recording.sentence), ("unit", _unit(recording, split))}


def shuffled(names: Iterable[str], seed: str) -> list[str]:
    """An order that is the same everywhere, and that adding or removing other names does not disturb."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest())


def _unit(recording: "Recording", split: Split) -> str:
    """Equal for recordings that are drawn together."""
    if split.sentences == "shared":
        return recording.file_id if recording.passage else recording.audio_digest or recording.id
    return recording.passage or recording.sentence


def _drawn(
    recordings: Sequence["Recording"], split: Split, faulty: Collection[str], folds: int
) -> list[set[str]]:
    """For several folds, every sentence in one of them; for one, `test_fraction` of the recordings."""
    units = defaultdict(list)
    for recording in recordings:
        units[_unit(recording, split)].append(recording.id)
    sound = {unit: sum(name not in faulty for name in ids) for unit, ids in units.items()}
    order = [unit for unit in shuffled(units, f"test {split.seed}") if sound[unit]]
    drawn: list[set[str]] = [set() for _ in range(folds)]
    sizes, wanted = [0] * folds, split.test_fraction * sum(sound.values())
    for unit in order if folds > 1 else order[:-1]:
        fold = sizes.index(min(sizes))
        if folds > 1 or not sizes[0] or sizes[0] + sound[unit] / 2 <= wanted:
            drawn[fold].update(units[unit])
            sizes[fold] += sound[unit]
    return drawn


def _left_out(corpus: "Corpus", split: Split, faulty: Collection[str], value: str) -> Division:
    """Test one value's recordings: all of them if sentences are shared, else those of the test sentences.

    These are the test list's, or else a drawn share, and any that no other value has.
    """
    own = [r for r in corpus.recordings.values() if r.value_in(split.by) == value]
    others = [r for r in corpus.recordings.values() if r.value_in(split.by) != value]
    if split.sentences == "shared":
        return Division(_ids(others), _ids(own), value)

    def marks(recordings: Iterable["Recording"]) -> Marks:
        # Without text, namesakes in two speakers' folders are most likely one sentence.
        return {
            mark
            for r in recordings
            for mark in (*marks_of(r, split), *[("name", r.file_id.rpartition("/")[2])] * (not r.transcript))
        }

    listed = set(corpus.listed_test or ())
    reserved = marks(corpus.recordings[name] for name in listed)
    test = [r for r in own if r.id in listed] or [r for r in own if marks([r]) & reserved]
    if not test:
        [drawn], shared = _drawn(own, split, faulty, 1), marks(others)
        test = [r for r in own if r.id not in faulty and (r.id in drawn or not marks([r]) & shared)]
    reserved |= marks(test)
    return Division(_ids(r for r in others if not marks([r]) & reserved), _ids(test), value)


def _held_out_values(groups: Mapping[str, tuple[str, ...]], by: str) -> tuple[str, ...]:
    usable = [group for group, values in groups.items() if len(values) > 1 and group != "sentence"]
    if by == "sentence":
        raise ConfigError("split.by is 'sentence'. To hold out sentences in turn, use split: {kind: kfold}.")
    if by not in usable:
        state = f"has only one {by}, {groups[by][0]}" if by in groups else f"has no group {by!r}"
        raise ConfigError(
            f"split.by: the corpus {state}, so there is none to leave out. "
            + f"{suggest(by, usable)} " * bool(usable)
            + "A group comes from folders of speakers, corpus.id_pattern or recordings.tsv (docs/corpus.md)."
        )
    if len(groups[by]) > MOST_FOLDS:
        raise ConfigError(f"split.by: {by} has {len(groups[by])} values; the limit is {MOST_FOLDS} folds.")
    return groups[by]


def _ids(recordings: Iterable["Recording"]) -> list[str]:
    return sorted(recording.id for recording in recordings)
