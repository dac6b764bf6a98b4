"""The first state sequence q0 of an utterance, from its text, its audio or both."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Ints, Singles
from emaflow.core.conditions import HmmCondition
from emaflow.core.query import Query, Recognition
from emaflow.core.transcript import Transcript
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.engines.interface import Engine, Utterance
from emaflow.hmm.generate.durations import fit_total, z_scored
from emaflow.hmm.model.system import HmmSystem, Recogniser
from emaflow.hmm.model.tied import TiedHmms
from emaflow.text.inventory import Inventory

Acoustics = Mapping[str, Singles]


@dataclass(frozen=True, eq=False)
class FirstPass:
    """Phones with their (phones, fields) contexts and (phones, states) durations in frames.

    Attributes:
        frames: The utterance's length. Unless `fits`, the durations are a guess and may add up to more.
    """

    transcript: Transcript
    contexts: Ints
    durations: Ints
    frames: int
    fits: bool = True


def align(
    model: TiedHmms, engine: Engine, contexts: Sequence[Ints], statics: Sequence[Acoustics]
) -> list[Ints | None]:
    """Viterbi state durations, by those of the model's streams that `statics` has."""
    units, sequences = model.bind(contexts)
    utterances = [
        Utterance(str(number), *pair) for number, pair in enumerate(zip(statics, sequences, strict=True))
    ]
    return engine.align(model.hmms.only(*statics[0]), units, utterances)


def from_text(system: HmmSystem, condition: HmmCondition, inventory: Inventory, query: Query) -> FirstPass:
    assert system.durations is not None and query.transcript is not None
    feature_set, transcript = FEATURE_SETS[condition.features], query.transcript
    contexts = inventory.encode(transcript)
    expected = system.durations.of(system.model, contexts)
    if query.duration_s is None:
        # A pace applies to speech and pauses alike, whereas a total length is met mostly by the pauses.
        expected = replace(expected, mean=expected.mean / query.rate)
        frames = max(round(expected.mean.sum()), expected.mean.size)
    else:
        frames = feature_set.frames(query.duration_s)
    if frames < expected.mean.size:
        return _spread(transcript, contexts, frames, feature_set.states)
    if query.state_durations is not None:
        durations = query.state_durations
    elif transcript.boundaries is not None:
        durations = z_scored(expected, np.diff(feature_set.frame_boundaries(transcript.boundaries, frames)))
    else:
        durations = fit_total(expected, frames)
    return FirstPass(transcript, contexts, durations, frames)


def from_text_and_audio(
    aligner: TiedHmms,
    inventory: Inventory,
    engine: Engine,
    queries: Sequence[Query],
    acoustics: Sequence[Acoustics],
) -> list[FirstPass]:
    transcripts = [query.transcript for query in queries if query.transcript]
    contexts = [inventory.encode(transcript) for transcript in transcripts]
    found = zip(
        transcripts,
        contexts,
        align(aligner, engine, contexts, acoustics),
        map(_length, acoustics),
        strict=True,
    )
    return [
        _spread(transcript, context, frames, aligner.hmms.states)
        if durations is None
        else FirstPass(transcript, context, durations, frames)
        for transcript, context, durations, frames in found
    ]


def recognise(
    recogniser: Recogniser, engine: Engine, queries: Sequence[Query], beam: float
) -> list[Recognition | None]:
    """Decode the queries that lack a recognition, widening the beam for any that it leaves without a path."""
    recognitions = [query.recognition for query in queries]
    for width in (beam, 4 * beam, np.inf):
        if lost := [number for number, recognition in enumerate(recognitions) if recognition is None]:
            statics = [queries[number].acoustics for number in lost]
            found = engine.decode(recogniser.hmms, recogniser.units, recogniser.network, statics, width)
            for number, recognition in zip(lost, found, strict=True):
                recognitions[number] = recognition
    return recognitions


def from_audio(
    recogniser: Recogniser, inventory: Inventory, engine: Engine, queries: Sequence[Query], beam: float
) -> list[FirstPass]:
    paths = []
    for recognition, query in zip(recognise(recogniser, engine, queries, beam), queries, strict=True):
        frames = _length(query.acoustics)
        phones = recogniser.phone_of_unit[recognition.units] if recognition else [inventory.silence or 0]
        transcript = Transcript(tuple(inventory.phones[phone] for phone in phones))
        contexts = inventory.encode(transcript)
        paths.append(
            FirstPass(transcript, contexts, recognition.durations, frames)
            if recognition
            else _spread(transcript, contexts, frames, recogniser.hmms.states)
        )
    return paths


def _length(acoustics: Acoustics) -> int:
    return len(next(iter(acoustics.values())))


def _spread(transcript: Transcript, contexts: Ints, frames: int, states: int) -> FirstPass:
    """Equal durations, for an utterance that has no path."""
    each = -(-frames // (len(contexts) * states))
    return FirstPass(transcript, contexts, np.full((len(contexts), states), each), frames, fits=False)
