"""Random excerpts of the training utterances, at a random tempo and with noise added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.neural.ensemble import STACKED, Scaler, between, network_input
from emaflow.neural.examples import STATE_STEP, Example

_STEPS, _EXCERPTS = 24, 22
_SILENCE_WEIGHT = 0.7
_SUMMARY_NOISE = 0.2
_COPY_SHARE = 0.7  # of the excerpts
_POOL = 1 << 20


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
        self._examples, self._positions = examples, positions
        self._lengths = np.array([len(example.positions) for example in examples])
        self._copies = np.array([len(example.versions) - 1 for example in examples])
        self._regularisation, self._rng = regularisation, rng
        self._noise = rng.standard_normal(_POOL, np.float32)
        kept = rng.random(_POOL, np.float32) >= regularisation.dropout
        self._masks = (kept / (1 - regularisation.dropout)).astype(np.float32)

    def draw(self) -> tuple[Singles, Singles, Singles]:
        """A network's input, its (steps, excerpts, STACKED, channels) targets, and their weights."""
        rng, settings = self._rng, self._regularisation
        chosen = rng.choice(len(self._lengths), _EXCERPTS, p=self._lengths / self._lengths.sum())
        copies, last = self._copies[chosen], self._lengths[chosen] - 1
        versions = np.ceil(copies * rng.random(_EXCERPTS)) * (rng.random(_EXCERPTS) < _COPY_SHARE)
        speed = np.exp(settings.tempo * rng.uniform(-1, 1, _EXCERPTS))
        span = (_STEPS * STACKED - 1) * speed
        start = np.minimum(rng.uniform(0, last) - span / 2, last - span).clip(0)
        offsets = np.arange(_STEPS * STACKED).reshape(_STEPS, STACKED)
        frames, states, summaries, targets, speech = [], [], [], [], []
        for number, version, first, pace in zip(chosen, versions.astype(int), start, speed, strict=True):
            example, places = self._examples[number], first + offsets * pace
            inputs = example.versions[version]
            frames.append(between(inputs.frames, places))
            summaries.append(inputs.summary)
            targets.append(between(example.positions, places))
            speech.append(example.versions[0].speech.take(places.astype(int), mode="clip"))
            if inputs.states is not None:
                states.append(between(inputs.states, places.mean(axis=1) / STACKED))
        signal = network_input(
            self._noisy(np.stack(frames, axis=1), settings.noise),
            self._noisy(STATE_STEP * np.stack(states, axis=1), settings.noise) if states else None,
            self._noisy(np.stack(summaries), _SUMMARY_NOISE),
        )
        scaled = self._positions(np.stack(targets, axis=1))
        weights = np.where(np.stack(speech, axis=1), 1, _SILENCE_WEIGHT)[..., None] * ~np.isnan(scaled)
        return signal, np.nan_to_num(scaled), weights.astype(np.float32)

    def mask(self, shape: tuple[int, ...]) -> Singles:
        return self._slice(self._masks, shape)

    def _noisy(self, values: Singles, size: float) -> Singles:
        return values + np.float32(size) * self._slice(self._noise, values.shape)

    def _slice(self, pool: Singles, shape: tuple[int, ...]) -> Singles:
        size = int(np.prod(shape))
        start = self._rng.integers(len(pool) - size)
        return pool[start : start + size].reshape(shape)
