"""Encoders of the wav2vec 2.0 family, through torch and transformers."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from emaflow.core.arrays import Singles
from emaflow.features.encoder.weights import Weights
from emaflow.features.level import RATE_HZ

_RUNNING = Lock()


class Wav2Vec:
    """The lower half of the model."""

    def __init__(self, weights: Weights) -> None:
        import torch
        from transformers import AutoFeatureExtractor, AutoModel

        try:
            with _no_progress_bars():
                self._extractor = AutoFeatureExtractor.from_pretrained(
                    weights.folder, trust_remote_code=False
                )
                self._model = AutoModel.from_pretrained(
                    weights.folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
                ).eval()
        except (OSError, ValueError) as error:
            raise weights.unusable(error) from error
        self._first_state = weights.layers.start + 1
        layers = self._model.encoder.layers = self._model.encoder.layers[: weights.layers.stop]
        self.checksum = sum(float(each.detach().double().abs().sum()) for each in layers.parameters())

    def states(self, samples: Singles, threads: int) -> Singles:
        """On one thread whatever is offered, as torch's sums depend on their number."""
        import torch

        values = self._extractor(samples, sampling_rate=RATE_HZ, return_tensors="pt").input_values
        with _RUNNING, torch.inference_mode():  # the number of threads is the whole process's
            before = torch.get_num_threads()
            torch.set_num_threads(1)
            try:
                states = self._model(values, output_hidden_states=True).hidden_states
                return torch.stack(states[self._first_state :]).mean(dim=0)[0].numpy()
            finally:
                torch.set_num_threads(before)


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    from transformers.utils import logging

    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
