import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
import textgrid

import emaflow
from emaflow.cli.main import main
from emaflow.core import store
from emaflow.core.resources import DEMO_CORPUS
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track

NAME = "sim_0025"
AUDIO, LABELS = DEMO_CORPUS / "audio" / f"{NAME}.flac", DEMO_CORPUS / "labels" / f"{NAME}.lab"
TEXT = dict(line.split("\t") for line in (DEMO_CORPUS / "prompts.tsv").read_text().splitlines())[NAME]
INPUTS = {"text": {"labels": LABELS}, "audio": {"audio": AUDIO}, "both": {"labels": LABELS, "audio": AUDIO}}


@pytest.fixture
def model(finished, tmp_path):
    """The path of a condition's model, away from its results."""
    return lambda condition: shutil.copy(finished.out / "models" / f"{condition}.emaflow", tmp_path)


def predict(*arguments):
    return main(["predict", *map(str, arguments)])


@pytest.mark.parametrize(
    "condition",
    ["text-full", "both-quin-reg", "audio-quin", "audio-l-ctx-r", "text-best", "both-light", "audio-light"],
)
def test_the_model_file_alone_repeats_the_runs_prediction(finished, model, condition):
    inputs = INPUTS[condition.split("-")[0]]
    duration = None if "audio" in inputs else soundfile.info(AUDIO).duration
    found = emaflow.load(model(condition)).predict(**inputs, duration=duration)
    expected = pd.read_csv(finished.out / "predictions" / condition / f"{NAME}.csv")
    pd.testing.assert_frame_equal(found, expected, atol=1e-3)


@pytest.mark.parametrize("condition", ["text-full", "text-best"])
def test_duration_and_rate_set_the_pace(model, condition):
    predictor = emaflow.load(model(condition))
    usual, fast, fixed = (predictor.predict(TEXT, **pace) for pace in ({}, {"rate": 1.5}, {"duration": 4.0}))
    assert fast["time_s"].max() == pytest.approx(usual["time_s"].max() / 1.5, rel=0.05)
    assert fixed["time_s"].max() == pytest.approx(4.0)
    assert fixed.attrs["phones"][-1][1:] == (pytest.approx(4.0, abs=0.011), "pau")


def test_text_with_audio_writes_est_and_a_textgrid(model, tmp_path):
    out = tmp_path / "track.est"
    assert predict(model("both-quin-reg"), "--text", TEXT, "--audio", AUDIO, "--out", out, "--textgrid") == 0
    predicted, measured = (
        load_track(path, CorpusSettings()) for path in (out, DEMO_CORPUS / "ema" / f"{NAME}.ema")
    )
    assert np.sqrt(np.mean((predicted.at(measured.times) - measured.positions) ** 2, axis=0)).mean() < 2.5
    (tier,) = textgrid.TextGrid.fromFile(tmp_path / "track.TextGrid")
    assert tier[0].maxTime == pytest.approx(int(LABELS.read_text().split()[1]) / 1e7, abs=0.08)


def test_a_sentence_becomes_a_page_and_a_guess_is_shown(model, tmp_path, capsys):
    assert predict(model("text-best"), "--text", "Hello, snarflings!", "--out", tmp_path / "hello.html") == 0
    assert "Hello, snarflings!" in (tmp_path / "hello.html").read_text()
    assert "'snarflings' is not in the lexicon; guessed: s n aa r f" in capsys.readouterr().err


def test_a_folder_goes_on_past_a_bad_recording(model, tmp_path, capsys):
    (folder := tmp_path / "new").mkdir()
    soundfile.write(folder / "a click.wav", np.ones(320) / 2, 16000)
    shutil.copy(AUDIO, folder / "take 1.2.flac")
    assert predict(model("audio-light"), "--audio", folder, "--out", tmp_path / "out", "--uncertainty") == 1
    assert "a click.wav: lasts 20 ms" in capsys.readouterr().err
    (written,) = (tmp_path / "out").iterdir()
    track = pd.read_csv(written)
    assert written.name == "take 1.2.csv"
    assert ((track["T1_y_low"] < track["T1_y"]) & (track["T1_y"] < track["T1_y_high"])).all()


@pytest.mark.parametrize(
    ("condition", "arguments", "message"),
    [
        ("text-full", ["--audio", AUDIO], "use a model of the condition audio-best"),
        ("audio-quin", ["--text", "Hi."], "use a model of the condition text-best"),
        ("both-light", ["--audio", AUDIO], "takes audio with its text or labels"),
        ("text-best", [], "nothing to predict from"),
        ("text-best", ["--text", " ... "], "no word to speak"),
        ("text-full", ["--text", TEXT, "--duration", 0.1], "need at least"),
        ("text-full", ["--text", TEXT, "--duration", "nan"], "above 0 and up to 900 s"),
        ("text-full", ["--text", TEXT, "--rate", 0], "from 0.25 to 4"),
        ("text-full", ["--text", TEXT, "--uncertainty"], "Use a model of text-best"),
        ("audio-quin", ["--audio", AUDIO, "--rate", 2], "sets its own pace"),
        ("audio-light", ["--audio", AUDIO, "--textgrid"], "finds no phones"),
        ("audio-light", ["--audio", "absent.wav"], "absent.wav"),
    ],
)
def test_input_that_cannot_be_used_is_refused_and_nothing_written(
    model, tmp_path, capsys, condition, arguments, message
):
    assert predict(model(condition), *arguments, "--out", tmp_path / "out.csv") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_a_recording_past_the_limit_is_refused(model, tmp_path):
    soundfile.write(tmp_path / "long.wav", np.zeros(901 * 1000), 1000)
    with pytest.raises(emaflow.EmaflowError, match="lasts 901 s; the limit is 900 s"):
        emaflow.load(model("audio-light")).predict(audio=tmp_path / "long.wav")


def test_a_measured_track_is_never_overwritten(finished, model, capsys):
    assert (
        predict(model("audio-light"), "--audio", AUDIO, "--out", finished.corpus / "ema" / f"{NAME}.ema") == 1
    )
    assert "inside the corpus" in capsys.readouterr().err


@pytest.mark.parametrize("kept", [0, 5, 3000, -1])
def test_a_truncated_model_is_a_clear_error(finished, tmp_path, kept):
    (tmp_path / "cut").write_bytes((finished.out / "models" / "text-full.emaflow").read_bytes()[:kept])
    with pytest.raises(emaflow.EmaflowError, match="cut: is truncated"):
        emaflow.load(tmp_path / "cut")


def test_a_model_with_a_stretch_of_zeros_is_a_clear_error(finished, tmp_path):
    whole = (finished.out / "models" / "text-full.emaflow").read_bytes()
    (tmp_path / "holed").write_bytes(whole[:-4096] + bytes(4096))
    with pytest.raises(emaflow.EmaflowError, match="does not match its checksum"):
        emaflow.load(tmp_path / "holed")


def test_a_model_from_a_later_version_is_a_clear_error(model, tmp_path):
    store.save(tmp_path / "new", {"condition": "?"}, format_version=99, emaflow_version="9.0")
    with pytest.raises(emaflow.EmaflowError, match=r"format 99.*Upgrade"):
        emaflow.load(tmp_path / "new")
