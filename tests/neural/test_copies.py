import numpy as np
import pytest
from scipy.signal import butter, correlate, sosfiltfilt

from emaflow.core.resources import DEMO_CORPUS
from emaflow.features.degradation import TEST_DEGRADATIONS, _room, degraded, resampled
from emaflow.features.level import normalise
from emaflow.formats.audio import read_speech
from emaflow.neural.analysis import analyse, augmented, in_pieces
from emaflow.neural.doubts import Familiar, find_doubts, fit_familiar, snr_db
from emaflow.neural.ensemble import Inputs
from emaflow.neural.examples import Example, packed
from emaflow.neural.projection import fit_projection


@pytest.fixture(scope="module")
def speech():
    return normalise(read_speech(DEMO_CORPUS / "audio" / "sim_0001.flac"))


def lag(first, second):
    """In frames."""
    first, second = (np.log(each["power"]) - np.log(each["power"]).mean() for each in (first, second))
    return correlate(np.diff(first), np.diff(second)).argmax() - (len(second) - 2)


def test_copies_differ_keep_the_timing_and_depend_on_the_samples_alone(speech):
    clean, copies = analyse(speech, None), augmented(speech, None, 12)
    assert {copy["cepstra"].shape for copy in copies} == {clean["cepstra"].shape}
    assert len({copy["cepstra"].tobytes() for copy in (clean, *copies)}) == 13
    assert np.median([abs(lag(clean, copy)) for copy in copies]) == 0
    np.testing.assert_array_equal(augmented(speech.copy(), None, 2)[1]["cepstra"], copies[1]["cepstra"])


def test_warped_copies_are_brought_back_to_the_timing_of_the_recording(speech, monkeypatch):
    monkeypatch.setattr(
        "emaflow.neural.analysis.encode", lambda _, x, threads: np.ones((len(x) // 320 + 1, 2))
    )
    clean, warped = analyse(speech, "any"), [each for each in augmented(speech, "any", 8) if "warp" in each]
    assert sorted(np.sign(each["warp"][0]) for each in warped) == [-1, -1, 1, 1]
    for copy in warped:
        assert all(copy[name].shape == clean[name].shape for name in clean)
        assert abs(lag(clean, copy)) <= 2  # an echo delays the energy


@pytest.mark.parametrize("length", [1, 2, 319, 700])
@pytest.mark.parametrize("level", [0, 1])
def test_tiny_or_silent_audio_degrades_to_finite_samples(length, level):
    samples = level * np.random.default_rng(0).normal(size=length)
    changed = [degraded(samples, np.random.default_rng(seed)) for seed in range(6)]
    for each in changed + [change(samples) for change in TEST_DEGRADATIONS.values()]:
        assert each.shape == samples.shape and np.isfinite(each).all()


@pytest.mark.parametrize("length", [1, 374 * 320, 375 * 320, 390 * 320, 1000 * 320 + 7])
def test_long_audio_is_encoded_in_short_pieces_that_join_exactly(length):
    def sample_and_place(samples):
        steps = np.arange(len(samples) // 320 + 1)
        return np.column_stack([samples[0] + 320 * steps, steps])

    states = in_pieces(sample_and_place)(np.arange(length))
    np.testing.assert_array_equal(states[:, 0], np.arange(0, length + 1, 320))
    assert states[:, 1].max() < (375 if length < 375 * 320 else 180)


def test_a_room_has_the_decay_and_the_direct_sound_asked_for():
    responses = [_room(0.5, -3, np.random.default_rng(seed)) for seed in range(9)]
    remaining = [np.cumsum(each[:0:-1] ** 2)[::-1] for each in responses]
    assert [10 * np.log10(each[0]) for each in remaining] == pytest.approx([3] * 9, abs=0.05)
    decays_s = [
        3 * (np.argmax(e < e[0] * 10**-2.5) - np.argmax(e < e[0] * 10**-0.5)) / 16000 for e in remaining
    ]
    assert np.median(decays_s) == pytest.approx(0.45, abs=0.1)  # the highs die sooner


def test_resampling_raises_every_frequency_by_the_speed():
    faster = resampled(np.sin(2 * np.pi * 1000 * np.arange(16000) / 16000), 1.25)
    assert np.abs(np.fft.rfft(faster)).argmax() * 16000 / len(faster) == pytest.approx(1250, abs=2)


@pytest.mark.parametrize("true_db", [0, 10, 20])
def test_the_signal_to_noise_ratio_is_estimated(speech, true_db):
    noise = np.random.default_rng(0).normal(0, 0.05 * 10 ** (-true_db / 20), len(speech))
    assert snr_db(analyse(speech + noise, None)) == pytest.approx(true_db, abs=4)


@pytest.mark.parametrize(("top_hz", "doubted"), [(1000, True), (3400, False)])
def test_speech_in_much_less_than_the_telephone_band_is_doubted(speech, top_hz, doubted):
    muffled = sosfiltfilt(butter(8, top_hz, fs=16000, output="sos"), speech)
    assert ("muffled" in "".join(find_doubts(Familiar(4.0), analyse(muffled, None), None))) == doubted


def test_the_projection_plays_down_what_copies_change(monkeypatch):
    for name, value in (("checksum", 1.0), ("portable_name", "any")):
        monkeypatch.setattr(f"emaflow.neural.projection.{name}", lambda _, value=value: value)
    rng = np.random.default_rng(0)
    clean = rng.normal(size=(2000, 3)).astype(np.float32)
    copy = clean + [5, 0, 0] * rng.normal(size=clean.shape)
    gains = np.linalg.norm(fit_projection("any", [[clean, copy]]).directions, axis=1)
    assert gains[0] < 0.5 * gains[1:].min()


def test_a_voice_beyond_the_speakers_own_variation_is_doubted(speech):
    rng, analysis = np.random.default_rng(0), analyse(speech, None)

    def spoken(warp):
        states = rng.normal(0, 0.3, (100, 6)) + rng.normal(0, 0.03, 6) + warp * np.array([1, -1, 0, 0, 0, 1])
        return Inputs(np.zeros((200, 1)), np.zeros(1), np.ones(200, bool), states.astype(np.float32))

    warps = (0.0, 0.0, 0.2, -0.2)
    examples = [Example(tuple(packed(spoken(w)) for w in warps), None, str(n), warps) for n in range(100)]
    familiar = fit_familiar([analysis], examples)

    def doubts(warp):
        return "".join(find_doubts(familiar, analysis, spoken(warp)))

    assert sum(bool(doubts(0)) for _ in range(200)) <= 4
    assert "a higher voice" in doubts(0.2) and "a deeper voice" in doubts(-0.2)
