"""Writing the struct array that MVIEW, the Haskins viewer, opens."""

import io
import re

import numpy as np

from emaflow.core.arrays import Array
from emaflow.core.channels import Channel
from emaflow.core.track import Track
from emaflow.formats.matlab import AUDIO, OUR_HEADER

_TEXT_BYTES = 116
_LONGEST_NAME = 63


def encode(name: str, track: Track, rate_hz: float, samples: Array | None, audio_rate_hz: float) -> bytes:
    """The sound, each sensor as frames by axes, then any other channel. The track is even, and starts at 0.

    MVIEW seeks a variable named as the file, and takes its first element for the sound: here silence, if
    there is none.
    """
    from scipy.io import savemat  # slow to import

    if samples is None:
        samples = np.zeros(round(len(track.times) / rate_hz * audio_rate_hz))
    columns: dict[tuple[str, bool], list[int]] = {}
    for column, channel in enumerate(map(Channel.named, track.channels)):
        is_axis = channel.axis in ("x", "y", "z")
        columns.setdefault((channel.sensor if is_axis else track.channels[column], is_axis), []).append(
            column
        )
    elements = [(AUDIO, float(audio_rate_hz), samples[:, None].astype(np.float64))]
    elements += [(key, rate_hz, track.positions[:, own]) for (key, _), own in columns.items()]
    array = np.empty((1, len(elements)), [(field, object) for field in ("NAME", "SRATE", "SIGNAL")])
    array[0] = elements
    variable = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"\W", "_", name, flags=re.ASCII))[:_LONGEST_NAME]
    savemat(file := io.BytesIO(), {variable: array}, do_compression=True)
    return OUR_HEADER.ljust(_TEXT_BYTES) + file.getvalue()[_TEXT_BYTES:]  # SciPy's text holds the time of day
