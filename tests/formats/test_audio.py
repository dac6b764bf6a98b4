import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from emaflow.core.errors import InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.formats import decoding
from emaflow.formats.audio import Audio, audio_duration, list_audio, read_audio, read_speech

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
    "beep": 0.9 * np.sin(np.arange(len(SPEECH)) * 0.4) * (np.arange(len(SPEECH)) // 3000 == 2),
    "crosstalk": 0.2 * np.roll(SPEECH, 40),
    "laryngograph": 4
    * (np.arange(len(SPEECH)) % 120 / 120 - 0.5)
    * np.convolve(abs(SPEECH), [1 / 800] * 800, "same"),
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


def test_a_folder_lists_its_recordings_and_names_the_rest(tmp_path, caplog):
    for name in ("b.WAV", "a.flac", "._a.flac", "notes.txt", "a.mat", "c.mat"):
        (tmp_path / name).touch()
    assert [path.name for path in list_audio(tmp_path)] == ["a.flac", "b.WAV", "c.mat"]
    assert "not read as sound: notes.txt, a.mat." in caplog.text


def encode(path, codec, rate=16000, **options):
    frame = av.AudioFrame.from_ndarray(SPEECH[None].astype(np.float32), "flt", "mono")
    frame.rate = 16000
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate, layout="mono")
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.m4a", "aac", {}),
        ("a.mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mp3", "mp3", {"write_xing": "0"}),
        ("a.webm", "libopus", {"live": "1"}),
    ],
)
def test_what_phones_and_browsers_save_decodes_in_full(tmp_path, name, codec, options):
    audio = read_audio(encode(tmp_path / name, codec, **options).rename(tmp_path / "misnamed.wav"))
    samples = audio.speech(1)
    assert audio.damage is None
    assert 0 <= len(samples) - len(SPEECH) + 16 < 0.15 * 16000
    assert correlate(samples, SPEECH).max() > 0.9 * SPEECH @ SPEECH


def test_joined_files_decode_in_full_at_the_first_rate(tmp_path):
    parts = [encode(tmp_path / f"{rate}.mp3", "mp3", rate).read_bytes() for rate in (16000, 44100)]
    (path := tmp_path / "a.mp3").write_bytes(b"".join(parts))
    audio = read_audio(path)
    assert (audio.rate_hz, audio.damage) == (16000, None)
    assert audio.duration_s == pytest.approx(2 * len(SPEECH) / 16000, abs=0.2)


@pytest.mark.parametrize(
    ("subtype", "endian"),
    [*((kind, "FILE") for kind in ("PCM_U8", "PCM_24", "PCM_32", "DOUBLE", "ULAW")), ("PCM_16", "BIG")],
)
def test_wav_samples_are_exactly_those_of_libsndfile(tmp_path, subtype, endian):
    noise = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    soundfile.write(path := tmp_path / "a.wav", noise, 16000, subtype, endian)
    np.testing.assert_equal(read_audio(path).samples, soundfile.read(path, dtype="float32")[0])


def test_a_telephone_wav_in_gsm(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", SPEECH[::2], 8000, "GSM610")
    assert np.corrcoef(read_audio(path).samples[:28000, 0], SPEECH[:56000:2])[0, 1] > 0.9


@pytest.mark.parametrize("kind", ["WAV", "FLAC", "AIFF", "NIST"])
def test_a_file_that_was_cut_short_is_named(tmp_path, caplog, kind):
    soundfile.write(path := tmp_path / "a.wav", SPEECH, 16000, format=kind)
    path.write_bytes(path.read_bytes()[:-20001])
    samples = read_speech(path)
    np.testing.assert_equal(samples, SPEECH[: len(samples)])
    assert "a.wav is cut short: its header promises 3.51 s" in caplog.text


def test_a_stream_of_unknown_size_is_not_cut_short(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", SPEECH, 16000)
    content = path.read_bytes()
    path.write_bytes(content[:40] + b"\xff" * 4 + content[44:])
    assert (len(read_audio(path).samples), read_audio(path).damage) == (len(SPEECH), None)


def test_a_playlist_opens_no_other_file(tmp_path):
    soundfile.write(tmp_path / "b.wav", SPEECH, 16000)
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile b.wav\n")
    with pytest.raises(InputError, match="cannot be read as audio"):
        read_audio(tmp_path / "a.wav")


def test_decoding_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_SAMPLES", 20_000)
    with pytest.raises(InputError, match="over the limit"):
        read_audio(DEMO_CORPUS / "audio" / "sim_0001.flac")


def test_an_array_is_taken_as_a_file_would_be():
    whole = (SPEECH * 32768).astype(np.int16)
    for samples in (SPEECH, whole, whole.tolist(), SPEECH[None], np.stack([SPEECH, SPEECH])):
        np.testing.assert_equal(Audio.from_array(samples, 16000).speech(1), SPEECH)
    for samples, rate in ((SPEECH, 16), (SPEECH, 0), ("a.wav", 16000), ([], 16000), (SPEECH, None)):
        with pytest.raises(InputError):
            Audio.from_array(samples, rate)
