"""The recordings of one placement of the sensors, as one run of frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

from emaflow.core.arrays import Array, Bools, Floats, Ints, Singles
from emaflow.core.channels import sensor_columns
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.gaps import MAX_GAP_S
from emaflow.features.encoder import encode
from emaflow.features.level import normalise
from emaflow.features.mel import log_mel
from emaflow.repair.losses import Take

FRAME_S = 0.02  # the encoders' step
REACH = 3  # frames either side, over which other sensors are looked at

_COMPONENTS = 256
_MOST_FRAMES = 50_000  # for finding the components
_SMOOTHING_FRAMES = 2.0
_USUAL_FRAMES = 200  # a sensor's or a voice's usual state is its mean over these
_BANDS, _BAND_LAGS = 40, (-12, -8, -4, 0, 4, 8, 12)


@dataclass(frozen=True, eq=False)
class Session:
    """Every array has a row for each frame, recording after recording.

    Attributes:
        starts: (recordings + 1,), each recording's first frame, and the total.
        positions: (frames, sensors, 2), in mm, with short gaps bridged and NaN in long ones.
        measured: (frames, sensors), where a sensor may be learnt from.
        available: (frames, sensors), where a sensor is known over all of its `REACH`.
        movement: `positions` about each sensor's mean, in units of the sensors' typical range; never NaN.
        sound: (frames, components), of unit variance in all.
        usual_movement, usual_sound: Their means over some seconds.
    """

    sensors: tuple[str, ...]
    starts: Ints
    positions: Floats
    measured: Bools
    available: Bools
    movement: Singles
    usual_movement: Singles
    sound: Singles
    usual_sound: Singles


def analyse(samples: Floats, encoder: str | None, threads: int = 1) -> Array:
    """(frames, width) features of 16 kHz audio: the encoder's states, or else mel spectra in context."""
    if encoder:
        return encode(encoder, normalise(samples), threads).astype(np.float16)
    bands = log_mel(normalise(samples), _BANDS)
    rows = (np.arange(0, len(bands), 2)[:, None] + _BAND_LAGS).clip(0, len(bands) - 1)
    return bands[rows].reshape(len(rows), -1).astype(np.float16)


def make_session(takes: Sequence[Take], analyses: Sequence[Array], teaching: Sequence[bool]) -> Session:
    """Only the takes that are `teaching` are learnt from."""
    columns = sensor_columns(takes[0].track.channels)
    pairs = np.array(list(columns.values()))
    framed = [_framed(take, len(analysis)) for take, analysis in zip(takes, analyses, strict=True)]
    starts = np.cumsum([0, *map(len, analyses)])
    positions = np.vstack(framed)[:, pairs]
    known = np.isfinite(positions).all(axis=2)
    measured = known & np.repeat(teaching, np.diff(starts))[:, None]
    taught = np.ma.masked_array(positions, np.repeat(~measured[:, :, None], 2, axis=2))
    size = max(float(np.sqrt(taught.var(axis=0).filled(0).mean())), 1e-3)
    movement = np.nan_to_num((positions - taught.mean(axis=0).filled(0)) / size).astype(np.float32)
    project = _Components([analysis for analysis, teaches in zip(analyses, teaching, strict=True) if teaches])
    sound = [gaussian_filter1d(project(each), _SMOOTHING_FRAMES, axis=0, mode="nearest") for each in analyses]
    each_known, each_movement = np.split(known, starts[1:-1]), np.split(movement, starts[1:-1])
    return Session(
        tuple(columns),
        starts,
        positions,
        measured,
        np.vstack([~maximum_filter1d(~own, 4 * REACH + 1, axis=0) for own in each_known]),
        movement,
        np.vstack(
            [_usual(*own) for own in zip(each_movement, (own[:, :, None] for own in each_known), strict=True)]
        ),
        np.vstack(sound),
        np.vstack([_usual(own[:, : _COMPONENTS // 4], np.ones((len(own), 1), bool)) for own in sound]),
    )


def _framed(take: Take, frames: int) -> Floats:
    """The EMA may stop a little before the audio does. Its last position is then held."""
    track, times = take.track, np.arange(frames, dtype=np.float64) * FRAME_S
    positions = np.where(take.usable[:, None], track.positions, np.nan)
    bridged = for_training(replace(take.recording, track=replace(track, positions=positions)), ()).track
    assert bridged is not None
    result = bridged.at(times)
    result[(times < track.times[0] - MAX_GAP_S) | (times > track.times[-1] + MAX_GAP_S)] = np.nan
    return result


def _usual(values: Singles, known: Bools) -> Singles:
    sums, counts = (
        uniform_filter1d(part, _USUAL_FRAMES, axis=0, mode="constant") for part in (values, np.float32(known))
    )
    return sums / np.maximum(counts, 1 / _USUAL_FRAMES)


class _Components:
    """Principal components, halfway to whitened."""

    def __init__(self, analyses: Sequence[Array]) -> None:
        stride = sum(map(len, analyses)) // _MOST_FRAMES + 1
        sample = np.vstack([analysis[::stride] for analysis in analyses]).astype(np.float32)
        self._centre, spread = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-6)
        sample = (sample - self._centre) / spread
        variances, directions = np.linalg.eigh(sample.T @ sample / len(sample))
        sizes = np.sqrt(variances[::-1][:_COMPONENTS].clip(1e-6))
        self._weights = directions[:, ::-1][:, :_COMPONENTS] / np.sqrt(sizes * sizes.sum()) / spread[:, None]

    def __call__(self, analysis: Array) -> Singles:
        return (analysis - self._centre) @ self._weights
