"""Small files as people save them, each through the command that reads it.

They are model-written, after public reports and the formats' specifications. Their audio is simulated.
"""

import shutil
from pathlib import Path

import numpy as np
import pandas
import pytest
from corpora import copy_demo

import emaflow
from emaflow.cli.main import main
from emaflow.config.documents import complete
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.survey import survey
from emaflow.formats.documents import read_document
from emaflow.formats.prompts import read_prompts
from emaflow.text.frontend import load_front_end
from emaflow.text.labels import read_transcript

CASES = Path(__file__).parent
RELEASED = CASES.parent / "predict" / "released" / "format-1"


@pytest.fixture
def command(capsys):
    def command(*arguments, status=0):
        """What it printed."""
        assert main(list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    return command


@pytest.fixture
def predict(command, tmp_path):
    def predict(model, option, case):
        out = tmp_path / f"{Path(case).stem}.csv"
        printed = command("predict", RELEASED / f"{model}.emaflow", option, CASES / case, "--out", out)
        return pandas.read_csv(out), printed

    return predict


@pytest.mark.parametrize("name", ["twice.txt", "speaker.txt"])
def test_an_extra_column_is_not_spoken(name):
    plain = read_prompts(CASES / "prompts" / "plain.txt")
    assert plain["sim_0004"] == "If you agree, sign at the bottom."
    assert read_prompts(CASES / "prompts" / name) == plain


def test_a_remark_is_not_spoken():
    assert read_prompts(CASES / "prompts" / "remark.tsv") == {
        "sim_0001": "Hello there.",
        "sim_0002": "Good day.",
    }


def test_an_id_in_a_note_is_not_tested(tmp_path):
    root = copy_demo(tmp_path / "corpus", 8)
    shutil.copy(CASES / "prompts" / "test-with-notes.txt", root / "test.txt")
    assert survey(CorpusSettings(root=root), load_front_end({})).listed_test == ("sim_0005",)


def test_the_likeliest_pronunciation_wins():
    front_end = load_front_end({"lexicon": str(CASES / "lexicons" / "probabilities.dict")})
    assert " ".join(front_end.read("asked them").transcript().phones[1:-1]) == "ae s k t dh eh m"


def test_two_words_in_one_entry_are_refused():
    with pytest.raises(emaflow.EmaflowError, match="line 1 is not one word"):
        load_front_end({"lexicon": str(CASES / "lexicons" / "two-words.txt")})


def test_a_textgrid_may_start_late(predict):
    late, zero = (predict("text-best", "--labels", f"labels/{name}.TextGrid")[0] for name in ("late", "zero"))
    assert late.time_s.iloc[-1] == pytest.approx(1.2, abs=0.011)
    pandas.testing.assert_frame_equal(late, zero)


def test_sampas_capitals_are_not_arpabet(command, predict, tmp_path):
    model, shut = RELEASED / "text-best.emaflow", CASES / "labels" / "shut.lab"
    assert "not S V" in command("predict", model, "--labels", shut, "--out", tmp_path / "a.csv", status=1)
    assert "never occurred" not in predict("text-best", "--labels", "labels/svt.lab")[1]


@pytest.mark.parametrize(
    ("name", "phones", "times"),
    [
        ("comment.TextGrid", "a b", [0, 0.5, 1]),
        ("opening.lab", "sil m iy", [0, 0.4, 0.5, 0.7]),
        ("enter.rec", "sil a sil", [0, 0.1, 0.2, 0.3]),
        ("quoted.lab", "sil a sil", [0, 0.1, 0.2, 0.3]),
        ("htk_written.mlf", "sil ʁ 9 2 ɛ̃ a sil", np.arange(8) / 10),
        ("alts.lab", "a b", [0, 0.1, 0.2]),
    ],
)
def test_labels(name, phones, times):
    transcript = read_transcript(CASES / "labels" / name)
    assert " ".join(transcript.phones) == phones
    np.testing.assert_allclose(transcript.boundaries, times)


def test_every_recording_of_a_folder_gets_a_track(command, tmp_path):
    printed = command(
        "predict", RELEASED / "audio-best.emaflow", "--audio", CASES / "audio", "--out", tmp_path
    )
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["beep-left", "one", "two"]
    assert pandas.read_csv(tmp_path / "two.csv").time_s.iloc[-1] == pytest.approx(1, abs=0.1)
    assert "channel 2" in printed


@pytest.mark.parametrize(
    ("name", "frames", "rate_hz", "sensor", "first"),
    [
        ("take1.tip", 100, 200, "tip", [12, 0.5, 2]),
        ("ndi-other-clock.tsv", 20, 100, "Ch2", [30, -5, 1]),
        ("aux.ema", 2, 200, "T1", [1, 2]),
    ],
)
def test_ema(command, tmp_path, name, frames, rate_hz, sensor, first):
    command("convert", CASES / "ema" / name, tmp_path / "a.csv")
    table = pandas.read_csv(tmp_path / "a.csv")
    np.testing.assert_allclose(table.time_s.diff()[1:], np.full(frames - 1, 1 / rate_hz))
    assert table.filter(like=sensor).iloc[0].tolist() == first


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("repeated-key", "line 4 repeats the key corpus.exclude of line 3"),
        ("nan", "training.mdl_factor as .nan"),
        ("date", "2024-13-01: the corpus does not exist"),
        ("recursive", "corpus.sensors puts inside itself"),
    ],
)
def test_a_bad_config_gets_a_message(command, name, message):
    assert message in command("check", "--config", CASES / "configs" / f"{name}.yaml", status=1)


def test_an_exponent_needs_no_point():
    assert complete(read_document(CASES / "configs" / "exp.yaml"))["training"]["network_effort"] == 0.1
