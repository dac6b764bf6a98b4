"""Steps that fill the store of analyses ahead of training, a batch of recordings each."""

from collections.abc import Sequence

from emaflow.core.parallel import ordered_map
from emaflow.core.progress import progress
from emaflow.corpus.records import Recording
from emaflow.experiment.analyses import CLEAN, Analysis, Version
from emaflow.experiment.context import Context
from emaflow.experiment.folds import PreparedFold
from emaflow.features.degradation import TEST_DEGRADATIONS

Batch = tuple[int, int]  # its number, and how many there are


def extract_features(context: Context, analysis: Analysis, batch: Batch) -> int:
    return _analyse(context, analysis, [(r, CLEAN) for r in context.corpus().recordings.values()], batch)


def analyse_copies(
    context: Context, folds: Sequence[PreparedFold], degraded: int, analysis: Analysis, batch: Batch
) -> int:
    """The copies that networks train on, and those of a few test recordings."""
    corpus = context.corpus()
    wanted: set[tuple[str, Version]] = set()
    for prepared in folds:
        if analysis.features == "network":
            count = prepared.copy_count(corpus, analysis.encoder)
            wanted |= {(name, count) for name in (*prepared.fold.train, *prepared.fold.partial)}
        wanted |= {(name, kind) for name in prepared.test_sample(degraded) for kind in TEST_DEGRADATIONS}
    recordings = corpus.recordings
    return _analyse(
        context, analysis, [(recordings[name], version) for name, version in sorted(wanted, key=str)], batch
    )


def _analyse(
    context: Context, analysis: Analysis, wanted: list[tuple[Recording, Version]], batch: Batch
) -> int:
    """Return how many analyses were lacking."""
    # Neighbours stay together, as pieces of one recording share its decoding.
    start, stop = (len(wanted) * (batch[0] + end) // batch[1] for end in (0, 1))
    store = context.analyses
    lacking = [
        (r, version) for r, version in wanted[start:stop] if not store.path(r, analysis, version).exists()
    ]
    made = ordered_map(lambda pair: store.make(pair[0], analysis, pair[1]), lacking, context.threads)
    return len(list(progress(made, len(lacking), f"Analysing audio, batch {batch[0] + 1} of {batch[1]}")))
