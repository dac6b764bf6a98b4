"""Velocity and acceleration (Ling 2010, eqs. 2 and 3)."""

from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.core.jit import kernel
from emaflow.features.streams import WINDOWS, Stream, first_columns

_WINDOWS = WINDOWS.astype(np.float32)


def observations(statics: Mapping[str, Singles], streams: Sequence[Stream]) -> Singles:
    """Put the streams side by side, each with its deltas: (frames, total width).

    Edge frames repeat. A delta is NaN (unvoiced) if any of its three frames is.
    """
    frames = len(statics[streams[0].name])
    result = np.empty((frames, sum(stream.width for stream in streams)), np.float32)
    for stream, column in zip(streams, first_columns(streams).values(), strict=True):
        fill_observations(statics[stream.name], stream, result, column)
    return result


def fill_observations(statics: Singles, stream: Stream, result: Singles, column: int) -> None:
    """Write one stream's observations into `result`, from a column on."""
    if statics.shape != (len(result), stream.order):
        raise ValueError(f"{stream.name} has shape {statics.shape}, expected {(len(result), stream.order)}")
    _apply_windows(np.ascontiguousarray(statics, np.float32), _WINDOWS[: stream.windows], result, column)


@kernel
def _apply_windows(values: Singles, windows: Singles, result: Singles, column: int) -> None:
    frames, order = values.shape
    for frame in range(frames):
        before, after = max(frame - 1, 0), min(frame + 1, frames - 1)
        for d in range(order):
            result[frame, np.uint64(column + d)] = values[frame, d]
        for window in range(1, len(windows)):
            left, right, start = windows[window, 0], windows[window, 2], column + window * order
            # Delta windows sum to zero, and differences lose no precision to a large offset.
            for d in range(order):
                now = values[frame, d]
                delta = left * (values[before, d] - now) + right * (values[after, d] - now)
                result[frame, np.uint64(start + d)] = delta
