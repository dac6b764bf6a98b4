"""Making one fold ready to train on."""

from collections.abc import Sequence
from pathlib import Path

from emaflow.core import store
from emaflow.core.conditions import Split
from emaflow.corpus.check import all_findings, require_trainable
from emaflow.corpus.records import Corpus
from emaflow.corpus.splits import make_folds
from emaflow.experiment.preparation import prepare_fold
from emaflow.jobs.inputs import read_features
from emaflow.text.frontend import FrontEnd


def make_fold(
    corpus_path: str,
    front_end: str,
    mfcc_paths: Sequence[str],
    output: str,
    split: Split,
    index: int,
    phone_set: str,
    threads: int,
) -> None:
    corpus = store.load(Path(corpus_path), Corpus)
    fold = make_folds(corpus, split)[index]
    require_trainable(all_findings(corpus, [fold]))
    mfcc = {name: statics["mfcc"] for name, statics in read_features(mfcc_paths, corpus.recordings).items()}
    reader = store.load(Path(front_end), FrontEnd)
    store.save(Path(output), prepare_fold(corpus, fold, mfcc, reader, phone_set, threads))
