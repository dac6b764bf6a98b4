"""The optional pretrained speech encoder: Whisper, or a model of the wav2vec 2.0 family."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.core.errors import ConfigError
from emaflow.features.level import RATE_HZ
from emaflow.neural.ensemble import fit_scaler

_KINDS = ("whisper", "wav2vec2", "hubert", "wavlm")
_HOP = 320  # samples a step, in all of them
_PIECE, _MARGIN = 500, 100  # steps
_COMPONENTS = 384
_SIZE = 0.25  # of a typical component, beside the cepstra
_LOADING = Lock()


class _Loaded(NamedTuple):
    """The lower half of a pretrained model. Its states are used from `first_state` on."""

    extractor: Any
    model: Any
    first_state: int
    checksum: float


@dataclass(frozen=True, eq=False)
class Projection:
    """The principal components of an encoder's states.

    Attributes:
        encoder: A name on Hugging Face, or a folder.
        checksum: Of its weights, to notice if another model takes that name.
        directions: (width, components).
    """

    encoder: str
    checksum: float
    centre: Singles
    directions: Singles

    def frames(self, encoded: Singles, count: int) -> Singles:
        """The components at 100 Hz."""
        if not np.isclose(_loaded(self.encoder).checksum, self.checksum, rtol=1e-4):
            raise ConfigError(
                f"The encoder {self.encoder!r} has other weights than when this model was trained. "
                "Restore them, or train the model again."
            )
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
    return Projection(
        encoder, _loaded(encoder).checksum, scaler.centre, _SIZE * directions / sizes / scaler.scale[:, None]
    )


def encode(encoder: str, samples: Floats) -> Singles:
    """(steps, width) at 50 Hz, in overlapping pieces, as attention costs the square of the length."""
    steps = len(samples) // _HOP + 1
    padded = np.pad(samples, (0, (steps + 2) * _HOP - len(samples))).astype(np.float32)
    pieces = []
    for start in range(0, steps, _PIECE):
        first, stop = max(start - _MARGIN, 0), min(start + _PIECE, steps)
        states = _middle_states(encoder, padded[first * _HOP : (stop + _MARGIN) * _HOP])
        pieces.append(states[start - first : stop - first])
    return np.vstack(pieces)


def _middle_states(encoder: str, samples: Singles) -> Singles:
    """The mean output of the layers from a third to half way up: later ones forget articulation."""
    extractor, model, first_state, _ = _loaded(encoder)
    import torch

    values = extractor(samples, sampling_rate=RATE_HZ, padding="longest", return_tensors="pt")
    with torch.inference_mode():
        if model.config.model_type == "whisper":
            states = _whisper_states(model, values.input_features)
        else:
            states = model(values.input_values, output_hidden_states=True).hidden_states
        return torch.stack(states[first_state:]).mean(dim=0)[0].numpy()


def _whisper_states(model: Any, features: Any) -> list[Any]:
    """Whisper's own forward pass insists on 30 s of input."""
    from torch.nn.functional import gelu

    state = gelu(model.conv2(gelu(model.conv1(features)))).transpose(1, 2)
    states = [state + model.embed_positions.weight[: state.shape[1]]]
    for layer in model.layers:
        states.append(layer(states[-1], None))
    return states


def _loaded(encoder: str) -> _Loaded:
    with _LOADING:  # transformers cannot load in two threads at once
        return _load(encoder)


@cache
def _load(encoder: str) -> _Loaded:
    try:
        import torch
        from transformers import AutoConfig, AutoFeatureExtractor, AutoModel
        from transformers.utils.logging import disable_progress_bar
    except ImportError as error:
        raise ConfigError(
            f"The encoder {encoder!r} needs two more packages: pip install torch transformers 'setuptools<81'"
        ) from error
    disable_progress_bar()
    try:
        kind = AutoConfig.from_pretrained(encoder, trust_remote_code=False).model_type
        if kind not in _KINDS:
            raise ConfigError(f"The encoder {encoder!r} is a {kind} model. Use one of: {', '.join(_KINDS)}.")
        extractor = AutoFeatureExtractor.from_pretrained(encoder, trust_remote_code=False)
        model = AutoModel.from_pretrained(
            encoder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
        ).eval()
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"The encoder {encoder!r} cannot be loaded: {str(error).splitlines()[0]} Give a folder or a name "
            "on Hugging Face, such as openai/whisper-small, with weights in safetensors format."
        ) from error
    torch.set_num_threads(1)  # results must not depend on the number of cores
    depth = len(model.encoder.layers)
    model.encoder.layers = model.encoder.layers[: max(depth // 2, 1)]
    checksum = sum(
        float(weights.detach().double().abs().sum()) for weights in model.encoder.layers.parameters()
    )
    return _Loaded(extractor, model.encoder if kind == "whisper" else model, max(depth // 3, 1), checksum)
