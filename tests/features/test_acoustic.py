import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import resample_poly

from benchmarks.features import compare, reference_lsf
from emaflow.core.resources import DEMO_CORPUS
from emaflow.features import world
from emaflow.features.envelope import FFT_SIZE, LOWEST_F0_HZ, envelope
from emaflow.features.extract import acoustic_features
from emaflow.features.level import SPEECH_RMS, normalise
from emaflow.features.lsf import warped_lsf
from emaflow.features.mel import log_mel
from emaflow.features.streams import FEATURE_SETS
from emaflow.formats.audio import read_speech

SECOND = np.arange(16000) / 16000
each_set = pytest.mark.parametrize("name", FEATURE_SETS)


@pytest.fixture(scope="module")
def speech():
    return read_speech(min((DEMO_CORPUS / "audio").iterdir()))


def noise(count, rms=1.0):
    return np.random.default_rng(0).normal(0, rms, count)


def voice(f0):
    return sum(np.sin(2 * np.pi * f0 * k * SECOND) / k for k in range(1, 10))


@pytest.mark.parametrize("seed", range(5))
def test_lsfs_match_sptk(seed):
    ripples = np.random.default_rng(seed).normal(size=25) / np.arange(1, 26) ** 0.5
    power = np.exp(np.cos(np.outer(np.linspace(0, np.pi, 513), np.arange(25))) @ ripples)
    assert warped_lsf(power[None])[0] == pytest.approx(reference_lsf(power), abs=2e-4)


def test_speech_matches_the_reference_analysis(speech):
    result = compare([speech])
    assert result["median_lsf_difference_in_sd"] < 0.02
    assert result["voicing_agreement"] > 0.93
    assert result["median_f0_difference"] < 0.01


ODD_AUDIO = {
    **{f"{count} samples": noise(count) for count in (0, 1, 79, 80, 160, 319, 320, 1601)},
    "zeros": np.zeros(4000),
    "constant": np.ones(4000),
    "click": np.eye(1, 4000, 2000)[0],
    "tone": np.sin(2 * np.pi * 3000 * SECOND),
    "square": np.sign(np.sin(2 * np.pi * 200 * SECOND)),
    "huge": noise(4000, 1e200),
    "tiny": noise(4000, 1e-200),
    "not numbers": np.append(noise(4000), [np.nan, np.inf, -np.inf]),
}


@each_set
@pytest.mark.parametrize("kind", ODD_AUDIO)
def test_any_audio_gives_finite_frames(kind, name):
    samples = ODD_AUDIO[kind].copy()
    features = acoustic_features(samples, name)
    frames = FEATURE_SETS[name].frames(len(samples) / 16000)
    assert {key: (value.shape, value.dtype) for key, value in features.items()} == {
        stream.name: ((frames, stream.order), np.float32) for stream in FEATURE_SETS[name].acoustic
    }
    assert np.isfinite(features[name]).all()
    if name == "lsf":
        assert (np.diff(features["lsf"][:, :40], prepend=0, append=np.pi) > 0).all()
    assert np.array_equal(samples, ODD_AUDIO[kind], equal_nan=True)


@each_set
def test_frames_are_centred_on_their_times(name):
    samples = noise(16000, 1e-5) + noise(16000) * np.exp(-(((SECOND - 0.5) / 0.004) ** 2))
    power = np.exp(acoustic_features(samples, name)[name][:, -1] * (2 if name == "lsf" else 1))
    times = np.arange(len(power)) * FEATURE_SETS[name].frame_s
    assert np.average(times, weights=power) == pytest.approx(0.5, abs=0.002)


CHANGES = {
    "quieter, in 16 bits": lambda x: np.round(x * 3276.8) / 32768,
    "through 44.1 kHz": lambda x: resample_poly(resample_poly(x, 441, 160), 160, 441)[: len(x)],
    "offset": lambda x: x + 0.2,
    "padded with zeros": lambda x: np.pad(x, 16000),
    "offset, then padded": lambda x: np.pad(x + 0.2, 16000),
    "padded with noise": lambda x: np.concatenate([noise(16000, 3e-4), x, noise(16000, 3e-4)]),
}


@each_set
@pytest.mark.parametrize("change", CHANGES)
def test_the_recording_chain_hardly_matters(speech, change, name):
    original = acoustic_features(speech, name)[name]
    changed = acoustic_features(CHANGES[change](speech), name)[name]
    added = (len(changed) - len(original)) // 2
    differences = (changed[added : added + len(original)] - original) / original.std(axis=0)
    assert np.sqrt(np.mean(differences**2)) < 0.08


@each_set
def test_digital_silence_looks_like_the_room(speech, name):
    room = np.convolve(noise(len(speech) + 16000, 3e-4), np.ones(8), "same")
    features = acoustic_features(np.pad(np.pad(speech, (16000, 0)) + room, (16000, 0)), name)[name]
    second = round(1 / FEATURE_SETS[name].frame_s)
    digital, ordinary = features[:second], features[second : 2 * second]
    assert (np.abs(digital.mean(axis=0) - ordinary.mean(axis=0)) < ordinary.std(axis=0)).all()
    assert digital.std(axis=0) == pytest.approx(ordinary.std(axis=0), rel=0.5)


@pytest.mark.parametrize("f0", [80, 120, 330, 600])
def test_f0_is_the_voice_and_not_the_hum(f0):
    samples = np.pad(voice(f0), 16000) + np.tile(0.015 * np.sin(2 * np.pi * 100 * SECOND), 3)
    found = np.exp(acoustic_features(samples, "lsf")["f0"][:, 0])
    assert found[220:380] == pytest.approx(f0, rel=0.02)
    assert np.isnan(found[:190]).all()
    assert np.isnan(found[410:]).all()


def test_blocks_leave_no_seam(speech, monkeypatch):
    whole = acoustic_features(speech, "lsf")["lsf"]
    monkeypatch.setattr(world, "_BLOCK", 100)
    differences = np.abs(acoustic_features(speech, "lsf")["lsf"] - whole) / whole.std(axis=0)
    assert differences[100::100].mean() < 0.02
    assert differences.mean() < 0.02


def test_the_level_is_that_of_the_speech_despite_silence_and_a_knock():
    samples = np.concatenate([0.01 * voice(150), noise(160000, 1e-5)])
    samples[50000:50200] = noise(200)
    assert normalise(samples)[:16000].std() == pytest.approx(SPEECH_RMS, rel=0.15)


@pytest.mark.parametrize("hertz", [300, 1000, 5000])
def test_a_tone_peaks_in_its_mel_band(hertz):
    low, tone, high = 2595 * np.log10(1 + np.array([60, hertz, 7200]) / 700)
    band = round(41 * (tone - low) / (high - low)) - 1
    assert log_mel(normalise(np.sin(2 * np.pi * hertz * SECOND)), 40)[50].argmax() == band


def test_mfccs_import_nothing_slow_and_world_warns_of_nothing():
    code = """if True:
        import sys, numpy
        from emaflow.features.extract import acoustic_features
        acoustic_features(numpy.ones(999), "mfcc")
        assert not {"numba", "scipy", "pyworld"} & set(sys.modules)
        import emaflow.features.world
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_envelope_is_that_of_worlds_cheaptrick(speech):
    rng = np.random.default_rng(0)
    samples = normalise(speech)
    centres = rng.integers(FFT_SIZE, len(samples) - FFT_SIZE, 300)
    f0 = rng.uniform(LOWEST_F0_HZ, 800, 300) * (rng.random(300) < 0.8)
    expected = world.pyworld.cheaptrick(samples, f0, centres / 16000, 16000, fft_size=FFT_SIZE)
    assert envelope(samples, centres, f0) == pytest.approx(expected, rel=0.002, abs=1e-12)
