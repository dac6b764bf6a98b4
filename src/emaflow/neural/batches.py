"""Random excerpts of the training utterances, at a random tempo and with noise added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.neural.ensemble import STACKED, Inputs, Scaler, network_input

_STEPS, _EXCERPTS = 24, 22
_SILENCE_WEIGHT = 0.7
_SUMMARY_NOISE = 1.2  # so much that the summary tells the speaking style, but not the sentence
_POOL = 1 << 20


@dataclass(frozen=True, eq=False)
class Example:
    """One training utterance, with its (frames, channels) positions in mm."""

    inputs: Inputs
    positions: Singles
    sentence: str


@dataclass(frozen=True)
class Regularisation:
    """How hard a network is kept from learning its training set by heart.

    Attributes:
        tempo: The largest change in an excerpt's log speed.
    """

    dropout: float
    decay: float
    noise: float
    tempo: float


class Batches:
    """Noise and dropout masks are slices of pools drawn once, as drawing them afresh is slow."""

    def __init__(
        self,
        examples: Sequence[Example],
        positions: Scaler,
        regularisation: Regularisation,
        rng: np.random.Generator,
    ) -> None:
        inputs = [example.inputs for example in examples]
        self._frames = np.vstack([each.frames for each in inputs])
        self._targets = positions(np.vstack([example.positions for example in examples]))
        speech = np.concatenate([each.speech for each in inputs])
        self._weights = np.where(speech, 1, _SILENCE_WEIGHT).astype(np.float32)
        self._summaries = np.stack([each.summary for each in inputs])
        self._utterance = np.repeat(np.arange(len(inputs)), [len(each.frames) for each in inputs])
        self._regularisation, self._rng = regularisation, rng
        self._noise = rng.standard_normal(_POOL, np.float32)
        self._masks = (
            (rng.random(_POOL, np.float32) >= regularisation.dropout) / (1 - regularisation.dropout)
        ).astype(np.float32)

    def draw(self) -> tuple[Singles, Singles, Singles]:
        """A network's input, its (steps, excerpts, STACKED, channels) targets, and their weights."""
        speed = np.exp(self._regularisation.tempo * self._rng.uniform(-1, 1, (_EXCERPTS, 1)))
        start = self._rng.uniform(0, len(self._frames), (_EXCERPTS, 1))
        places = (start + np.arange(_STEPS * STACKED).reshape(_STEPS, 1, STACKED) * speed) % len(self._frames)
        rows = places.astype(np.int64)
        frames = _between(self._frames, places)
        frames += self._regularisation.noise * self._slice(self._noise, frames.shape)
        summaries = self._summaries[self._utterance[rows[:, :, 0]]]
        summaries += _SUMMARY_NOISE * self._slice(self._noise, summaries.shape[1:])
        weights = self._weights[rows][..., None]
        return network_input(frames, summaries), _between(self._targets, places), weights

    def mask(self, shape: tuple[int, ...]) -> Singles:
        return self._slice(self._masks, shape)

    def _slice(self, pool: Singles, shape: tuple[int, ...]) -> Singles:
        size = int(np.prod(shape))
        start = self._rng.integers(len(pool) - size)
        return pool[start : start + size].reshape(shape)


def _between(rows: Singles, places: Floats) -> Singles:
    below = places.astype(np.int64)
    result = rows[below]
    result += (places - below).astype(np.float32)[..., None] * (rows[(below + 1) % len(rows)] - result)
    return result
