"""Whisper's encoder, run by ONNX Runtime from a graph that is prepared once and cached."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from emaflow.core.arrays import Floats, Singles
from emaflow.features.encoder.cache import cache_path, keep
from emaflow.features.encoder.weights import Weights
from emaflow.features.level import RATE_HZ

_WINDOW, _SHIFT = 400, 160  # samples
_GRAPH_SOURCE = Path(__file__).with_name("whisper_graph.py")


class Whisper:
    """The lower half of the encoder."""

    def __init__(self, weights: Weights, exact: bool) -> None:
        self._weights, self._exact = weights, exact
        self._sessions: dict[int, Any] = {}
        self.checksum = float(self._session(1).get_modelmeta().custom_metadata_map["checksum"])

    def states(self, samples: Singles, threads: int) -> Singles:
        spectrogram = log_mel(samples, self._weights.config["num_mel_bins"])
        return self._session(max(threads, 1)).run(None, {"spectrogram": spectrogram.T[None]})[0][0]

    def _session(self, threads: int) -> Any:
        if threads not in self._sessions:
            self._sessions[threads] = _open(self._weights, self._exact, threads)
        return self._sessions[threads]


def log_mel(samples: Singles, bands: int) -> Singles:
    """(frames, bands) at 100 Hz: the spectrogram that Whisper was trained on."""
    frames = sliding_window_view(np.pad(samples, _WINDOW // 2, "reflect"), _WINDOW)[::_SHIFT][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1])) ** 2
    # Not by BLAS, whose idle threads would spin while the encoder runs.
    levels = np.log10(np.einsum("fk,bk->fb", power, _mel_filters(bands)).clip(1e-10))
    return (levels.clip(levels.max() - 8) / 4 + 1).astype(np.float32)


@cache
def _mel_filters(bands: int) -> Floats:
    """(bands, bins): triangles of equal area on Slaney's scale, which is linear up to 1 kHz, or 15 mel."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE_HZ / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    bins = np.fft.rfftfreq(_WINDOW, 1 / RATE_HZ)
    return np.array(
        [np.interp(bins, band, [0, 2 / (band[2] - band[0]), 0]) for band in sliding_window_view(edges, 3)]
    )


def _open(weights: Weights, exact: bool, threads: int) -> Any:
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    name = _graph_name(weights, exact)
    with suppress(Exception):  # absent or damaged; ONNX Runtime's errors have no other base
        return runtime.InferenceSession(cache_path(name), options, ["CPUExecutionProvider"])

    from emaflow.features.encoder.whisper_graph import build_graph

    graph = build_graph(weights, exact)
    keep(name, graph)
    return runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])


@cache
def _runtime() -> Any:
    """ONNX Runtime reports its use to its maker, unless this variable is set while it is first imported."""
    variable = "ORT_DISABLE_TELEMETRY"
    is_ours = variable not in os.environ
    os.environ.setdefault(variable, "1")
    try:
        import onnxruntime
    finally:
        if is_ours:
            del os.environ[variable]
    return onnxruntime


def _graph_name(weights: Weights, exact: bool) -> str:
    """It changes with anything that the graph is made from."""
    files = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in weights.files]
    digest = hashlib.sha256(repr((files, weights.config, exact)).encode() + _GRAPH_SOURCE.read_bytes())
    return f"whisper-{digest.hexdigest()[:16]}.onnx"
