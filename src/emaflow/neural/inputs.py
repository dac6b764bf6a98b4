"""Inputs that training and prediction put together in the same way."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.transcript import Transcript
from emaflow.neural.duration_model import PhoneDurationModel, duration_features, smoothed_over_timing
from emaflow.neural.ensemble import FRAMING, Inputs
from emaflow.neural.oracle import phone_boundaries, with_states
from emaflow.neural.phones import phone_inputs
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE


def joined(acoustic: Inputs, phones: Inputs) -> Inputs:
    return replace(acoustic, frames=np.hstack([acoustic.frames, phones.frames]))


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


def from_untimed(
    predict: Callable[[Inputs], Floats],
    vectors: dict[str, Singles],
    duration_model: PhoneDurationModel,
    inventory: Inventory,
    transcript: Transcript,
    duration_s: float | None,
    rate: float = 1.0,
) -> tuple[Floats, Inputs, Transcript]:
    """The positions, and the inputs and the timed phones behind them."""
    features = duration_features(vectors, inventory, transcript)
    boundaries, uncertainty = duration_model.times(features, transcript, duration_s, rate)
    timed = replace(transcript, boundaries=boundaries)
    inputs = phone_inputs(vectors, inventory, timed, FRAMING.frames(boundaries[-1]))
    return smoothed_over_timing(predict(inputs), boundaries, uncertainty), inputs, timed
