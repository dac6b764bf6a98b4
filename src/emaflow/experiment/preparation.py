"""What every model of a fold starts from: timed phones, and the inventory."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.alignment.aligner import AlignerInput, ForcedAligner, train_aligner
from emaflow.alignment.duration_prior import SHORTEST
from emaflow.alignment.transcripts import with_times
from emaflow.core.arrays import Floats, Singles
from emaflow.core.errors import InputError
from emaflow.core.parallel import ordered_map
from emaflow.core.transcript import Transcript
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.features.streams import FEATURE_SETS
from emaflow.text.frontend import FrontEnd
from emaflow.text.inventory import Inventory, build_inventory
from emaflow.text.sentence import Sentence

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class PreparedFold:
    """A fold, ready to train on. A corpus without phones leaves all but the first two fields empty.

    Attributes:
        mean: (channels,), of the training EMA.
        timed: The transcript of each training recording whose phones have, or could be given, times.
        reference: The same for the test side, for scoring and the oracles only.
        midpoints: Each phone's mean EMA position halfway through it.
        at_minimum: The share of training phones no longer than the least that timing allows.
    """

    fold: Fold
    mean: Floats
    timed: dict[str, Transcript]
    reference: dict[str, Transcript]
    midpoints: dict[str, Floats]
    inventory: Inventory | None = None
    aligner: ForcedAligner | None = None
    at_minimum: float = 0.0

    @property
    def untimed(self) -> tuple[str, ...]:
        return tuple(name for name in self.fold.train if self.timed and name not in self.timed)

    def recordings(self, corpus: Corpus) -> list[Recording]:
        """The training side, cleaned and timed."""
        names = self.timed or self.fold.train
        return [
            replace(for_training(corpus.recordings[name]), transcript=self.timed.get(name)) for name in names
        ]


def prepare_fold(
    corpus: Corpus, fold: Fold, mfcc: Mapping[str, Singles], front_end: FrontEnd, phone_set: str, threads: int
) -> PreparedFold:
    cleaned = [for_training(corpus.recordings[name]) for name in fold.train]
    tracks = [recording.track for recording in cleaned if recording.track]
    frame_counts = [len(track.times) for track in tracks]
    mean = np.average([track.positions.mean(axis=0) for track in tracks], axis=0, weights=frame_counts)
    if not any(recording.transcript for recording in cleaned):
        return PreparedFold(fold, mean, {}, {}, {})

    def spoken(recordings: Sequence[Recording]) -> dict[str, tuple[AlignerInput, Sentence | None]]:
        result = {}
        for recording in recordings:
            if recording.transcript:
                sentence = front_end.read(recording.text) if corpus.from_prompts and recording.text else None
                frames = mfcc[recording.id][: FEATURE_SETS["mfcc"].frames(recording.duration_s)]
                slots = sentence.pause_slots if sentence else ()
                result[recording.id] = AlignerInput(frames, recording.transcript, slots), sentence
        return result

    training = spoken(cleaned)
    aligner = train_aligner([example for example, _ in training.values()], threads)
    timed = _timed(aligner, training, threads)
    if not timed:
        raise InputError(
            "No training recording is long enough for its phones. Check that the labels belong to them."
        )
    midpoints = _midpoints(cleaned, timed)
    lengths = np.concatenate(
        [np.diff(t.boundaries)[t.is_speech] for t in timed.values() if t.boundaries is not None]
    )
    at_minimum = float(np.mean(lengths < (SHORTEST + 0.5) * FEATURE_SETS["mfcc"].frame_s))
    if found := sum(example.transcript.boundaries is None for example, _ in training.values()):
        logger.warning(
            "Timed the phones of %d recordings; %.1f%% are at the minimum length.", found, 100 * at_minimum
        )
    reference = _timed(aligner, spoken([corpus.recordings[name] for name in fold.test]), threads)
    inventory = build_inventory(timed.values(), midpoints, phone_set)
    return PreparedFold(fold, mean, timed, reference, midpoints, inventory, aligner, at_minimum)


def _timed(
    aligner: ForcedAligner, spoken: Mapping[str, tuple[AlignerInput, Sentence | None]], threads: int
) -> dict[str, Transcript]:
    transcripts = ordered_map(lambda pair: with_times(aligner, *pair), spoken.values(), threads)
    return {name: transcript for name, transcript in zip(spoken, transcripts, strict=True) if transcript}


def _midpoints(recordings: Sequence[Recording], timed: Mapping[str, Transcript]) -> dict[str, Floats]:
    positions = defaultdict(list)
    for recording in recordings:
        transcript = timed.get(recording.id)
        if recording.track and transcript and transcript.boundaries is not None:
            middles = recording.track.at((transcript.boundaries[:-1] + transcript.boundaries[1:]) / 2)
            for phone, position in zip(transcript.phones, middles, strict=True):
                positions[phone].append(position)
    return {phone: np.mean(positions[phone], axis=0) for phone in sorted(positions)}
