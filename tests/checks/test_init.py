"""`emaflow init`: its config, with each TO DO settled as it suggests, must pass the check."""

import re
import shutil

import numpy as np
import pytest
import soundfile
import yaml
from corpora import copy_demo
from scipy.io import savemat

from emaflow import read_corpus
from emaflow.core.track import Track
from emaflow.formats.textgrid import write_textgrid
from emaflow.formats.tracks import write_track


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def in_3d(recording):
    """(frames, sensors, 3): front, side and up."""
    plane = recording.track.positions.reshape(-1, 6, 2)
    return np.dstack(
        [plane[:, :, 0], np.random.default_rng(0).normal(1, 0.4, plane.shape[:2]), plane[:, :, 1]]
    )


@pytest.fixture
def init(emaflow, tmp_path):
    def run(root, *settled):
        """The text, and the corpus that it reads once the first line for each settled key is uncommented."""
        path = tmp_path / "my.yaml"
        assert emaflow("init", root, "--out", path, "--force")[0] == 0
        text = edited = path.read_text()
        for key in settled:
            edited, count = re.subn(f"# {key}: ", f"{key}: ", edited, count=1)
            assert count
        path.write_text(edited)
        status, printed = emaflow("check", "--config", path)
        assert status == 0 and not re.search("[1-9] exclusion", printed), printed
        return text, read_corpus(**yaml.safe_load(edited)["corpus"]).records

    return run


def test_a_study_of_bare_matrices_and_rival_audio_folders(tmp_path, demo, init):
    root, rng, recordings = tmp_path / "study", np.random.default_rng(0), iter(demo.recordings.values())
    for name in (
        f"{who}{style}{n:02}" for who in ("ABCF", "XYM") for style in ("NE", "IA") for n in range(1, 7)
    ):
        recording = next(recordings)
        positions = in_3d(recording) + (40 if name.startswith("X") else 0)
        rest = rng.normal((90, -20, 2), (12, 6, 0.2), positions.shape)
        savemat(made(root / f"mat/{name}.mat"), {name: np.dstack([positions, rest]).reshape(-1, 36)})
        soundfile.write(made(root / f"wav/{name}.wav"), samples := recording.samples(), 16000)
        soundfile.write(made(root / f"egg/{name}.wav"), np.sin(np.arange(len(samples)) / 20), 16000)
    text, corpus = init(root, "audio", "id_pattern", "rate_hz", "columns", "unit", "plane")
    assert "audio" not in yaml.safe_load(text)["corpus"]
    assert re.search(r'# audio: "egg/\*.wav" .* not speech', text) and "2 speakers" in text
    assert {r.speaker for r in corpus.recordings.values()} == {"ABCF", "XYM"}
    first = corpus.recordings["ABCFNE01"]
    assert first.sentence == corpus.recordings["XYMIA01"].sentence
    np.testing.assert_allclose(first.track.positions, demo.recordings["sim_0001"].track.positions)
    np.testing.assert_allclose(first.track.times, demo.recordings["sim_0001"].track.times, atol=0.011)


def test_a_raw_session_is_found_but_its_plane_is_left_to_the_user(tmp_path, demo, init):
    root = tmp_path / 'day: "1" #2'
    for name, recording in list(demo.recordings.items())[:5]:
        soundfile.write(made(root / f"wav/{name}.wav"), recording.samples(), 16000)
        write_textgrid(root / f"wav/{name}.TextGrid", recording.transcript)
        frames = np.zeros((len(recording.track.times), 12, 7), "<f4")
        frames[:, :6, :3], frames[:, 6, :3] = in_3d(recording), (70, 1, 40)  # and a reference
        made(root / f"pos/{name}.pos").write_bytes(frames.tobytes())
    text, corpus = init(root, "plane")
    assert "plane" not in yaml.safe_load(text)["corpus"] and "id_pattern" not in text
    first, original = corpus.recordings["sim_0001"], demo.recordings["sim_0001"]
    np.testing.assert_allclose(first.track.positions, original.track.positions, atol=1e-4)
    np.testing.assert_allclose(first.transcript.boundaries, original.transcript.boundaries)


@pytest.mark.parametrize(
    ("audio", "ema", "settled"),
    [
        ("{}/audio", "{}/ema", ()),
        ("{}/wav", "{}/pos", ()),
        ("{}", "{}", ()),
        ("wav/{}", "pos/{}", ("id_pattern",)),
    ],
)
def test_speakers_in_folders_are_noticed(tmp_path, demo, init, audio, ema, settled):
    root = tmp_path / "study"
    for number, recording in enumerate(list(demo.recordings.values())[:10]):
        speaker, track = ("F1", "M1")[number % 2], recording.track
        shutil.copy(recording.audio, made(root / audio.format(speaker) / f"{number // 2}.flac"))
        shifted = Track(track.times, track.channels, track.positions + 20 * (number % 2))
        write_track(root / ema.format(speaker) / f"{number // 2}.csv", shifted)
    text, corpus = init(root, *settled)
    assert "2 speakers" in text
    assert [r.speaker for r in corpus.recordings.values()] == ["F1"] * 5 + ["M1"] * 5


def mocha_maps0(root, number, recording):
    """It has no labels and no velum."""
    soundfile.write(made(root / f"maps0_{number:03}.wav"), recording.samples(), 16000, format="NIST")
    names = tuple(f"{sensor}_{axis}" for sensor in ("td", "tb", "tt", "li", "ul", "ll") for axis in "xy")
    write_track(
        root / f"maps0_{number:03}.ema", Track(recording.track.times, names, 100 * recording.track.positions)
    )


def usc_m3(root, number, recording):
    """Its transcripts are of other recordings."""
    name = f"m3_{5 * number - 4:03}_{5 * number:03}"
    soundfile.write(made(root / f"wav/usctimit_ema_{name}.wav"), recording.samples(), 16000)
    made(root / f"trans/usctimit_mri_{name}.trans").write_text("0,1,sil,,\n")
    signals = [("AUDIO", 16000, recording.samples()[:, None])]
    sensors = zip(("TD", "TB", "TT", "JAW", "UL", "LL"), in_3d(recording).transpose(1, 0, 2), strict=True)
    signals += [(sensor, 200, points[:, [0, 2, 1]]) for sensor, points in sensors]
    struct = np.array([signals], [(field, object) for field in ("NAME", "SRATE", "SIGNAL")])
    savemat(made(root / f"mat/usctimit_ema_{name}.mat"), {"original": struct})


@pytest.mark.parametrize(("write", "preset"), [(mocha_maps0, "mocha"), (usc_m3, "usc-timit")])
def test_a_preset_is_found_for_a_speaker_who_lacks_part_of_it(tmp_path, demo, init, write, preset):
    for number, recording in enumerate(list(demo.recordings.values())[:5], 1):
        write(tmp_path / "speaker", number, recording)
    text, corpus = init(tmp_path / "speaker")
    document = yaml.safe_load(text)
    assert (document["corpus"]["preset"], document["run"]) == (preset, ["audio-best"])
    positions = next(iter(corpus.recordings.values())).track.positions
    np.testing.assert_allclose(
        np.sort(positions), np.sort(demo.recordings["sim_0001"].track.positions), atol=1e-3
    )


@pytest.mark.parametrize(("scale", "unit"), [(100, "0.01mm"), (0.1, "cm"), (0.001, "m")])
def test_the_likely_unit_is_offered(tmp_path, demo, emaflow, scale, unit):
    track = demo.recordings["sim_0001"].track
    write_track(tmp_path / "a.ema", Track(track.times, track.channels, scale * track.positions))
    assert f"# unit: {unit}  # TO DO" in emaflow("init", tmp_path)[1]


def test_the_config_replaces_no_file_of_the_users(tmp_path, emaflow):
    root, own = copy_demo(tmp_path / "corpus", 4), tmp_path / "my.yaml"
    own.write_text("mine")
    for target, cause in {
        own: "--force",
        tmp_path: "is a folder",
        root / "my.yaml": "inside the corpus",
    }.items():
        status, printed = emaflow("init", root, "--out", target)
        assert status == 1 and cause in printed
    assert own.read_text() == "mine" and not (root / "my.yaml").exists()
