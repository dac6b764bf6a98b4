"""Velocity and acceleration (Ling 2010, eqs. 2 and 3)."""

from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.core.jit import kernel
from emaflow.features.streams import WINDOWS, Stream, column_ranges


def observations(statics: Mapping[str, Singles], streams: Sequence[Stream]) -> Singles:
    """Put the streams side by side, each with its deltas: (frames, total width).

    Edge frames repeat. A delta is NaN (unvoiced) if any of its three frames is.
    """
    frames = len(statics[streams[0].name])
    result = np.empty((frames, sum(stream.width for stream in streams)), np.float32)
    for stream, (column, _) in zip(streams, column_ranges(streams).values(), strict=True):
        values = np.ascontiguousarray(statics[stream.name], np.float32)
        if values.shape != (frames, stream.order):
            raise ValueError(f"{stream.name} has shape {values.shape}, expected {(frames, stream.order)}")
        _apply_windows(values, WINDOWS[: stream.windows].astype(np.float32), result, column)
    return result


@kernel
def _apply_windows(values: Singles, windows: Singles, result: Singles, column: int) -> None:
    frames, order = values.shape
    for frame in range(frames):
        before, now, after = values[max(frame - 1, 0)], values[frame], values[min(frame + 1, frames - 1)]
        row = result[frame, column:]
        for d in range(order):
            row[d] = now[d]
        for window in range(1, len(windows)):
            left, right = windows[window, 0], windows[window, 2]
            row = result[frame, column + window * order :]
            # Delta windows sum to zero, and differences lose no precision to a large offset.
            for d in range(order):
                row[d] = left * (before[d] - now[d]) + right * (after[d] - now[d])
