"""What the networks hear of a recording. It needs no training, so folds and conditions can share it."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from emaflow.core.arrays import Array, Floats, Singles
from emaflow.features.encoder import encode
from emaflow.features.floor import TOP_HZ
from emaflow.features.level import SPEECH_RMS, normalise
from emaflow.features.mel import log_mel

Analysis = Mapping[str, Array]

_BANDS, _CEPSTRA = 64, 30
_KNEE_HZ = 3000.0  # the mel scale's is 700 Hz, which spends too much on the harmonics of the voice
_SPEECH_RANGE_DB = 20.0


def analyse(samples: Floats, encoder: str | None, threads: int = 1) -> dict[str, Array]:
    """The features of 16 kHz samples at any level.

    Returns:
        "cepstra", (frames, order) at 100 Hz; "loud", (frames,), true for one frame at least; and with an
        encoder, "encoded", its (steps, width) states at 50 Hz.
    """
    return analyse_with(samples, partial(encode, encoder, threads=threads) if encoder else None)


def analyse_with(samples: Floats, states_of: Callable[[Floats], Singles] | None) -> dict[str, Array]:
    samples = normalise(samples)
    bands = log_mel(samples, _BANDS)
    basis = _cosines()
    power = np.exp(bands) @ basis[:, 0] / basis[:, 0].sum()
    loud = power >= min(SPEECH_RMS**2 * 10 ** (-_SPEECH_RANGE_DB / 10), power.max())
    result = {"cepstra": bands @ basis, "loud": loud}
    return result | {"encoded": states_of(samples).astype(np.float16)} if states_of else result


def augmented(samples: Floats, encoder: str | None) -> list[dict[str, Array]]:
    """The analyses of copies that sound as if recorded in other ways. The samples alone decide them."""
    return []


def _cosines() -> Singles:
    """(bands, order): a cosine transform along a frequency axis that is nearer to linear than mel."""
    hertz = 700 * np.expm1(np.linspace(0, np.log1p(TOP_HZ / 700), _BANDS + 2)[1:-1])
    widths = np.gradient(np.log1p(hertz / _KNEE_HZ))
    places = (widths.cumsum() - widths / 2) / widths.sum()
    return (np.cos(np.pi * np.outer(places, np.arange(_CEPSTRA))) * widths[:, None]).astype(np.float32)
