"""Generation and realignment in turn (Ling 2010, eqs. 26 and 27)."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.query import Recognition
from emaflow.features.deltas import observations
from emaflow.features.streams import EMA
from emaflow.hmm.engines.choice import engine_for
from emaflow.hmm.engines.interface import Engine, Utterance
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.mlpg import generate


def iterate(
    hmms: Hmms,
    units: Units,
    engine: Engine,
    paths: Sequence[Recognition],
    acoustics: Sequence[Mapping[str, Singles]],
) -> Iterator[tuple[list[Floats], list[Ints]]]:
    """Yield, for each iteration, every utterance's trajectory and the state durations that it came from.

    An utterance whose acoustics are empty keeps its first durations.
    """
    engine, paths = engine_for(hmms, engine), list(paths)
    with_audio = [number for number, audio in enumerate(acoustics) if audio]
    while True:
        tracks = _generate(hmms, units, engine, paths, acoustics)
        if hmms.stream(EMA).windows == 2:
            tracks = [_without_zigzag(track) for track in tracks]
        yield tracks, [path.durations for path in paths]
        utterances = [
            Utterance(
                str(number),
                {**acoustics[number], EMA: tracks[number].astype(np.float32)},
                paths[number].units,
            )
            for number in with_audio
        ]
        for number, durations in zip(with_audio, engine.align(hmms, units, utterances), strict=True):
            if durations is not None:
                paths[number] = Recognition(paths[number].units, durations)


def _generate(
    hmms: Hmms,
    units: Units,
    engine: Engine,
    paths: Sequence[Recognition],
    acoustics: Sequence[Mapping[str, Singles]],
) -> list[Floats]:
    if hmms.dependency is None:
        return engine.generate(hmms, units, paths)
    spectrum = [hmms.stream(hmms.dependency.stream)]
    return [
        generate(hmms, units, path, observations(audio, spectrum) if audio else None)
        for path, audio in zip(paths, acoustics, strict=True)
    ]


def _without_zigzag(track: Floats) -> Floats:
    """Average the track of the odd frames with that of the even frames.

    A delta spans two frames, so without delta-deltas MLPG solves for those two tracks separately.
    """
    padded = np.pad(track, ((1, 1), (0, 0)), "reflect")
    return (padded[:-2] + 2 * track + padded[2:]) / 4
