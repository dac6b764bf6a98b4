"""Steps that divide the corpus and make a fold ready. All that they learn comes from its training side."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emaflow.alignment.aligner import ForcedAligner
from emaflow.alignment.duration_prior import SHORTEST
from emaflow.alignment.transcripts import with_times
from emaflow.core.arrays import Floats
from emaflow.core.conditions import Split
from emaflow.core.errors import InputError
from emaflow.core.parallel import ordered_map
from emaflow.core.transcript import Transcript
from emaflow.corpus.check import all_findings, require_trainable
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.corpus.space import fit_space
from emaflow.corpus.splits import make_folds
from emaflow.experiment.checking import aligner_input, checked_fold
from emaflow.experiment.context import Context
from emaflow.experiment.folds import PreparedFold, anatomy_by_placement, in_common_space, trusted
from emaflow.features.measures import fit_anatomy
from emaflow.features.streams import FEATURE_SETS
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import build_inventory

logger = logging.getLogger(__name__)


def split_corpus(context: Context, split: Split) -> list[Fold]:
    corpus = context.corpus()
    folds = make_folds(corpus, split)
    require_trainable(all_findings(corpus, folds))
    return folds


def prepare_fold(context: Context, folds: Sequence[Fold], index: int) -> PreparedFold:
    corpus, front_end = context.corpus(), context.front_end()
    fold, aligner = checked_fold(corpus, folds[index], front_end, context.threads)
    require_trainable(all_findings(corpus, [fold]))
    usable = trusted(corpus, fold, (*fold.train, *fold.partial))
    space, anatomy = fit_space(usable), anatomy_by_placement(corpus, usable)
    training = [in_common_space(for_training(corpus.recordings[name]), space) for name in fold.train]
    tracks = [recording.track for recording in training if recording.track]
    anatomy[""] = next(iter(anatomy.values())) if len(anatomy) == 1 else fit_anatomy(tracks, None)
    prepared = PreparedFold(fold, space, anatomy)
    if aligner is None:
        return prepared

    def timed_phones(recordings: Sequence[Recording]) -> dict[str, Transcript]:
        return _timed(corpus, recordings, aligner, front_end, context.threads)

    if not (timed := timed_phones(training)):
        raise InputError(
            "No training recording is long enough for its phones. Check that the labels belong to them."
        )
    midpoints, at_minimum = _midpoints(training, timed), _at_minimum(timed)
    if found := sum(bool(r.transcript and r.transcript.boundaries is None) for r in training):
        logger.warning(
            "Timed the phones of %d recordings; %.1f%% are at the minimum length.", found, 100 * at_minimum
        )
    return replace(
        prepared,
        timed=timed | timed_phones(usable[len(fold.train) :]),
        reference=timed_phones([corpus.recordings[name] for name in fold.test]),
        midpoints=midpoints,
        inventory=build_inventory(timed.values(), midpoints, context.phone_set),
        aligner=aligner,
        at_minimum=at_minimum,
    )


def _timed(
    corpus: Corpus, recordings: Sequence[Recording], aligner: ForcedAligner, front_end: FrontEnd, threads: int
) -> dict[str, Transcript]:
    spoken = {r.id: aligner_input(corpus, r, front_end) for r in recordings if r.transcript}
    transcripts = ordered_map(lambda pair: with_times(aligner, *pair), spoken.values(), threads)
    return {name: transcript for name, transcript in zip(spoken, transcripts, strict=True) if transcript}


def _at_minimum(timed: Mapping[str, Transcript]) -> float:
    lengths = [np.diff(t.boundaries)[t.is_speech] for t in timed.values() if t.boundaries is not None]
    return float(np.mean(np.concatenate(lengths) < (SHORTEST + 0.5) * FEATURE_SETS["mfcc"].frame_s))


def _midpoints(recordings: Sequence[Recording], timed: Mapping[str, Transcript]) -> dict[str, Floats]:
    positions = defaultdict(list)
    for recording in recordings:
        transcript = timed.get(recording.id)
        if recording.track and transcript and transcript.boundaries is not None:
            middles = recording.track.at((transcript.boundaries[:-1] + transcript.boundaries[1:]) / 2)
            for phone, position in zip(transcript.phones, middles, strict=True):
                positions[phone].append(position)
    return {phone: np.mean(positions[phone], axis=0) for phone in sorted(positions)}
