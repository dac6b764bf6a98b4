"""A quick linear model from sound to movement, and how well a recording follows it at each lag.

Both signals lose what changes more slowly than a syllable, and the EMA is whitened. A recording then
correlates with its own prediction at about 0.5, within 10 ms of one lag, and with any other at about 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints, Singles
from emaflow.core.track import Track
from emaflow.corpus.consistency.frames import FRAME_S, on_frames, smoothed, speech_frames, standardised

REACH = 100  # frames; the largest lag that is sought
LAGS = np.arange(-REACH, REACH + 1)

_STEP = 2  # only every other frame is used
_TREND = 41  # frames
_CONTEXT = np.array([-8, -4, 0, 4, 8])
_RIDGE = 20.0
_FOLDS = 5
_WILD_SDS = 3.5
_STRETCHES = 1.015 ** np.arange(-20, 21)
_CLOCK_FRAMES = 3000
_EARLY_S = 8.0  # later in a recording, the steps of _STRETCHES would be too coarse


@dataclass(frozen=True, eq=False)
class Signals:
    """One recording's quick changes, each column with unit variance.

    Attributes:
        sound: (frames, 13).
        movement: (EMA frames, channels), on the same grid; 0 where nothing was measured.
        speech: The frames of `sound` to compare.
        measured: (channels,), whether a channel was measured through most of the speech's length.
        start_s: Where it starts, if it is a piece of a longer recording.
    """

    sound: Singles
    movement: Singles
    speech: Ints
    measured: Bools
    start_s: float

    @property
    def speech_s(self) -> float:
        return len(self.speech) * _STEP * FRAME_S

    @property
    def chance(self) -> float:
        """The standard deviation of its correlation with the prediction for another recording."""
        return float(0.5 / np.sqrt(self.measured.sum() * self.speech_s))

    def contexts(self) -> Singles:
        rows = np.clip(self.speech[:, None] + _CONTEXT, 0, len(self.sound) - 1)
        return self.sound[rows].reshape(len(rows), -1)

    def moved(self, lag: int, stretch: float = 1.0) -> Singles:
        """The movement at each frame of speech, if the EMA is late by `lag` and stretched in time."""
        return self.movement[np.clip(self.ema_frames(stretch) + lag, 0, len(self.movement) - 1)]

    def ema_frames(self, stretch: float) -> Ints:
        start = self.start_s / FRAME_S
        return np.rint((self.speech + start) * stretch - start).astype(np.int64)


def signals_of(mfcc: Singles, track: Track, start_s: float = 0.0) -> Signals:
    speech = speech_frames(mfcc)[::_STEP]
    sound = smoothed(mfcc.astype(np.float64), 3)
    sound -= smoothed(sound, _TREND)
    # The first and last frames stay empty, and stand for all time outside the track.
    positions = on_frames(track, int(np.clip(track.times[-1] / FRAME_S, 0, 8 * len(mfcc) + REACH)) + 3)
    positions[[0, -1]] = np.nan
    known = np.isfinite(positions)
    measured = known.sum(axis=0) > max(0.7 * known.any(axis=1).sum(), _TREND)
    movement = standardised(positions - smoothed(positions, _TREND)).clip(-_WILD_SDS, _WILD_SDS)
    sound /= sound[speech].std(axis=0) + 1e-6
    return Signals(
        sound.astype(np.float32), (movement * measured).astype(np.float32), speech, measured, start_s
    )


class Clock:
    """How much of the movement a frame's own sound explains, for any lag and stretch of the EMA.

    With no context, the regression cannot make up for a lag, so it fits best at the true one.
    """

    def __init__(self, recordings: Sequence[Signals], lags: Sequence[int]) -> None:
        ends = np.cumsum([len(each.movement) for each in recordings])
        columns = [
            np.broadcast_arrays(each.speech, each.start_s / FRAME_S, lag, end - len(each.movement), end - 1)
            for each, lag, end in zip(recordings, lags, ends, strict=True)
        ]
        table = np.hstack(columns)
        kept = slice(None, None, 1 + table.shape[1] // _CLOCK_FRAMES)
        self._frames, self._starts, self._lags, self._first, self._last = table[:, kept]
        self._movement = np.vstack([each.movement for each in recordings])
        sound = np.vstack([each.sound[each.speech] for each in recordings])[kept]
        self._basis = np.linalg.qr(sound)[0].T.copy()

    def fit(self, lag: int, stretch: float = 1.0) -> float:
        rows = (self._frames + self._starts) * stretch - self._starts + self._lags + self._first + lag + 0.5
        movement = self._movement.take(rows.clip(self._first, self._last).astype(np.int64), axis=0)
        return float(
            np.square(self._basis @ movement).sum() / max(np.vdot(movement, movement), movement.size / 2)
        )

    def best_lag(self, reach: int = REACH, stretch: float = 1.0) -> tuple[int, float]:
        rough = max(range(-reach, reach + 1, 3), key=lambda lag: self.fit(lag, stretch))
        fit, lag = max((self.fit(lag, stretch), lag) for lag in range(rough - 2, rough + 3))
        return lag, fit


def best_stretch(recordings: Sequence[Signals], hint: float) -> tuple[float, int, float]:
    """By how much the EMA's clock runs slow, its lag, and the fit then. `hint` is tried beside a grid."""
    early = [each for each in recordings if each.start_s < _EARLY_S] or recordings
    clock = Clock(early, [0] * len(early))
    tried = [(lag, stretch) for stretch in (*_STRETCHES, hint) for lag in range(-12, 13, 4)]
    _, rough = max(tried, key=lambda pair: clock.fit(*pair))
    finer = [(stretch, *clock.best_lag(18, stretch)) for stretch in rough * 1.004 ** np.arange(-3, 4)]
    return max(finer, key=lambda found: found[2])


class QuickModel:
    """Ridge regressions, so arranged that no recording is judged by one that learnt from it."""

    def __init__(self, recordings: Sequence[Signals], lags: Sequence[int], stretch: float = 1.0) -> None:
        self._stretch = stretch
        self._fold = {each: number % _FOLDS for number, each in enumerate(recordings)}
        inputs, channels = recordings[0].contexts().shape[1], len(recordings[0].measured)
        # Each channel learns only from the recordings that have it.
        grams, crosses = (
            np.zeros((_FOLDS + 1, channels, inputs, inputs)),
            np.zeros((_FOLDS + 1, channels, inputs, 1)),
        )
        scatter, frames = np.zeros((channels, channels)), np.full(channels, 1e-9)
        for each, lag in zip(recordings, lags, strict=True):
            contexts, movement = each.contexts(), each.moved(lag, stretch)
            grams[self._fold[each], each.measured] += contexts.T @ contexts
            crosses[self._fold[each], :, :, 0] += movement.T @ contexts
            scatter += movement.T @ movement
            frames += len(movement) * each.measured
        weights = np.linalg.solve(
            grams.sum(axis=0) - grams + _RIDGE * np.eye(inputs), crosses.sum(axis=0) - crosses
        )
        self._weights = weights[..., 0].transpose(0, 2, 1)
        covariance = scatter / np.sqrt(np.outer(frames, frames))
        self._covariance = covariance / (np.trace(covariance) / channels + 1e-9) + 0.2 * np.eye(channels)

    def correlations(self, recording: Signals) -> Floats:
        """Between the predicted and the measured movement, at each of `LAGS`."""
        kept = recording.measured
        whiten = np.linalg.inv(np.linalg.cholesky(self._covariance[kept][:, kept])).T
        predicted = recording.contexts() @ (self._weights[self._fold.get(recording, -1)][:, kept] @ whiten)
        measured = recording.movement[:, kept] @ whiten
        frames = np.maximum(recording.ema_frames(self._stretch), 0)
        size = 1 << int(max(frames[-1], len(measured)) + REACH).bit_length()
        # The last column picks out the measured energy under the speech.
        placed = np.zeros((size, kept.sum() + 1))
        placed[frames] = np.column_stack([predicted, np.ones(len(frames))])
        both = np.column_stack([measured, np.square(measured).sum(axis=1)])
        spectra = np.fft.rfft(placed, axis=0).conj() * np.fft.rfft(both, size, axis=0)
        products, energies = np.fft.irfft([spectra[:, :-1].sum(axis=1), spectra[:, -1]])[:, LAGS]
        # A lag that leaves little overlap must not win by chance.
        return products / np.sqrt(
            np.square(predicted).sum() * np.maximum(energies, energies.max() / 2) + 1e-9
        )
