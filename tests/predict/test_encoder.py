"""Whisper is the real one from the model hub. Downloads are tried on a hub that the test serves itself."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax

from emaflow.core.errors import ConfigError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.features.encoder import checksum, encode, fetch, locate, portable_name
from emaflow.features.encoder.whisper_graph import quantised
from emaflow.features.level import normalise
from emaflow.formats.audio import read_speech

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def speech():
    return normalise(read_speech(DEMO_CORPUS / "audio" / "sim_0001.flac"))


@pytest.fixture(scope="module")
def tensors():
    whole = load_file(fetch(TINY).files[0])
    return {key.removeprefix("model.encoder."): value for key, value in whole.items() if ".encoder." in key}


@pytest.fixture
def folder(tensors, tmp_path, monkeypatch):
    """Whisper's encoder in a folder, and an empty cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "my whisper").mkdir()
    shutil.copyfile(fetch(TINY).folder / "config.json", folder / "config.json")
    save_file({f"encoder.{key}": value for key, value in tensors.items()}, folder / "model.safetensors")
    return folder


def oracle(tensors, samples):
    """The second of whisper-tiny's four layers and the first, averaged, with the publisher's mel filters."""

    def gelu(x):
        return x * (1 + erf(x / np.sqrt(2))) / 2

    def convolved(x, name, stride):
        x, weight = np.pad(x, ((1, 1), (0, 0))), tensors[f"{name}.weight"]
        rows = [np.tensordot(weight, x[t : t + 3].T) for t in range(0, len(x) - 2, stride)]
        return gelu(np.array(rows) + tensors[f"{name}.bias"])

    def linear(x, name):
        return x @ tensors[f"{name}.weight"].T + tensors.get(f"{name}.bias", 0)

    def normalised(x, name):
        z = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
        return z * tensors[f"{name}.weight"] + tensors[f"{name}.bias"]

    steps = len(samples) // 320 + 1
    padded = np.pad(np.pad(samples, (0, (steps + 2) * 320 - len(samples))), 200, "reflect")
    window = 0.5 - 0.5 * np.cos(2 * np.pi * np.arange(400) / 400)
    power = [abs(np.fft.rfft(padded[160 * t :][:400] * window)) ** 2 for t in range(2 * steps + 4)]
    filters = json.loads((fetch(TINY).folder / "preprocessor_config.json").read_text())["mel_filters"]
    mel = np.log10(np.maximum(power @ np.array(filters).T, 1e-10))
    x = convolved(convolved((np.maximum(mel, mel.max() - 8) + 4) / 4, "conv1", 1), "conv2", 2)
    x, states = x + tensors["embed_positions.weight"][: len(x)], []
    for layer in ("layers.0", "layers.1"):
        y = normalised(x, f"{layer}.self_attn_layer_norm")
        heads = (np.hsplit(linear(y, f"{layer}.self_attn.{part}_proj"), 6) for part in "qkv")
        attended = [softmax(q @ k.T / 8, axis=1) @ v for q, k, v in zip(*heads, strict=True)]
        x = x + linear(np.hstack(attended), f"{layer}.self_attn.out_proj")
        x = x + linear(
            gelu(linear(normalised(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")), f"{layer}.fc2"
        )
        states.append(x)
    return np.mean(states, axis=0)[:steps]


def test_whisper_gives_the_states_of_its_equations(tensors, speech):
    expected = oracle(tensors, speech[:24_000])
    np.testing.assert_allclose(encode(TINY, speech[:24_000], exact=True), expected, atol=1e-3)
    errors = (encode(TINY, speech[:24_000]) - expected) / expected.std(axis=0)
    assert 0 < np.sqrt(np.mean(errors**2)) < 0.07


def test_no_pair_of_weights_can_saturate_16_bits(tensors):
    weight = tensors["layers.0.fc2.weight"].T
    rounded, step = quantised(weight)
    assert (np.abs(rounded * step - weight) <= 0.501 * step).all()
    assert 255 * np.abs(rounded[::2].astype(int) + rounded[1::2]).max() < 2**15


def test_the_checksum_is_that_of_the_layers_used(tensors):
    used = [value for key, value in tensors.items() if key.startswith(("layers.0", "layers.1"))]
    assert checksum(TINY) == pytest.approx(sum(np.abs(value.astype(float)).sum() for value in used))


@pytest.mark.parametrize("length", [1, 159_999, 160_000])
def test_any_length_gives_a_state_every_20_ms_whatever_the_threads(speech, length):
    states = encode(TINY, np.resize(speech, length))
    assert states.shape == (length // 320 + 1, 384)
    assert np.array_equal(states, encode(TINY, np.resize(speech, length), threads=3))


def test_silence_has_finite_states():
    assert np.isfinite(encode(TINY, np.zeros(3200))).all()


def test_a_folder_serves_and_a_damaged_graph_is_made_again(folder, speech, tmp_path):
    expected = encode(TINY, speech[:8000])
    assert np.array_equal(encode(str(folder), speech[:8000]), expected)
    (graph,) = (tmp_path / "cache" / "emaflow").glob("*.onnx")
    whole = graph.read_bytes()
    graph.write_bytes(whole[:1000])
    assert np.array_equal(encode(str(folder), speech[:8000], threads=2), expected)
    assert graph.read_bytes() == whole


def test_a_model_finds_its_folder_again_without_holding_its_path(folder, tmp_path, monkeypatch):
    name, expected = portable_name(str(folder)), checksum(str(folder))
    assert name == "./my whisper"
    assert locate(name, expected) == str(folder)
    moved = folder.rename(tmp_path / "elsewhere")
    with pytest.raises(ConfigError, match="EMAFLOW_ENCODER"):
        locate(name, expected)
    monkeypatch.setenv("EMAFLOW_ENCODER", str(moved))
    assert locate(name, expected) == str(moved)
    with pytest.raises(ConfigError, match="other weights"):
        locate(TINY, expected * 1.01)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", "", "no readable config.json"),
        ("config.json", '{"model_type": "bert"}', "is a bert model"),
        ("model.safetensors", "version https://git-lfs", "is damaged"),
        ("config.json", '{"model_type": "wav2vec2"}', "pip install torch transformers"),
    ],
)
def test_a_folder_that_cannot_serve_is_refused(folder, monkeypatch, name, content, message):
    monkeypatch.setitem(sys.modules, "torch", None)
    (folder / name).write_text(content)
    with pytest.raises(ConfigError, match=message):
        encode(str(folder), np.zeros(1000))


def test_encoding_leaves_no_telemetry_and_no_setting(folder, tmp_path):
    code = (
        "import os, sys, numpy; from emaflow.features.encoder import encode; before = dict(os.environ);"
        "encode(sys.argv[1], numpy.ones(999)); assert os.environ == before"
    )
    own = {key: os.environ[key] for key in ("XDG_CACHE_HOME", "PYTHONPATH") if key in os.environ}
    subprocess.run([sys.executable, "-c", code, folder], env=own | {"HOME": str(tmp_path)}, check=True)
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["emaflow"]


def fetched(tmp_path, port):
    """What a new process says, as the hub's client reads its settings once."""
    own = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{port}", "NO_PROXY": "127.0.0.1"}
    others = {key: value for key, value in os.environ.items() if not key.upper().startswith(("HF_", "NO_PR"))}
    code = "from emaflow.features.encoder import fetch; print(fetch('lab/small').files[0].read_text())"
    done = subprocess.run([sys.executable, "-c", code], env=others | own, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_with_no_network_both_ways_out_are_named(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = fetched(tmp_path, closed.getsockname()[1])
    assert "cannot be downloaded" in said and "into a folder" in said and "audio-light" in said
    assert "Retrying" not in said


def test_weights_are_checked_and_downloaded_once(tmp_path):
    files = {"config.json": b'{"model_type": "whisper"}', "model.safetensors": b"the weights"}
    served, asked = files | {"model.safetensors": b"the weighty"}, []
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    listing = [
        {"rfilename": name, "lfs": {"size": len(files[name]), "sha256": digest, "pointerSize": 1}}
        for name, digest in digests.items()
    ]

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            name = self.path.rpartition("/")[2]
            body = served.get(name) or json.dumps({"id": "lab/small", "siblings": listing}).encode()
            self.send_response(200)
            headers = {"Content-Length": len(body), "ETag": digests.get(name), "X-Repo-Commit": "a" * 40}
            for key, value in headers.items():
                self.send_header(key, value)
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        Thread(target=hub.serve_forever, daemon=True).start()
        try:
            assert "was damaged in its download" in fetched(tmp_path, hub.server_port)
            served.update(files)
            assert "the weights" in fetched(tmp_path, hub.server_port)
            asked.clear()
            assert fetched(tmp_path, hub.server_port) == "the weights\n"
            assert not asked
        finally:
            hub.shutdown()


def test_wav2vec_gives_the_whole_models_states_and_leaves_torch_as_it_was(tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    config = transformers.Wav2Vec2Config(
        hidden_size=16, num_hidden_layers=6, num_attention_heads=1, intermediate_size=8, conv_dim=[4] * 7
    )
    model, extractor = transformers.Wav2Vec2Model(config).eval(), transformers.Wav2Vec2FeatureExtractor()
    model.save_pretrained(tmp_path)
    extractor.save_pretrained(tmp_path)
    samples = np.random.default_rng(0).normal(0, 0.05, 32_000)
    values = extractor(np.pad(samples, (0, 960)), sampling_rate=16000, return_tensors="pt")
    states = model(**values, output_hidden_states=True).hidden_states
    torch.set_num_threads(3)
    expected = (states[2] + states[3])[0, :101].detach().numpy() / 2
    np.testing.assert_allclose(encode(str(tmp_path), samples), expected, atol=1e-4)
    assert torch.get_num_threads() == 3 and transformers.utils.logging.is_progress_bar_enabled()
