"""Dividing a corpus for training and testing."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from emaflow.core.conditions import Split
from emaflow.corpus.findings import Findings
from emaflow.corpus.records import Corpus, Fold
from emaflow.corpus.screening import MIN_TRAINING, check_coverage, screen
from emaflow.corpus.sensors import SensorStatistics, sensor_statistics
from emaflow.corpus.settings import CorpusSettings


def fold_count(settings: CorpusSettings, split: Split) -> int:
    return split.folds if split.kind == "kfold" else 1


def make_folds(corpus: Corpus, split: Split) -> list[Fold]:
    """The split's folds, each screened. One that cannot be used has an error among its findings."""
    habits = {
        name: sensor_statistics(recording.track)
        for name, recording in corpus.recordings.items()
        if recording.track
    }
    return [_fold(corpus, habits, split, test) for test in _test_sets(corpus, split)]


def _test_sets(corpus: Corpus, split: Split) -> list[set[str]]:
    if split.kind == "none":
        return [set()]
    if split.kind == "closed":
        return [set(corpus.recordings)]
    if split.kind == "list" and corpus.listed_test is not None:
        return [corpus.recordings.keys() & corpus.listed_test]
    repetitions = defaultdict(list)
    for recording in corpus.recordings.values():
        repetitions[recording.sentence].append(recording.id)
    groups = [repetitions[sentence] for sentence in _shuffled(repetitions, f"test {split.seed}")]
    tests: list[set[str]] = [set() for _ in range(split.folds if split.kind == "kfold" else 1)]
    if split.kind == "kfold":
        for group in groups:
            min(tests, key=len).update(group)
        return tests
    wanted = split.test_fraction * len(corpus.recordings)
    for group in groups[:-1]:
        if not tests[0] or len(tests[0]) + len(group) / 2 <= wanted:
            tests[0].update(group)
    return tests


def _fold(corpus: Corpus, habits: dict[str, SensorStatistics], split: Split, tested: set[str]) -> Fold:
    test = sorted(tested)
    offered = [name for name in sorted(corpus.recordings) if split.kind == "closed" or name not in tested]
    fit, found = screen(corpus, habits, offered, test)
    wanted = round(split.train_share * len(fit)) if split.train_count is None else split.train_count
    train = sorted(_shuffled(fit, f"train {split.seed}")[: max(wanted, MIN_TRAINING)])
    findings = Findings()
    if fit and wanted > len(fit):
        cause = f"the split asks for {wanted} training recordings, and gets the {len(fit)} that there are"
        findings.add("note", "small", cause, "Lower train_count.")
    if corpus.recordings and not test and split.kind != "none":
        sentences = len({recording.sentence for recording in corpus.recordings.values()})
        cause = f"the {split.kind!r} split of {sentences} different sentences leaves a test set empty"
        remedy = (
            "List readable recordings in the test list, use fewer folds, or set the split's kind to none."
        )
        findings.add("error", "no-test", cause, remedy)
    return Fold(tuple(train), tuple(test), (*findings.found, *found, *check_coverage(corpus, train, test)))


def _shuffled(names: Iterable[str], seed: str) -> list[str]:
    """An order that is the same everywhere, and that adding or removing other names does not disturb."""
    return sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest())
