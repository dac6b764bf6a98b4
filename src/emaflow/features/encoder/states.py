"""An encoder's states for a recording of any length."""

from functools import lru_cache
from threading import Lock
from typing import Protocol

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.features.encoder.wav2vec import Wav2Vec
from emaflow.features.encoder.weights import fetch
from emaflow.features.encoder.whisper import Whisper

_HOP = 320  # samples a step, in every kind of encoder
_PIECE, _MARGIN = 500, 100  # steps
_LOADING = Lock()


class _Encoder(Protocol):
    checksum: float

    def states(self, samples: Singles, threads: int) -> Singles: ...


def encode(encoder: str, samples: Floats, threads: int = 1, exact: bool = False) -> Singles:
    """(steps, width) at 50 Hz, in overlapping pieces, as attention costs the square of the length.

    Args:
        encoder: A name on Hugging Face, or a folder.
        samples: At 16 kHz.
        threads: The result does not depend on it.
        exact: Run Whisper in 32 bits, not 8, which is slower. The states differ by a few percent.
    """
    loaded, steps = _loaded(encoder, exact), len(samples) // _HOP + 1
    padded = np.pad(samples.astype(np.float32), (0, (steps + 2) * _HOP - len(samples)))
    pieces = []
    for start in range(0, steps, _PIECE):
        first, stop = max(start - _MARGIN, 0), min(start + _PIECE, steps)
        states = loaded.states(padded[first * _HOP : (stop + _MARGIN) * _HOP], threads)
        pieces.append(states[start - first : stop - first])
    return np.vstack(pieces)


def checksum(encoder: str, exact: bool = False) -> float:
    """The sum of the magnitudes of the weights in the layers used: another model has another."""
    return _loaded(encoder, exact).checksum


def _loaded(encoder: str, exact: bool) -> _Encoder:
    with _LOADING:  # or each of several threads would load it
        return _load(encoder, exact)


@lru_cache(maxsize=4)
def _load(encoder: str, exact: bool) -> _Encoder:
    weights = fetch(encoder)
    return Whisper(weights, exact) if weights.kind == "whisper" else Wav2Vec(weights)
