"""The directions in a pretrained encoder's states that tell most of speech and least of its recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.features.encoder import checksum, encode, locate, portable_name
from emaflow.neural.ensemble import fit_scaler

_COMPONENTS = 768
_SIZE = 0.25  # of a typical component
_CAUTION = 0.7  # how much a direction's change in the copies counts against it
_MOST_STEPS = 25_000


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear map of an encoder's states.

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

    def __call__(self, encoded: Singles) -> Singles:
        return (encoded - self.centre) @ self.directions


def fit_projection(encoder: str, versions: Sequence[Sequence[Singles]]) -> Projection:
    """Principal components, after shrinking the directions in which copies differ from their recording.

    Args:
        versions: For each recording, its states and then those of its copies.
    """
    stride = sum(len(clean) for clean, *_ in versions) // _MOST_STEPS + 1
    states = np.vstack([clean[::stride] for clean, *_ in versions], dtype=np.float32)
    scaler = fit_scaler(states)
    states = scaler(states)
    changes = [np.zeros_like(states[:1])]
    for clean, *copies in versions:
        for number, copy in enumerate(copies):
            rows = slice(number, None, stride * len(copies))
            changes.append((copy[rows].astype(np.float32) - clean[rows]) / scaler.scale)
    nuisance = np.eye(states.shape[1]) + _CAUTION * _covariance(np.vstack(changes))
    shrink = np.linalg.inv(np.linalg.cholesky(nuisance)).T
    principal = np.linalg.eigh(shrink.T @ _covariance(states) @ shrink)[1][:, ::-1][:, :_COMPONENTS]
    directions = (shrink @ principal).astype(np.float32)
    directions *= _SIZE / fit_scaler(states @ directions, whitening=0.5).scale / scaler.scale[:, None]
    return Projection(portable_name(encoder), checksum(encoder), scaler.centre, directions, exact=False)


def _covariance(rows: Singles) -> Singles:
    return rows.T @ rows / len(rows)
