"""Networks whose mean maps 100 Hz input frames to positions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Singles
from emaflow.features.streams import FEATURE_SETS
from emaflow.neural.network import Layers, forward, reach

FRAMING = FEATURE_SETS["mfcc"]
STACKED = 2  # frames that a network reads and writes at each step

_BLOCK = 4000  # frames that go through a network at a time


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the networks are told of one utterance.

    Attributes:
        frames: (frames, width).
        summary: Values that hold for the whole utterance.
        speech: (frames,), false in silence.
        states: (steps, width), from an encoder: step n lies on frame n * STACKED.
    """

    frames: Array
    summary: Singles
    speech: Bools
    states: Array | None = None


@dataclass(frozen=True, eq=False)
class Scaler:
    """Takes each column to about zero mean and unit size."""

    centre: Singles
    scale: Singles

    def __call__(self, values: Singles) -> Singles:
        return (values - self.centre) / self.scale


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Trained networks.

    Attributes:
        positions: From mm to the networks' outputs.
        half_width: (2, channels), of the usual 90% interval in mm, in silence and in speech.
        usual_spread: (2, channels), of the members on new sentences, if the interval follows their spread.
        error_slopes: (cues, channels), from cues in the prediction to the log of the interval's factor.
    """

    members: tuple[Layers, ...]
    positions: Scaler
    half_width: Singles
    usual_spread: Singles | None = None
    error_slopes: Singles | None = None

    def predict(self, inputs: Inputs) -> Floats:
        return member_positions(self.members, self.positions, inputs).mean(axis=0)


def fit_scaler(values: Singles, whitening: float = 1.0) -> Scaler:
    """Columns end up with equal variance if `whitening` is 1, and keep their proportions if it is 0."""
    known = ~np.isnan(values)
    deviation = values.std(axis=0, dtype=np.float64, where=known).clip(1e-3)
    scale = deviation**whitening * np.exp(np.log(deviation).mean()) ** (1 - whitening)
    centre = values.mean(axis=0, dtype=np.float64, where=known)
    return Scaler(centre.astype(np.float32), scale.astype(np.float32))


def member_positions(members: Sequence[Layers], positions: Scaler, inputs: Inputs) -> Floats:
    """(members, frames, channels) in mm, averaged over the ways of pairing frames."""
    count, margin = len(inputs.frames), STACKED * (reach(members[0]) + 1)
    phases, blocks = np.arange(STACKED), []
    for start in range(0, count, _BLOCK):
        first, stop = max(start - margin, 0), min(start + _BLOCK, count)
        steps = (min(stop + margin, count) - first + 2 * STACKED - 2) // STACKED
        rows = first + np.arange(steps * STACKED).reshape(steps, 1, STACKED) - phases[:, None]
        states = None if inputs.states is None else between(inputs.states, rows.mean(axis=2) / STACKED)
        signal = network_input(inputs.frames[rows.clip(0, count - 1)], states, inputs.summary)
        output = np.array([forward(layers, signal) for layers in members], np.float64)
        tracks = [
            output[:, :, phase].reshape(len(members), steps * STACKED, -1)[:, phase:] for phase in phases
        ]
        blocks.append(np.mean([track[:, start - first : stop - first] for track in tracks], axis=0))
    return np.hstack(blocks) * positions.scale + positions.centre


def network_input(frames: Array, states: Singles | None, summary: Singles) -> Singles:
    """Join (steps, batch, STACKED, width) frames, their states and summaries into (steps, batch, inputs)."""
    shape = frames.shape[:2]
    parts = [frames.reshape(*shape, -1), states, np.broadcast_to(summary, (*shape, summary.shape[-1]))]
    return np.concatenate([part for part in parts if part is not None], axis=2, dtype=np.float32)


def between(rows: Array, places: Floats) -> Singles:
    """Interpolate linearly between rows, and hold the first and the last."""
    places = places.clip(0, len(rows) - 1)
    below = places.astype(np.int64)
    share = (places - below).astype(np.float32).reshape(places.shape + (1,) * (rows.ndim - 1))
    result = rows[below].astype(np.float32, copy=False)
    result += share * (rows[np.ceil(places).astype(np.int64)] - result)
    return result
