"""Placements of the sensors: speakers and sessions, whose positions cannot be compared with each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Bools, Ints
from emaflow.core.track import Track
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.sums import Pooled, Sums, ratio
from emaflow.features.measures import fit_anatomy


@dataclass(frozen=True, eq=False)
class Placements:
    """The placements of some utterances.

    Attributes:
        speakers: (placements,), equal for the sessions of one speaker.
        numbers: (utterances,), each one's place in `names`.
    """

    names: tuple[str, ...]
    speakers: Ints
    numbers: Ints

    @staticmethod
    def of(recordings: Sequence[Recording]) -> "Placements":
        placements = [recording.placement for recording in recordings]
        names, firsts, numbers = np.unique(placements, return_index=True, return_inverse=True)
        speakers = np.unique([recordings[first].speaker for first in firsts], return_inverse=True)[1]
        return Placements(tuple(names.tolist()), speakers, numbers)

    def pool(self, sums: Sums, chosen: Bools | slice = slice(None)) -> Pooled:
        """Add up the (utterances, channels) sums of the chosen utterances."""
        totals = np.zeros((len(self.names), *sums.values.shape[1:]))
        np.add.at(totals, self.numbers[chosen], sums.values[chosen])
        return Pooled(Sums(totals), self.speakers)


def trusted_track(recording: Recording, fold: Fold) -> Track:
    """The measured EMA, with NaN in the channels that have a fault."""
    track = recording.track
    assert track is not None
    if not (faulty := fold.faulty.get(recording.id)):
        return track
    return replace(track, positions=np.where(np.isin(track.channels, faulty), np.nan, track.positions))


def with_every_placement(corpus: Corpus, result: FoldResult) -> FoldResult:
    """Give each tested placement a mean and an anatomy: from its training recordings, or else its own."""
    measured = [recording for recording in corpus.recordings.values() if recording.track is not None]
    train, test = set(result.fold.train), set(result.fold.test)
    means, anatomy = dict(result.training_mean), dict(result.anatomy)
    for placement in {recording.placement for recording in measured if recording.id in test}:
        own = [recording for recording in measured if recording.placement == placement]
        trained = [recording for recording in own if recording.id in train]
        tracks = [trusted_track(recording, result.fold) for recording in trained or own]
        if placement not in means:
            totals = sum(np.nansum(track.positions, axis=0) for track in tracks)
            frames = sum(np.isfinite(track.positions).sum(axis=0) for track in tracks)
            means[placement] = np.nan_to_num(ratio(np.asarray(totals), np.asarray(frames)))
        if placement not in anatomy:
            anatomy[placement] = fit_anatomy(tracks, corpus.palate_of(placement))
    return replace(result, training_mean=means, anatomy=anatomy)
