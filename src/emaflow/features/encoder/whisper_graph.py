"""The lower half of Whisper's encoder as an ONNX graph.

Unless it is to be exact, its matrix products are in 8 bits.
A few large values would take up the whole range of a byte. So each product x W is computed as
(x R)(R' W), where the rotation R spreads them over their neighbours, and each step has its own scale.
"""

from math import gcd
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open
from scipy.linalg import hadamard

from emaflow.core.arrays import Singles
from emaflow.features.encoder.weights import Weights

_BLOCK = 32  # values that are rotated together
_CONTRIB = "com.microsoft"


def build_graph(weights: Weights, exact: bool) -> bytes:
    """From `spectrogram` (1, bands, frames) to the mean state (1, steps, width), with a `checksum`."""
    try:
        tensors = _read_tensors(weights)
        graph = _Graph(tensors, weights.config["encoder_attention_heads"], exact)
        states = [graph.embedding("spectrogram")]
        for number in range(weights.layers.stop):
            states.append(graph.layer(states[-1], f"layers.{number}"))
    except KeyError as error:
        raise weights.unusable(f"it lacks {error}") from error
    except (OSError, SafetensorError) as error:
        raise weights.unusable(f"{weights.files[0]} is damaged ({error}), so delete it") from error
    mean = graph.node("Mean", *states[weights.layers.start + 1 :])
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "whisper",
            [helper.make_tensor_value_info("spectrogram", TensorProto.FLOAT, [1, "bands", "frames"])],
            [helper.make_tensor_value_info(mean, TensorProto.FLOAT, [1, "steps", "width"])],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )
    checksum = sum(np.abs(value).sum(dtype=float) for name, value in tensors.items() if "layers." in name)
    helper.set_model_props(model, {"checksum": str(checksum)})
    return model.SerializeToString()


def quantised(weight: Singles) -> tuple[np.ndarray, Singles]:
    """(inputs, outputs) as signed bytes, and each output's step.

    Processors without VNNI add the products of two neighbouring inputs, each up to 255, in 16 bits. So that
    those never saturate, two neighbouring weights together must fit in a byte too.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    step = np.abs(np.vstack([weight, pairs])).max(axis=0).clip(1e-12) / 127
    return np.round(weight / step).astype(np.int8), step


def _read_tensors(weights: Weights) -> dict[str, Singles]:
    """Those of the encoder's lower half, by their names within it."""
    used = ("conv", "embed_positions", *(f"layers.{number}." for number in range(weights.layers.stop)))
    tensors = {}
    for path in weights.files:
        with safe_open(path, "numpy") as file:
            for key in file.keys():  # noqa: SIM118 (it cannot be iterated)
                if (name := key.removeprefix("model.").removeprefix("encoder.")).startswith(used):
                    tensors[name] = file.get_tensor(key).astype(np.float32, copy=False)
    return tensors


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, tensors: dict[str, Singles], heads: int, exact: bool) -> None:
        self._tensors, self._heads, self._exact = tensors, heads, exact
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def embedding(self, spectrogram: str) -> str:
        state = spectrogram
        for name, stride in (("conv1", 1), ("conv2", 2)):
            state = self.node("Conv", state, *self._affine(name), pads=[1, 1], strides=[stride])
            state = self.node("Gelu", state, domain=_CONTRIB)
        state = self.node("Transpose", state, perm=[0, 2, 1])
        steps = self.node("Shape", state, start=1, end=2)
        positions = self.node("Slice", self._tensors["embed_positions.weight"], np.array([0]), steps)
        return self.node("Add", state, positions)

    def layer(self, state: str, name: str) -> str:
        normal = self.node("LayerNormalization", state, *self._affine(f"{name}.self_attn_layer_norm"))
        projected = self._linear(normal, *(f"{name}.self_attn.{part}_proj" for part in "qkv"))
        attended = self.node("MultiHeadAttention", *projected, num_heads=self._heads, domain=_CONTRIB)
        state = self.node("Add", state, *self._linear(attended, f"{name}.self_attn.out_proj"))
        normal = self.node("LayerNormalization", state, *self._affine(f"{name}.final_layer_norm"))
        hidden = self.node("Gelu", *self._linear(normal, f"{name}.fc1"), domain=_CONTRIB)
        return self.node("Add", state, *self._linear(hidden, f"{name}.fc2"))

    def node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def _affine(self, name: str) -> tuple[Singles, Singles]:
        weight = self._tensors[f"{name}.weight"]
        return weight, self._tensors.get(f"{name}.bias", np.zeros(len(weight), np.float32))  # keys have none

    def _linear(self, values: str, *names: str) -> list[str]:
        """The outputs of linear layers that share an input."""
        layers = [self._affine(name) for name in names]
        if self._exact:
            products = [self.node("MatMul", values, weight.T) for weight, _ in layers]
        else:
            products = self._byte_products(values, [weight for weight, _ in layers])
        return [self.node("Add", each, bias) for each, (_, bias) in zip(products, layers, strict=True)]

    def _byte_products(self, values: str, weights: list[Singles]) -> list[str]:
        width = weights[0].shape[1]
        block = gcd(width, _BLOCK)
        # The signs keep an offset that all the values share from gathering in one of them.
        signs = np.where(np.arange(block) ** 2 % 31 < 15, 1, -1)
        rotation = (signs[:, None] * hadamard(block) / np.sqrt(block)).astype(np.float32)
        rotated = self.node("MatMul", self.node("Reshape", values, np.array([-1, block])), rotation)
        rotated = self.node("Reshape", rotated, np.array([1, -1, width]))
        size = self.node("Add", self.node("ReduceL2", rotated, axes=[2]), np.array(1e-9, np.float32))
        scaled = self.node("Div", rotated, size)
        products = []
        for weight in weights:
            weight = (weight.reshape(-1, block) @ rotation).reshape(weight.shape).T
            product = self.node("DynamicQuantizeMatMul", scaled, *quantised(weight), domain=_CONTRIB)
            products.append(self.node("Mul", product, size))
        return products
