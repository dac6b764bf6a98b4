"""From the two sides of a split to a fold: who is fit to train, and what is not to be trusted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from emaflow.core.conditions import Split
from emaflow.corpus.axes import UPRIGHT, describe_turn
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.coverage import check_coverage
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.records import Corpus, Fold
from emaflow.corpus.screening import MIN_TRAINING, Screening
from emaflow.corpus.space import fit_space
from emaflow.corpus.splits import Division, divide, shuffled


def screened_folds(corpus: Corpus, split: Split) -> list[Fold]:
    screening = Screening(corpus, split)
    return [_fold(screening, division) for division in divide(corpus, split, screening.unfit_to_draw())]


def _fold(screening: Screening, division: Division) -> Fold:
    corpus, split = screening.corpus, screening.split
    fold = screening.screen(division)
    findings = Findings()
    wanted = round(split.train_share * len(fold.train)) if split.train_count is None else split.train_count
    if wanted < len(fold.train):
        fold = replace(fold, train=_thinned(corpus, fold.train, wanted, split.seed), partial=())
    elif fold.train and wanted > len(fold.train):
        cause = (
            f"the split asks for {wanted} training recordings, and gets the {len(fold.train)} that there are"
        )
        findings.add("note", "small", cause, "Lower train_count.")
    if corpus.recordings and not fold.test and split.kind != "none":
        _report_no_test(findings, corpus, split, division.held_out)
    _check_axes(findings, corpus, fold)
    return replace(
        fold, findings=(*findings.found, *fold.findings, *check_coverage(corpus, fold.train, fold.test))
    )


def _thinned(corpus: Corpus, train: Sequence[str], wanted: int, seed: int) -> tuple[str, ...]:
    """The same share of each placement, and at least `MIN_TRAINING`. A smaller draw is part of a larger."""
    sizes = Counter(corpus.recordings[name].placement for name in train)
    taken: Counter[str] = Counter()
    ranks = {}
    for name in shuffled(train, f"train {seed}"):
        taken[placement := corpus.recordings[name].placement] += 1
        ranks[name] = (taken[placement] > MIN_TRAINING) * taken[placement] / sizes[placement]
    count = max(wanted, sum(rank == 0 for rank in ranks.values()))
    return tuple(sorted(sorted(ranks, key=ranks.__getitem__)[:count]))


def _report_no_test(findings: Findings, corpus: Corpus, split: Split, held_out: str) -> None:
    recordings = corpus.recordings.values()
    count = len({recording.passage or recording.sentence for recording in recordings})
    what = "sentences or passages" if any(recording.passage for recording in recordings) else "sentences"
    cause = f"the {split.kind!r} split of {count} different {what} leaves a test set empty"
    remedy = "List readable recordings in the test list, use fewer folds, or set the split's kind to none."
    if held_out:
        cause = f"no recording of the {split.by} {held_out} can be tested on a sentence that training lacks"
        remedy = "Remedy its exclusions, leave it out with corpus.exclude, or set split.sentences to shared."
    findings.add("error", "no-test", cause, remedy)


def _check_axes(findings: Findings, corpus: Corpus, fold: Fold) -> None:
    """Say which placements the common space turns."""
    if len({recording.placement for recording in corpus.recordings.values()}) < 2:
        return
    trained, unseen = (
        [for_training(corpus.recordings[name], fold.faulty.get(name, ())) for name in names]
        for names in (fold.train + fold.partial, fold.calibration)
    )
    space = fit_space(trained).including(unseen)
    upright = [name for name, own in space.maps.items() if np.array_equal(own.turn, UPRIGHT)]
    for name in [name for name in space.maps if name not in upright]:
        cause = f"in {name}, {describe_turn(space.maps[name].turn)}, compared with {some(upright, 3)}"
        remedy = "None is needed: training turns them alike, and a speaker's predictions keep their own axes."
        findings.add("note", "axes", cause, remedy)
