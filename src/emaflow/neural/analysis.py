"""What the networks hear of a recording. It needs no training, so folds and conditions can share it."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from emaflow.core.arrays import Array, Floats, Singles
from emaflow.features.encoder import encode
from emaflow.features.floor import TOP_HZ
from emaflow.features.level import SPEECH_RMS, normalise
from emaflow.features.mel import log_mel
from emaflow.neural.ensemble import between

Analysis = Mapping[str, Array]

_BANDS, _CEPSTRA = 64, 30
BAND_HZ = 700 * np.expm1(np.linspace(0, np.log1p(TOP_HZ / 700), _BANDS + 2)[1:-1])
_KNEE_HZ = 3000.0  # the mel scale's is 700 Hz, which spends too much on the harmonics of the voice
_SPEECH_RANGE_DB = 20.0
_RUMBLE_BANDS = 8  # up to about 300 Hz
_HOP = 160
_WHOLE, _PIECE, _MARGIN = 375, 130, 25  # of the encoder's steps
# Whether each kind of copy is degraded, and which way its voice is warped.
_COPIES = ((True, 0), (True, 1), (True, 0), (False, -1), (True, 0), (False, 1), (True, 0), (True, -1))
_WARPS = (0.05, 0.25)


def analyse(samples: Floats, encoder: str | None, threads: int = 1) -> dict[str, Array]:
    """The features of 16 kHz samples at any level.

    Returns:
        "cepstra", (frames, order) at 100 Hz; "power", (frames,), without rumble; "loud", (frames,), true for
        one frame at least; and with an encoder, "encoded", its (steps, width) states at 50 Hz.
    """
    return analyse_with(samples, in_pieces(partial(encode, encoder, threads=threads)) if encoder else None)


def analyse_with(samples: Floats, states_of: Callable[[Floats], Singles] | None) -> dict[str, Array]:
    samples = normalise(samples)
    bands = log_mel(samples, _BANDS)
    basis = _cosines()
    power = np.exp(bands) @ basis[:, 0] / basis[:, 0].sum()
    loud = power >= min(SPEECH_RMS**2 * 10 ** (-_SPEECH_RANGE_DB / 10), power.max())
    result = {"cepstra": bands @ basis, "power": np.exp(bands[:, _RUMBLE_BANDS:]).sum(axis=1), "loud": loud}
    return result | {"encoded": states_of(samples).astype(np.float16)} if states_of else result


def in_pieces(states_of: Callable[[Floats], Singles]) -> Callable[[Floats], Singles]:
    """Encode long audio in pieces as short as sentences.

    The states tell how far into its input a step lies, and the networks know only the places in a sentence.
    """

    def pieced(samples: Floats) -> Singles:
        steps, hop = len(samples) // (2 * _HOP) + 1, 2 * _HOP
        if steps <= _WHOLE:
            return states_of(samples)
        pieces = []
        for start in range(0, steps, _PIECE):
            first = max(start - _MARGIN, 0)
            states = states_of(samples[first * hop : (start + _PIECE + _MARGIN) * hop])
            pieces.append(states[start - first :][:_PIECE])
        return np.vstack(pieces)

    return pieced


def augmented(samples: Floats, encoder: str | None, count: int) -> list[dict[str, Array]]:
    """The analyses of copies that sound as if recorded in other ways. The samples alone decide them.

    An encoder also hears some in a longer or shorter vocal tract, and "warp" is then the log of the factor
    on their frequencies. Every copy has the frames and the timing of the recording.
    """
    from emaflow.features.degradation import degraded, resampled, seeded  # prediction needs no scipy

    rng = seeded(samples)
    first, copies = rng.integers(len(_COPIES)), []
    for number in range(count):
        degrade, direction = _COPIES[(first + number) % len(_COPIES)] if encoder else (True, 0)
        changed = resampled(samples, np.exp(direction * rng.uniform(*_WARPS))) if direction else samples
        copy = analyse(degraded(changed, rng) if degrade else changed, encoder)
        copies.append(_retimed(copy, len(changed), len(samples)) if direction else copy)
    return copies


def envelopes_db(cepstra: Singles) -> Singles:
    """The smooth spectra that cepstra stand for, at `BAND_HZ`."""
    return cepstra @ np.linalg.pinv(_cosines()) * (10 / np.log(10))


def _retimed(analysis: Analysis, length: int, original: int) -> dict[str, Array]:
    """The analysis of `length` samples, stretched to that of the `original` number."""
    result = {"warp": np.log([original / length])}
    for name, values in analysis.items():
        hop = 2 * _HOP if name == "encoded" else _HOP
        places = np.arange(original // hop + 1) * length / original
        result[name] = (between(values, places) > 0.5 if name == "loud" else between(values, places)).astype(
            values.dtype
        )
    result["loud"][result["power"].argmax()] = True
    return result


def _cosines() -> Singles:
    """(bands, order): a cosine transform along a frequency axis that is nearer to linear than mel."""
    widths = np.gradient(np.log1p(BAND_HZ / _KNEE_HZ))
    places = (widths.cumsum() - widths / 2) / widths.sum()
    return (np.cos(np.pi * np.outer(places, np.arange(_CEPSTRA))) * widths[:, None]).astype(np.float32)
