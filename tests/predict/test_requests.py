"""`emaflow predict` and `Predictor.predict`, on the released models."""

import shutil
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile

import emaflow
from emaflow.cli.main import main
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import Transcript
from emaflow.corpus.axes import UPRIGHT, Posture
from emaflow.corpus.reading import ReadSettings
from emaflow.corpus.space import CommonSpace, PlacementMap
from emaflow.formats.textgrid import write_textgrid
from emaflow.system.predictor import Predictor
from emaflow.text.labels import read_transcript

TEXT, OTHER_TEXT = "A squirrel buried acorns beside the shed.", "I prefer casual clothes at the office."
AUDIO, OTHER_AUDIO = (DEMO_CORPUS / "audio" / f"sim_000{number}.flac" for number in (1, 2))
LABELS, OTHER_LABELS = (DEMO_CORPUS / "labels" / f"sim_000{number}.lab" for number in (1, 2))
SAMPLES, RATE_HZ = soundfile.read(AUDIO)
TRANSCRIPT = read_transcript(LABELS)
TONE = 0.3 * np.sin(np.arange(len(SAMPLES)) / 5)


def released(name):
    return Path(__file__).parent / "released" / "format-1" / f"{name}.emaflow"


def altered(name, **changes):
    return Predictor(replace(emaflow.load(released(name)).model, **changes), name)


def predict(name, *arguments):
    return main(["predict", str(released(name)), *map(str, arguments)])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """Work among `sounds/`, `phones/` and prompts.txt, which have the utterances a and b."""
    monkeypatch.chdir(tmp_path)
    for folder, paths in (("sounds", (AUDIO, OTHER_AUDIO)), ("phones", (LABELS, OTHER_LABELS))):
        Path(folder).mkdir()
        for name, path in zip("ab", paths, strict=True):
            shutil.copyfile(path, Path(folder, name + path.suffix))
    Path("prompts.txt").write_text(f"a\t{TEXT}\nb\t{OTHER_TEXT}\n")


def test_a_batch_that_would_replace_a_file_writes_nothing_until_forced(capsys):
    Path("sounds/b.csv").write_text("measured")
    before = contents("sounds")
    assert predict("audio-best", "--audio", "sounds", "--out", "sounds") == 1
    assert "b.csv: exists already" in capsys.readouterr().err
    assert contents("sounds") == before
    assert predict("audio-best", "--audio", "sounds", "--out", "sounds", "--force") == 0
    assert predict("audio-best", "--audio", "sounds", "--out", "sounds") == 0  # the same content again
    assert Path("sounds/b.csv").read_text().startswith("time_s")


def test_a_users_textgrid_stays_and_an_input_does_even_when_forced():
    write_textgrid(Path("x.TextGrid"), TRANSCRIPT)
    before, outputs = contents("."), ("--out", "x.csv", "--textgrid")
    assert predict("text-best", "--text", TEXT, *outputs) == 1
    assert predict("text-best", "--labels", "x.TextGrid", *outputs, "--force") == 1
    assert contents(".") == before


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("text-best", ["--text", TEXT, "--textgrid", "."], "is a folder"),
        ("text-best", ["--text", "prompts.txt", "--force"], "use --prompts"),
        ("text-best", ["--text", TEXT, "--format", "est"], "is for a batch"),
        ("text-best", ["--labels", "absent/"], "no such file or folder"),
        ("text-best", ["--text", "texts.txt"], "is the name of a file"),
        ("text-best", ["--text", TEXT, "--speaker", "ann"], "one unnamed speaker"),
        ("text-best", ["--text", TEXT, "--channel", 1], "counted from 1"),
        ("text-best", ["--prompts", "prompts.txt"], "a batch needs a folder"),
        ("audio-best", ["--audio", AUDIO, "--channel", 0], "counted from 1"),
        ("both-best", ["--audio", "sounds", "--text", TEXT], "fit one recording"),
        ("both-best", ["--audio", AUDIO, "--prompts", "prompts.txt"], "has nothing for any recording"),
        ("both-best", ["--audio", AUDIO, "--text", OTHER_TEXT], "do not match what is said"),
        ("both-quin-reg", ["--audio", AUDIO, "--labels", OTHER_LABELS], "do not match what is said"),
    ],
)
def test_a_mistake_is_named_and_nothing_written(capsys, name, arguments, message):
    assert predict(name, *arguments, "--out", "x.csv") == 1
    assert message in capsys.readouterr().err
    assert not Path("x.csv").exists()


@pytest.mark.parametrize(
    ("name", "batch", "second"),
    [
        ("text-best", ["--prompts", "prompts.txt"], ["--text", OTHER_TEXT]),
        ("text-best", ["--labels", "phones"], ["--labels", OTHER_LABELS]),
        ("both-best", ["--prompts", "prompts.txt", "--audio", "sounds"], ["--text", OTHER_TEXT]),
        ("both-best", ["--labels", "phones", "--audio", "sounds"], ["--labels", OTHER_LABELS]),
    ],
)
def test_a_batch_gives_what_its_members_give_alone(name, batch, second):
    assert predict(name, *batch, "--out", "out", "--textgrid") == 0
    assert predict(name, *second, *(["--audio", OTHER_AUDIO] * ("--audio" in batch)), "--out", "b.csv") == 0
    assert sorted(contents("out")) == ["a.TextGrid", "a.csv", "b.TextGrid", "b.csv"]
    assert contents("out")["b.csv"] == Path("b.csv").read_bytes()


def test_a_batch_names_all_that_it_leaves_out(capsys):
    Path("prompts.txt").write_text(f"é\t{TEXT}\nc\tNo sound.\n", encoding="utf-8")
    Path("sounds/a.flac").rename(normalize("NFD", "sounds/é.flac"))
    Path("sounds/notes.doc").touch()
    assert predict("both-best", "--prompts", "prompts.txt", "--audio", "sounds", "--out", "out") == 1
    out, err = capsys.readouterr()
    assert "Wrote 1 of 2" in out
    assert all(part in err for part in ("notes.doc", "no recording for c", "b.flac: prompts.txt has nothing"))


def test_an_id_cannot_lead_out_of_the_folder(tmp_path):
    Path("prompts.txt").write_text("../a\tHello.\nb/a\tGoodbye.\n")
    predict("text-best", "--prompts", "prompts.txt", "--out", "out")
    assert not list(tmp_path.glob("*.csv"))


@pytest.mark.parametrize("name", ["audio-best", "audio-ctx-r", "both-best", "both-quin-reg"])
def test_a_tone_is_refused_unless_forced(name):
    model, inputs = emaflow.load(released(name)), {"audio": (TONE, RATE_HZ)}
    inputs |= {"text": TEXT} if name.startswith("both") else {}
    with pytest.raises(emaflow.EmaflowError, match=r"holds no speech, only tones.*--force"):
        model.predict(**inputs)
    assert "only tones" in model.predict(**inputs, force=True).attrs["warnings"][0]


def test_a_forced_mismatch_is_said_on_the_terminal(capsys):
    assert predict("both-best", "--audio", AUDIO, "--text", OTHER_TEXT, "--out", "x.csv", "--force") == 0
    assert "do not match what is said" in capsys.readouterr().err


def test_arrays_and_lists_give_what_files_do():
    model = emaflow.load(released("both-best"))
    Path("plain.lab").write_text("\n".join(TRANSCRIPT.phones))
    expected = model.predict(audio=AUDIO, labels="plain.lab")
    for samples in (SAMPLES, (SAMPLES * 2**15).astype(np.int16), SAMPLES[None]):
        found = model.predict(audio=(samples, RATE_HZ), labels=list(TRANSCRIPT.phones))
        pd.testing.assert_frame_equal(found, expected)
        assert found.attrs["warnings"] == []


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"audio": SAMPLES, "text": TEXT}, r"Give \(samples, rate_hz\)"),
        ({"audio": AUDIO, "labels": []}, "list of phones"),
        ({"audio": AUDIO, "labels": ["squirrel", "acorns"]}, "knows few of these phones"),
        ({"audio": AUDIO, "text": LABELS}, "is the name of a file"),
    ],
)
def test_arguments_of_the_wrong_kind_are_explained(inputs, message):
    with pytest.raises(emaflow.EmaflowError, match=message):
        emaflow.load(released("both-best")).predict(**inputs)


def test_a_model_of_full_contexts_predicts_from_plain_phones():
    model = emaflow.load(released("both-quin-reg"))
    plain, full = (model.predict(audio=AUDIO, labels=labels) for labels in (TRANSCRIPT.phones, LABELS))
    assert np.abs(plain - full).to_numpy().mean() < 0.1


def test_labels_are_read_as_the_corpus_was():
    """With its tier and its symbol for silence, and with the silences at the edges that they leave out."""
    model, inner = altered("text-best", reading=ReadSettings("Laute", ("QUIET",))), TRANSCRIPT.phones[1:-1]
    write_textgrid(Path("x.TextGrid"), Transcript(("QUIET", *inner, "QUIET"), TRANSCRIPT.boundaries))
    usual = Path("x.TextGrid").read_text()
    Path("y.TextGrid").write_text(usual.replace('"phones"', '"Laute"'))
    expected = model.predict(labels=["sil", *inner, "sil"], duration=3.5)
    for labels in ("x.TextGrid", "y.TextGrid", inner):
        pd.testing.assert_frame_equal(model.predict(labels=labels, duration=3.5), expected)


def test_a_label_file_of_words_is_a_text():
    Path("words.lab").write_text(TEXT)
    model = emaflow.load(released("text-best"))
    pd.testing.assert_frame_equal(model.predict(labels="words.lab"), model.predict(TEXT))


def test_the_channel_is_the_corpus_one_unless_it_is_given():
    model = altered("audio-best", reading=ReadSettings(audio_channel=2))
    stereo = (np.column_stack([SAMPLES, TONE]), RATE_HZ)
    with pytest.raises(emaflow.EmaflowError, match=r"channel 2 holds no speech.*--channel"):
        model.predict(audio=stereo)
    pd.testing.assert_frame_equal(model.predict(audio=stereo, channel=1), model.predict(audio=AUDIO))


def test_a_speaker_is_answered_for_in_their_own_mm():
    maps = {
        name: PlacementMap(name, np.array([mean, 0.0]), UPRIGHT, np.full(2, gain), 5)
        for name, mean, gain in (("ann", 100.0, 2.0), ("bob", -100.0, 0.5))
    }
    model = altered("text-best", space=CommonSpace(maps, Posture(("T1_x", "T1_y"), np.zeros(2), np.eye(2))))
    average, ann = model.predict(TEXT), model.predict(TEXT, speaker="ann")
    assert ann["T1_x"].to_numpy() == pytest.approx(100 + average["T1_x"].to_numpy() / 2)
    assert "average speaker" in str(average.attrs["notes"]) and "average" not in str(ann.attrs["notes"])
    with pytest.raises(emaflow.EmaflowError, match="Did you mean 'ann'"):
        model.predict(TEXT, speaker="anne")


def test_measures_sound_and_intervals_reach_the_files():
    for out in ("x.csv", "x.mat", "x.ssff", "x.html"):
        assert predict("audio-best", "--audio", AUDIO, "--out", out, "--measures", "--uncertainty") == 0
    assert predict("audio-best", "--audio", AUDIO, "--out", "y.html") == 0
    track = pd.read_csv("x.csv")
    speed = np.hypot(*(np.gradient(track[channel], track["time_s"]) for channel in ("T1_x", "T1_y")))
    assert np.corrcoef(track["T1_speed"], speed)[0, 1] > 0.95
    sound = scipy.io.loadmat("x.mat", simplify_cells=True)["x"][0]
    assert sound["SIGNAL"] == pytest.approx(SAMPLES, abs=1e-4)
    assert Path("x.ssff").read_bytes().startswith(b"SSFF")
    assert "audio-best" in Path("y.html").read_text()
    assert Path("x.html").stat().st_size > Path("y.html").stat().st_size


def test_a_saved_model_predicts_the_same_and_replaces_no_other():
    model = emaflow.load(released("text-best"))
    model.save("mine.emaflow")
    pd.testing.assert_frame_equal(emaflow.load("mine.emaflow").predict(TEXT), model.predict(TEXT))
    with pytest.raises(emaflow.EmaflowError, match="force=True"):
        emaflow.load(released("audio-best")).save("mine.emaflow")
    assert emaflow.load("mine.emaflow").info["condition"] == "text-best"
