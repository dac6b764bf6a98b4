"""What features may see of a spectrum: neither faint noise nor the edge of the band."""

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.features.level import RATE_HZ, SPEECH_RMS

TOP_HZ = 7200.0  # resamplers roll off above this

_FLOOR_DB = -48.0


def floored(power: Floats | Singles) -> Floats:
    """Add the floor to (frames, bins) spectra of normalised audio, and hold them level above `TOP_HZ`.

    Bins run from 0 Hz to half the rate, scaled so that white noise gives its variance in each.
    """
    hertz = np.linspace(0, RATE_HZ / 2, power.shape[1])
    # The floor rises towards 0 Hz, as the noise of a room does.
    result = power + SPEECH_RMS**2 * 10 ** (_FLOOR_DB / 10) * (1 + 100 / (1 + (hertz / 150) ** 2))
    edge, top = np.searchsorted(hertz, [TOP_HZ - 200, TOP_HZ])
    result[:, top:] = result[:, edge:top].mean(axis=1, keepdims=True)
    return result
