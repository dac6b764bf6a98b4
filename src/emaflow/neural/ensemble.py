"""Networks whose mean maps 100 Hz input frames to positions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Floats, Singles
from emaflow.features.streams import FEATURE_SETS
from emaflow.neural.network import Layers, forward

FRAMING = FEATURE_SETS["mfcc"]
STACKED = 2  # frames that a network reads and writes at each step


@dataclass(frozen=True, eq=False)
class Inputs:
    """What the networks are told of one utterance.

    Attributes:
        frames: (frames, width).
        summary: Values that hold for the whole utterance.
        speech: (frames,), false in silence.
    """

    frames: Singles
    summary: Singles
    speech: Bools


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
        half_width: (2, channels), of the 90% interval in mm, in silence and in speech.
    """

    members: tuple[Layers, ...]
    positions: Scaler
    half_width: Singles

    def predict(self, inputs: Inputs) -> Floats:
        return mean_positions(self.members, self.positions, inputs)


def fit_scaler(values: Singles, whitening: float = 1.0) -> Scaler:
    """Columns end up with equal variance if `whitening` is 1, and keep their proportions if it is 0."""
    deviation = values.std(axis=0, dtype=np.float64).clip(1e-3)
    scale = deviation**whitening * np.exp(np.log(deviation).mean()) ** (1 - whitening)
    return Scaler(values.mean(axis=0, dtype=np.float64).astype(np.float32), scale.astype(np.float32))


def mean_positions(members: Sequence[Layers], positions: Scaler, inputs: Inputs) -> Floats:
    """(frames, channels) in mm, averaged over the members and over the ways of pairing frames."""
    count = len(inputs.frames)
    steps = (count + 2 * STACKED - 2) // STACKED
    phases = np.arange(STACKED)
    rows = np.arange(steps * STACKED).reshape(steps, 1, STACKED) - phases[:, None]
    signal = network_input(inputs.frames[rows.clip(0, count - 1)], inputs.summary)
    output = np.array([forward(layers, signal) for layers in members], np.float64).mean(axis=0)
    tracks = [output[:, phase].reshape(steps * STACKED, -1)[phase : phase + count] for phase in phases]
    return np.mean(tracks, axis=0) * positions.scale + positions.centre


def network_input(frames: Singles, summary: Singles) -> Singles:
    """Join (steps, batch, STACKED, width) frames and their summaries into (steps, batch, inputs)."""
    shape = frames.shape[:2]
    summaries = np.broadcast_to(summary, (*shape, summary.shape[-1]))
    return np.concatenate([frames.reshape(*shape, -1), summaries], axis=2)
