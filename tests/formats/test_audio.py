import numpy as np
import pytest
import soundfile

from emaflow.core.errors import InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.formats.audio import audio_duration, list_audio, read_speech

SPEECH = soundfile.read(DEMO_CORPUS / "audio" / "sim_0001.flac")[0]


@pytest.mark.parametrize(("kind", "endian"), [("WAV", "FILE"), ("FLAC", "FILE"), ("NIST", "BIG")])
def test_the_format_is_told_by_content(tmp_path, kind, endian):
    soundfile.write(path := tmp_path / "a.wav", SPEECH, 16000, format=kind, endian=endian)
    np.testing.assert_allclose(read_speech(path), SPEECH, atol=1e-4)
    assert audio_duration(path) == len(SPEECH) / 16000


@pytest.mark.parametrize("rate", [8000, 22050, 48000])
def test_any_rate_comes_out_at_16_khz_with_a_warning_for_lost_bandwidth(tmp_path, caplog, rate):
    soundfile.write(path := tmp_path / "a.wav", 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate), rate)
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(16000) / 16000)
    np.testing.assert_allclose(read_speech(path)[500:-500], tone[500:-500], atol=1e-3)
    assert ("bandwidth" in caplog.text) == (rate < 16000)


OTHERS = {
    "time code": 0.9 * np.sign(np.sin(np.arange(len(SPEECH)) * 0.7)),
    "nothing": np.zeros(len(SPEECH)),
    "hiss": np.random.default_rng(0).normal(0, 0.01, len(SPEECH)),
}


@pytest.mark.parametrize("other", OTHERS)
@pytest.mark.parametrize("channel", [1, 2])
def test_of_two_channels_the_speech_is_used_and_named(tmp_path, caplog, other, channel):
    channels = [SPEECH, OTHERS[other]][:: 1 if channel == 1 else -1]
    soundfile.write(path := tmp_path / "a.wav", np.column_stack(channels), 16000)
    np.testing.assert_allclose(read_speech(path), SPEECH, atol=1e-4)
    assert f"using channel {channel}" in caplog.text
    np.testing.assert_allclose(read_speech(path, 3 - channel), OTHERS[other], atol=1e-4)


@pytest.mark.parametrize(
    ("samples", "message"),
    [(SPEECH[:320], "lasts 20 ms"), (SPEECH[:0], "lasts 0 ms"), (SPEECH * np.nan, "not numbers")],
)
def test_unusable_sound_is_refused(tmp_path, samples, message):
    soundfile.write(path := tmp_path / "a.wav", samples, 16000, subtype="FLOAT")
    with pytest.raises(InputError, match=message):
        read_speech(path)


def test_unreadable_files_are_named(tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    for name in ("text.wav", "absent.wav"):
        with pytest.raises(InputError, match=name):
            read_speech(tmp_path / name)
    with pytest.raises(InputError, match="cannot be opened"):
        audio_duration(tmp_path / "absent.wav")


def test_a_folder_lists_its_recordings_only(tmp_path):
    for name in ("b.WAV", "a.flac", "._a.flac", "notes.txt", "a.mat", "c.mat"):
        (tmp_path / name).touch()
    assert [path.name for path in list_audio(tmp_path)] == ["a.flac", "b.WAV", "c.mat"]
