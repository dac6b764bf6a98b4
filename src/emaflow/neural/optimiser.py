"""Gradient descent: Muon for hidden weights and Adam for the rest, with decoupled weight decay.

Muon replaces a matrix's momentum by the nearest orthogonal matrix, so that rare directions learn as fast as
common ones.
"""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.neural.network import Layers, parameters

_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_NEWTON_SCHULZ = ((4.08, -6.89, 2.93), (3.95, -6.3, 2.64), (3.74, -5.59, 2.3), (2.88, -3.14, 1.2))
_ADAM_RMS = 0.2  # the usual size of Adam's updates, which Muon's match so as to share its rate


class Optimiser:
    """Changes the layers' arrays in place."""

    def __init__(self, layers: Layers, decay: float) -> None:
        self._parameters = parameters(layers)
        self._output = layers[-1].weights
        self._means = [np.zeros_like(array) for array in self._parameters]
        self._squares = [np.zeros_like(array) for array in self._parameters]
        self._decay, self._steps = decay, 0

    def step(self, gradients: Sequence[Singles], rate: float) -> None:
        self._steps += 1
        unbias = (1 - _SQUARES_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        state = zip(self._parameters, gradients, self._means, self._squares, strict=True)
        for array, gradient, mean, square in state:
            mean += (1 - _MOMENTUM) * (gradient - mean)
            if array.ndim > 1:
                array *= 1 - rate * self._decay
            if array.ndim > 1 and array is not self._output:
                ahead = (mean + (1 - _MOMENTUM) * (gradient - mean)).reshape(-1, array.shape[-1])
                size = _ADAM_RMS * max(ahead.shape) ** 0.5
                array -= (rate * size) * orthogonalised(ahead).reshape(array.shape)
            else:
                square += (1 - _SQUARES_MOMENTUM) * (gradient**2 - square)
                array -= (rate * unbias) * mean / (np.sqrt(square) + 1e-9)


def orthogonalised(matrix: Singles) -> Singles:
    """The matrix with the same singular vectors, and all but the faintest singular values near 1."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for linear, cubic, quintic in _NEWTON_SCHULZ:
        gram = matrix.T @ matrix
        matrix = linear * matrix + matrix @ (cubic * gram + quintic * (gram @ gram))
    return matrix
