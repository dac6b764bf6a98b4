"""From a sensor track to the articulatory stream of a feature set."""

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.core.track import Track
from emaflow.features.streams import FEATURE_SETS

_LOW_PASS_HZ = {"mfcc": 20.0}  # against aliasing at 100 Hz, and noise in the deltas


def articulatory_features(track: Track, frames: int, feature_set: str) -> Singles:
    """Positions in mm at each frame, (frames, channels), from a track without NaN. Its ends are held."""
    frame_s = FEATURE_SETS[feature_set].frame_s
    if len(track.times) > 1:
        # The mean step, as times that were saved rounded make single steps uneven.
        step_s = (track.times[-1] - track.times[0]) / (len(track.times) - 1)
        cutoff_hz = _LOW_PASS_HZ.get(feature_set, 0.4 / frame_s if step_s < 0.99 * frame_s else np.inf)
        if cutoff_hz * step_s < 0.5:
            even = np.linspace(track.times[0], track.times[-1], len(track.times))
            track = Track(even, track.channels, _low_pass(track.at(even), cutoff_hz * step_s))
    return track.at(np.arange(frames, dtype=np.float64) * frame_s).astype(np.float32)


def _low_pass(positions: Floats, cutoff: float) -> Floats:
    """A windowed sinc, with no delay. The cutoff is in cycles per sample."""
    reach = int(np.ceil(4 / cutoff))
    taps = np.sinc(2 * cutoff * np.arange(-reach, reach + 1)) * np.hamming(2 * reach + 1)
    padded = np.pad(positions, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, taps / taps.sum(), "valid") for column in padded.T])
