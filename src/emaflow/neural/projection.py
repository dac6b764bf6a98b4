"""The principal components of a pretrained encoder's states."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.features.encoder import checksum, encode, locate, portable_name
from emaflow.neural.ensemble import fit_scaler

_COMPONENTS = 384
_SIZE = 0.25  # of a typical component, beside the cepstra


@dataclass(frozen=True, eq=False)
class Projection:
    """The principal components of an encoder's states.

    Attributes:
        encoder: A name on Hugging Face, or that of a folder.
        checksum: Of its weights, to notice if another model takes that name.
        directions: (width, components).
        exact: Whether the encoder ran in 32 bits, as it did for models of format 1.
    """

    encoder: str
    checksum: float
    centre: Singles
    directions: Singles
    exact: bool = True

    def encode(self, samples: Floats, threads: int = 1) -> Singles:
        """The states of the very encoder that this was fitted to."""
        return encode(locate(self.encoder, self.checksum, self.exact), samples, threads, self.exact)

    def frames(self, encoded: Singles, count: int) -> Singles:
        """The components at 100 Hz."""
        steps = (encoded - self.centre) @ self.directions
        below, above = (((np.arange(count) + up) // 2).clip(max=len(steps) - 1) for up in (0, 1))
        return (steps[below] + steps[above]) / 2


def fit_projection(encoder: str, encoded: Sequence[Singles]) -> Projection:
    stride = sum(map(len, encoded)) // 50_000 + 1
    states = np.vstack([each[::stride] for each in encoded]).astype(np.float32)
    scaler = fit_scaler(states)
    states = scaler(states)
    directions = np.linalg.eigh(states.T @ states)[1][:, ::-1][:, :_COMPONENTS]
    sizes = fit_scaler(states @ directions, whitening=0.5).scale
    directions = _SIZE * directions / sizes / scaler.scale[:, None]
    return Projection(portable_name(encoder), checksum(encoder), scaler.centre, directions, exact=False)
