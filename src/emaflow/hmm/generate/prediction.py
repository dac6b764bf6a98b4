"""Trajectories from an HMM system."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.core.conditions import HmmCondition
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query, Recognition
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.engines.interface import Engine
from emaflow.hmm.generate.durations import z_scored
from emaflow.hmm.generate.first_pass import Acoustics, FirstPass, from_audio, from_text, from_text_and_audio
from emaflow.hmm.generate.iterations import iterate
from emaflow.hmm.model.system import HmmSystem
from emaflow.text.inventory import Inventory


def predict_with_hmms(
    system: HmmSystem,
    condition: HmmCondition,
    inventory: Inventory,
    channels: tuple[str, ...],
    engine: Engine,
    queries: Sequence[Query],
) -> list[Prediction]:
    if not queries:
        return []
    frame_s = FEATURE_SETS[condition.features].frame_s
    paths = _first_paths(system, condition, inventory, engine, queries)
    units, sequences = system.model.bind([path.contexts for path in paths])
    first = [Recognition(sequence, path.durations) for sequence, path in zip(sequences, paths, strict=True)]
    acoustics: list[Acoustics] = [
        query.acoustics if path.fits else {} for query, path in zip(queries, paths, strict=True)
    ]
    count = 1 if condition.input == "text" else condition.rounds
    history = list(islice(iterate(system.model.hmms, units, engine, first, acoustics), count))
    predictions = []
    for number, path in enumerate(paths):
        *earlier, last = (_resampled(tracks[number], path.frames) for tracks, _ in history)
        scale = frame_s * path.frames / path.durations.sum()
        predictions.append(
            Prediction(
                Track(np.arange(path.frames, dtype=np.float64) * frame_s, channels, last),
                timed(path.transcript, history[-1][1][number], scale),
                tuple(earlier),
                aligned=path.fits,
                first_alignment=timed(path.transcript, path.durations, scale) if earlier else None,
            )
        )
    return predictions


def timed(transcript: Transcript, durations: Ints, frame_s: float) -> Transcript:
    return Transcript(transcript.phones, np.r_[0, durations.sum(axis=1).cumsum()] * frame_s)


def _first_paths(
    system: HmmSystem, condition: HmmCondition, inventory: Inventory, engine: Engine, queries: Sequence[Query]
) -> list[FirstPass]:
    acoustics = [query.acoustics for query in queries]
    if system.recogniser:
        paths = from_audio(system.recogniser, inventory, engine, queries, condition.beam)
    elif system.aligner:
        paths = from_text_and_audio(system.aligner, inventory, engine, queries, acoustics)
    else:
        return [from_text(system, condition, inventory, query) for query in queries]
    if system.durations is None:
        return paths
    expected = [system.durations.of(system.model, path.contexts) for path in paths]
    return [
        replace(path, durations=z_scored(gaussians, path.durations.sum(axis=1)))
        for path, gaussians in zip(paths, expected, strict=True)
    ]


def _resampled(positions: Floats, frames: int) -> Floats:
    if len(positions) == frames:
        return positions
    return positions[np.linspace(0, len(positions) - 1, frames).round().astype(int)]
