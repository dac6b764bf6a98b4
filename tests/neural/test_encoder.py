"""The encoders here are tiny, with random weights, so that nothing is downloaded."""

import sys

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.errors import ConfigError
from emaflow.core.query import Query
from emaflow.neural import encoder
from emaflow.neural.model import NeuralModel
from emaflow.neural.prediction import predict_neural


@pytest.fixture
def transformers():
    pytest.importorskip("torch").manual_seed(0)
    return pytest.importorskip("transformers")


def save_whisper(transformers, folder):
    config = transformers.WhisperConfig(
        d_model=12, encoder_layers=6, decoder_layers=1, encoder_attention_heads=1, decoder_attention_heads=1
    )
    config.encoder_ffn_dim = config.decoder_ffn_dim = 8
    model = transformers.WhisperModel(config).eval()
    model.save_pretrained(folder)
    transformers.WhisperFeatureExtractor().save_pretrained(folder)
    return model


def save_wav2vec2(transformers, folder):
    config = transformers.Wav2Vec2Config(
        hidden_size=16, num_hidden_layers=6, num_attention_heads=1, intermediate_size=8, conv_dim=[4] * 7
    )
    model = transformers.Wav2Vec2Model(config).eval()
    model.save_pretrained(folder)
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return model


@pytest.mark.parametrize("save", [save_whisper, save_wav2vec2])
def test_states_are_those_of_the_whole_model(transformers, tmp_path, save):
    model, samples = save(transformers, tmp_path), np.random.default_rng(0).normal(0, 0.05, 480_000)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(tmp_path)
    values = extractor(samples, sampling_rate=16000, return_tensors="pt")
    states = (model.encoder if save is save_whisper else model)(**values, output_hidden_states=True)
    expected = (states.hidden_states[2] + states.hidden_states[3])[0].detach().numpy() / 2
    np.testing.assert_allclose(encoder._middle_states(str(tmp_path), samples), expected, atol=1e-4)
    for length in (1, 159_999, 160_000, 400_000):
        assert len(encoder.encode(str(tmp_path), samples[:length])) == length // 320 + 1


def test_a_model_uses_its_encoder_and_notices_another(transformers, speaker, tmp_path):
    save_whisper(transformers, tmp_path)
    store.save(tmp_path / "mine", speaker.fit("audio", speaker.train[:4], encoder=str(tmp_path)))
    model, query = store.load(tmp_path / "mine", NeuralModel), Query(speaker.test[0].samples())
    assert np.isfinite(predict_neural(model, query, None, None).track.positions).all()
    encoder._load.cache_clear()
    save_whisper(transformers, tmp_path)
    with pytest.raises(ConfigError, match="other weights"):
        predict_neural(model, query, None, None)


def test_a_folder_without_a_speech_model_is_refused(transformers, tmp_path):
    with pytest.raises(ConfigError, match="cannot be loaded"):
        encoder.encode(str(tmp_path), np.zeros(1000))
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(ConfigError, match="is a bert model"):
        encoder.encode(str(tmp_path), np.zeros(1000))


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ConfigError, match="pip install torch transformers"):
        encoder.encode(str(tmp_path), np.zeros(1000))
