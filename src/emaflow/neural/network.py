"""A stack of dilated convolutions over time, and its gradient.

Signals are (steps, batch, width), so that each tap of a convolution is one matrix product.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from emaflow.core.arrays import Singles

_GATE_SLOPE = 1.7

Mask = Callable[[tuple[int, ...]], Singles]


@dataclass(frozen=True, eq=False)
class Layer:
    """A convolution that sees zeros beyond the ends of its input.

    Attributes:
        weights: (taps, inputs, outputs), with an odd number of taps, `dilation` steps apart.
    """

    weights: Singles
    bias: Singles
    dilation: int


Layers = tuple[Layer, ...]


@dataclass(frozen=True, eq=False)
class Tape:
    """What the gradient needs of a forward pass: each layer's input, and the slopes between layers."""

    inputs: list[Singles]
    slopes: list[Singles]


def random_layers(
    inputs: int, width: int, outputs: int, dilations: Sequence[int], first_taps: int, rng: np.random.Generator
) -> Layers:
    widths = [inputs, *[width] * (len(dilations) - 1), outputs]
    layers: list[Layer] = []
    for dilation, (before, after) in zip(dilations, pairwise(widths), strict=True):
        taps = 3 if layers else first_taps
        weights = rng.standard_normal((taps, before, after), np.float32) * (0.7 / (taps * before) ** 0.5)
        layers.append(Layer(weights, np.zeros(after, np.float32), dilation))
    return tuple(layers)


def forward(layers: Layers, signal: Singles, tape: Tape | None = None, mask: Mask | None = None) -> Singles:
    """Run the layers with x * sigmoid(1.7 x) between them. `mask` gives the dropout factors for a shape."""
    for number, layer in enumerate(layers):
        if number:
            gate = np.tanh(signal * (_GATE_SLOPE / 2))
            gate += 1
            gate *= 0.5
            kept = gate * mask(signal.shape) if mask else gate
            signal *= kept
            if tape:
                tape.slopes.append(kept + signal * (_GATE_SLOPE - _GATE_SLOPE * gate))
        if tape:
            tape.inputs.append(signal)
        signal = _convolve(signal, layer.weights, layer.dilation)
        signal += layer.bias
    return signal


def backward(layers: Layers, tape: Tape, gradient: Singles) -> list[Singles]:
    """From a loss's gradient at the output, its gradient at each of the `parameters`."""
    result: list[Singles] = []
    for number, layer in reversed(list(enumerate(layers))):
        before, after = _rows(tape.inputs[number]), _rows(gradient)
        taps = _taps(len(layer.weights), layer.dilation * gradient.shape[1])
        weights = np.stack([before[source].T @ after[target] for source, target in taps])
        result = [weights, after.sum(axis=0), *result]
        if number:
            gradient = _convolve(gradient, layer.weights[::-1].swapaxes(1, 2), layer.dilation)
            gradient *= tape.slopes[number - 1]
    return result


def reach(layers: Layers) -> int:
    """How many steps to either side an output depends on."""
    return sum(len(layer.weights) // 2 * layer.dilation for layer in layers)


def parameters(layers: Sequence[Layer]) -> list[Singles]:
    return [array for layer in layers for array in (layer.weights, layer.bias)]


def _convolve(signal: Singles, weights: Singles, dilation: int) -> Singles:
    rows, centre = _rows(signal), len(weights) // 2
    result = rows @ weights[centre]
    for tap, (source, target) in enumerate(_taps(len(weights), dilation * signal.shape[1])):
        if tap != centre:
            result[target] += rows[source] @ weights[tap]
    return result.reshape(*signal.shape[:2], -1)


def _taps(count: int, spacing: int) -> list[tuple[slice, slice]]:
    """For each tap, the input rows that it reads and the output rows that it adds to."""
    shifts = [(tap - count // 2) * spacing for tap in range(count)]
    return [(_shifted(shift), _shifted(-shift)) for shift in shifts]


def _shifted(shift: int) -> slice:
    return slice(shift, None) if shift >= 0 else slice(shift)


def _rows(signal: Singles) -> Singles:
    return signal.reshape(-1, signal.shape[-1])
