"""Trajectories from a `NeuralModel`."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints
from emaflow.core.prediction import Prediction
from emaflow.core.query import Query
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.features.articulation import articulatory_features
from emaflow.features.extract import acoustic_features
from emaflow.features.level import RATE_HZ
from emaflow.neural.analysis import Analysis, analyse_with, in_pieces
from emaflow.neural.doubts import find_doubts
from emaflow.neural.ensemble import FRAMING, Ensemble, Inputs
from emaflow.neural.inputs import from_untimed, joined, natural_inputs
from emaflow.neural.intervals import answer, half_widths
from emaflow.neural.model import NeuralModel
from emaflow.neural.normaliser import AcousticNormaliser
from emaflow.neural.oracle import STATE_FRAMING, closest_path, phone_boundaries
from emaflow.neural.phones import phone_inputs
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE

if TYPE_CHECKING:
    from emaflow.alignment.aligner import ForcedAligner


def predict_neural(
    model: NeuralModel, query: Query, inventory: Inventory | None, aligner: "ForcedAligner | None"
) -> Prediction:
    """A track at 100 Hz with its 90% intervals. Only a model that reads needs the inventory."""
    if model.normaliser:
        return _from_audio(model, model.normaliser, query, inventory, aligner)
    transcript = query.transcript
    assert model.phones and model.duration_model and inventory and transcript
    if query.state_durations is not None:
        assert model.oracle
        timed = replace(transcript, boundaries=phone_boundaries(query.state_durations))
        frames = FRAMING.frames(query.duration_s or query.state_durations.sum() * STATE_FRAMING.frame_s)
        ensemble, targets = model.oracle.ensemble, model.oracle.targets
        inputs = natural_inputs(model.phones, targets, inventory, transcript, query.state_durations, frames)
        return _prediction(model, ensemble, inputs, timed)
    if transcript.boundaries is not None:
        frames = FRAMING.frames(query.duration_s or transcript.boundaries[-1])
        inputs = phone_inputs(model.phones, inventory, transcript, frames)
        return _prediction(model, model.ensemble, inputs, transcript)
    positions, inputs, timed = from_untimed(
        model.ensemble.predict,
        model.phones,
        model.duration_model,
        inventory,
        transcript,
        query.duration_s,
        query.rate,
    )
    return Prediction(_track(model, positions), timed, half_width=half_widths(model.ensemble, inputs.speech))


def acoustics_of(model: NeuralModel, samples: Floats, threads: int = 1) -> dict[str, Array]:
    """The analysis that the model would make itself, for `Query.acoustics`."""
    projection = model.normaliser.projection if model.normaliser else None
    if projection is None:
        return analyse_with(samples, None)
    states_of = partial(projection.encode, threads=threads)
    return analyse_with(samples, states_of if projection.exact else in_pieces(states_of))


def natural_durations(
    model: NeuralModel, transcript: Transcript, track: Track, duration_s: float, inventory: Inventory
) -> Ints | None:
    """(phones, 5) state durations in 5 ms frames, from a track without NaN; None if there is no path."""
    if model.oracle is None:
        return None
    columns = [track.channels.index(channel) for channel in model.channels]
    positions = articulatory_features(track, STATE_FRAMING.frames(duration_s), "lsf")[:, columns]
    return closest_path(model.oracle.targets[inventory.encode(transcript)[:, CENTRE]], positions)


def _from_audio(
    model: NeuralModel,
    normaliser: AcousticNormaliser,
    query: Query,
    inventory: Inventory | None,
    aligner: "ForcedAligner | None",
) -> Prediction:
    assert query.samples is not None
    duration_s = query.duration_s or len(query.samples) / RATE_HZ
    frames = FRAMING.frames(duration_s)
    analysis = query.acoustics or acoustics_of(model, query.samples, query.threads)
    inputs = normaliser.inputs(analysis, frames)
    if not model.phones:
        return _prediction(model, model.ensemble, inputs, None, analysis)
    assert inventory and aligner and query.transcript
    found = (
        model.aligner.timed(analysis, query.transcript)
        if model.aligner
        else _timed_as_in_format_1(aligner, query.transcript, query.samples)
    )
    timed = found or replace(
        query.transcript, boundaries=np.linspace(0, duration_s, len(query.transcript.phones) + 1)
    )
    inputs = joined(inputs, phone_inputs(model.phones, inventory, timed, frames))
    return replace(_prediction(model, model.ensemble, inputs, timed, analysis), aligned=found is not None)


def _timed_as_in_format_1(
    aligner: "ForcedAligner", transcript: Transcript, samples: Floats
) -> Transcript | None:
    from emaflow.alignment.aligner import AlignerInput  # numba is slow to import

    timing = aligner.align(AlignerInput(acoustic_features(samples, "mfcc")["mfcc"], transcript))
    return None if timing is None else replace(transcript, boundaries=timing.boundaries)


def _prediction(
    model: NeuralModel,
    ensemble: Ensemble,
    inputs: Inputs,
    timed: Transcript | None,
    analysis: Analysis | None = None,
) -> Prediction:
    """`analysis` is given if the model hears audio."""
    likeness = model.studio.likeness(inputs.summary) if model.studio else 0.0
    shares = [(1 - likeness, ensemble)] + ([(likeness, model.studio.ensemble)] if model.studio else [])
    answers = [share * np.array(answer(each, inputs)) for share, each in shares if share]
    positions, half_width = np.sum(answers, axis=0)
    doubts = find_doubts(model.familiar, analysis, inputs) if model.familiar and analysis else ()
    return Prediction(_track(model, positions), timed, half_width=half_width, doubts=doubts)


def _track(model: NeuralModel, positions: Floats) -> Track:
    return Track(np.arange(len(positions), dtype=np.float64) * FRAMING.frame_s, model.channels, positions)
