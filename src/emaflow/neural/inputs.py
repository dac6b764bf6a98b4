"""Inputs that training and prediction put together in the same way."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.transcript import Transcript
from emaflow.features.extract import acoustic_features
from emaflow.neural.duration_model import PhoneDurationModel, duration_features, hedged
from emaflow.neural.ensemble import FRAMING, Inputs
from emaflow.neural.oracle import phone_boundaries, with_states
from emaflow.neural.phones import phone_inputs
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE

if TYPE_CHECKING:
    from emaflow.alignment.aligner import ForcedAligner


def heard_times(aligner: "ForcedAligner", transcript: Transcript, samples: Floats) -> Transcript | None:
    """The phones timed by the recording; None if it is too short for them."""
    from emaflow.alignment.aligner import AlignerInput  # numba is slow to import

    mfcc = acoustic_features(samples, "mfcc")["mfcc"]
    timing = aligner.align(AlignerInput(mfcc, transcript))
    return None if timing is None else replace(transcript, boundaries=timing.boundaries)


def joined(sound: Inputs, phones: Inputs) -> Inputs:
    return replace(sound, frames=np.hstack([sound.frames, phones.frames]))


def natural_inputs(
    vectors: dict[str, Singles],
    targets: Floats,
    inventory: Inventory,
    transcript: Transcript,
    durations: Ints,
    frames: int,
) -> Inputs:
    phones = phone_inputs(
        vectors, inventory, replace(transcript, boundaries=phone_boundaries(durations)), frames
    )
    return with_states(phones, targets, inventory.encode(transcript)[:, CENTRE], durations)


def speak(
    predict: Callable[[Inputs], Floats],
    vectors: dict[str, Singles],
    duration_model: PhoneDurationModel,
    inventory: Inventory,
    transcript: Transcript,
    duration_s: float | None,
    rate: float = 1.0,
) -> tuple[Floats, Inputs, Transcript]:
    """From untimed phones: the positions, and the inputs and the timed phones behind them."""
    features = duration_features(vectors, inventory, transcript)
    boundaries, uncertainty = duration_model.times(features, transcript, duration_s, rate)
    timed = replace(transcript, boundaries=boundaries)
    inputs = phone_inputs(vectors, inventory, timed, FRAMING.frames(boundaries[-1]))
    return hedged(predict(inputs), boundaries, uncertainty), inputs, timed
