"""Training utterances as the HMM recipes see them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.corpus.records import Recording
from emaflow.features.articulation import articulatory_features
from emaflow.features.streams import EMA, FEATURE_SETS, Stream
from emaflow.hmm.engines.interface import Utterance
from emaflow.text.inventory import Inventory


@dataclass(frozen=True, eq=False)
class TrainingUtterance:
    """One utterance: (frames, order) statics by stream, (phones, fields) contexts, and phone boundaries."""

    id: str
    statics: Mapping[str, Singles]
    contexts: Ints
    boundaries: Ints


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The utterances of one fold.

    Attributes:
        midpoints: Each phone's mean EMA position halfway through it.
        too_short: Ids of the utterances with fewer frames than states, which `utterances` lacks.
    """

    streams: tuple[Stream, ...]
    states: int
    inventory: Inventory
    midpoints: Mapping[str, Floats]
    utterances: Sequence[TrainingUtterance]
    too_short: tuple[str, ...] = ()

    @property
    def contexts(self) -> list[Ints]:
        return [utterance.contexts for utterance in self.utterances]

    def spoken_as(self, sequences: Sequence[Ints]) -> list[Utterance]:
        """The utterances for an engine, each as the given sequence of units."""
        pairs = zip(self.utterances, sequences, strict=True)
        return [Utterance(each.id, each.statics, units, each.boundaries) for each, units in pairs]


def training_data(
    recordings: Sequence[Recording],
    inventory: Inventory,
    midpoints: Mapping[str, Floats],
    features: str,
    acoustics: Mapping[str, Mapping[str, Singles]] | None,
) -> TrainingData:
    """Frame cleaned recordings that have timed transcripts. Without tracks, they train on the audio alone.

    Args:
        acoustics: Each recording's acoustic features; None to train on the EMA alone.
    """
    feature_set = FEATURE_SETS[features]
    utterances, too_short = [], []
    for recording in recordings:
        transcript, track = recording.transcript, recording.track
        assert transcript is not None and transcript.boundaries is not None
        frames = feature_set.frames(recording.duration_s)
        if frames < len(transcript.phones) * feature_set.states:
            too_short.append(recording.id)
            continue
        statics = (
            {name: values[:frames] for name, values in acoustics[recording.id].items()}
            if acoustics is not None
            else {}
        )
        if track:
            statics[EMA] = articulatory_features(track, frames, features)
        boundaries = feature_set.frame_boundaries(transcript.boundaries, frames)
        utterances.append(
            TrainingUtterance(
                recording.id, statics, inventory.encode(transcript).astype(np.int16), boundaries
            )
        )
    streams = () if acoustics is None else feature_set.acoustic
    if recordings and (track := recordings[0].track):
        streams += (feature_set.articulatory(len(track.channels)),)
    return TrainingData(streams, feature_set.states, inventory, midpoints, utterances, tuple(too_short))
