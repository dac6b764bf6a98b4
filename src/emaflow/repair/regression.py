"""A sensor's position from the other sensors, the sound and the time in the session, by ridge regression."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.repair.residuals import Residuals, fit_residuals, speed_of
from emaflow.repair.session import FRAME_S, REACH, Session

BLOCK_FRAMES = 200  # about a sentence

_FOLDS = 5
_MOST_BLOCKS = 300
_CHUNK = 4096  # frames whose inputs are held at once
_LAGS = np.array([-REACH, -1, 0, 1, REACH])
_PENALTY = 3.75
_CARRY = 0.75  # the share of an error that is left two frames later
# How much each kind of input is expected to matter, beside the other sensors' positions.
_SOUND, _DRIFT, _WAVES = 4.3, 1.3, 6.5
_WAVE_COUNT, _WAVE_COMPONENTS = 800, 48
_MOVEMENT_FREQUENCY, _SOUND_FREQUENCY = 0.21, 0.5
_DRIFT_S, _MOST_DRIFT_STEPS = 7.0, 128


@dataclass(frozen=True, eq=False)
class Regression:
    """A linear map from `_inputs`.

    Attributes:
        inputs: The numbers of the sensors that it looks at.
        residuals: Its errors on frames that it did not learn from.
    """

    inputs: tuple[int, ...]
    centre: Singles
    weights: Singles
    mean: Floats
    residuals: Residuals

    def predict(self, session: Session, frames: Ints) -> Floats:
        """(frames, 2), in mm."""
        parts = [(rows - self.centre) @ self.weights for rows in _chunks(session, frames, self.inputs)]
        return np.vstack(parts) + self.mean


def fit_regression(session: Session, sensor: int, wanted: tuple[int, ...], *, remote: bool) -> Regression:
    """Learn from the frames that have both the sensor and its inputs.

    Args:
        wanted: The sensors that may be inputs. One that would cost most of the frames is left out.
        remote: Whether it is to serve far from any measurement of the sensor, where drift is unknown.
            Its errors are then found by leaving out a fifth of the session at a time, not single sentences.
    """
    usable, inputs = session.measured[:, sensor], []
    least = usable.sum() / 2
    for other in sorted(wanted, key=lambda other: -session.available[usable, other].sum()):
        if (both := usable & session.available[:, other]).sum() >= least:
            usable = both
            inputs.append(other)
    frames, block = _blocks(session, np.flatnonzero(usable))
    fold = block * _FOLDS // (block[-1] + 1) if remote else block % _FOLDS
    x = np.vstack(list(_chunks(session, frames, tuple(inputs))))
    centre, mean = x.mean(axis=0), session.positions[frames, sensor].mean(axis=0)
    x -= centre
    y = (session.positions[frames, sensor] - mean).astype(np.float32)
    runs = np.cumsum((np.diff(frames, prepend=0) != 1) | (np.diff(block, prepend=0) != 0))
    # Errors last for many frames, so each row counts only for what is new in it: generalised least squares.
    later = 2 * np.flatnonzero(runs[2::2] == runs[:-2:2]) + 2
    grams, products = [], []
    for number in range(_FOLDS):
        rows = later[fold[later] == number]
        new_x, new_y = (side[rows] - np.float32(_CARRY) * side[rows - 2] for side in (x, y))
        grams.append(new_x.T @ new_x)
        products.append(new_x.T @ new_y)
    gram, product = (sum(parts, np.zeros(parts[0].shape)) for parts in (grams, products))
    gram[np.diag_indices_from(gram)] += _PENALTY
    unseen = np.empty(y.shape)
    for number in range(_FOLDS):
        weights = _solve(gram - grams[number], product - products[number])
        unseen[fold == number] = x[fold == number] @ weights
    residuals = fit_residuals(y - unseen, speed_of(unseen, runs), runs)
    return Regression(tuple(inputs), centre, _solve(gram, product), mean, residuals)


def _solve(gram: Floats, product: Floats) -> Singles:
    return np.asarray(cho_solve(cho_factor(gram, check_finite=False), product), np.float32)


def _blocks(session: Session, frames: Ints) -> tuple[Ints, Ints]:
    """Part the frames into short recordings and pieces of long ones. Of very many, keep an even spread."""
    recording = np.searchsorted(session.starts, frames, side="right") - 1
    lengths = np.diff(session.starts)
    counts = np.maximum(lengths // BLOCK_FRAMES, 1)
    within = (frames - session.starts[recording]) * counts[recording] // lengths[recording]
    block = np.unique(np.cumsum(counts)[recording] - counts[recording] + within, return_inverse=True)[1]
    stride = block[-1] // _MOST_BLOCKS + 1
    return frames[block % stride == 0], block[block % stride == 0] // stride


def _chunks(session: Session, frames: Ints, inputs: tuple[int, ...]) -> Iterator[Singles]:
    return (
        _inputs(session, frames[first : first + _CHUNK], inputs) for first in range(0, len(frames), _CHUNK)
    )


def _inputs(session: Session, frames: Ints, sensors: tuple[int, ...]) -> Singles:
    recording = np.searchsorted(session.starts, frames, side="right") - 1
    first, last = session.starts[recording, None], session.starts[recording + 1, None] - 1
    count, width = len(frames), 2 * len(sensors)
    lagged = session.movement[(frames[:, None] + _LAGS).clip(first, last)][:, :, sensors]
    lagged = lagged.reshape(count, len(_LAGS), width)
    usual, sound = session.usual_movement[frames][:, sensors].reshape(count, width), session.sound[frames]

    # Random waves over place, speed and sound stand in for a Gaussian kernel (Rahimi and Recht 2007).
    _, before, now, after, _ = lagged.swapaxes(0, 1)
    state = np.hstack(
        [
            _MOVEMENT_FREQUENCY * (now - usual / 2),
            _MOVEMENT_FREQUENCY * (after - before),
            _SOUND_FREQUENCY * sound[:, :_WAVE_COMPONENTS],
        ]
    )
    rng = np.random.default_rng(0)
    phases = rng.random(_WAVE_COUNT, np.float32) * np.float32(2 * np.pi)
    waves = np.cos(state @ rng.standard_normal((state.shape[1], _WAVE_COUNT), np.float32) + phases)

    # Glue settles and posture changes, so a sensor sits most as it did just before and after.
    step = max(_DRIFT_S / FRAME_S, session.starts[-1] / _MOST_DRIFT_STEPS)
    distances = frames[:, None] / step - np.arange(session.starts[-1] / step + 1)
    drift = np.exp(-0.5 * distances**2) * (np.abs(distances) < 4)
    parts = [lagged.reshape(count, -1), usual, _SOUND * sound, _SOUND * session.usual_sound[frames]]
    return np.hstack([*parts, _WAVES * (2 / _WAVE_COUNT) ** 0.5 * waves, _DRIFT * drift], dtype=np.float32)
