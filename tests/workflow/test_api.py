"""The library does what a run does; and the commands that look at its results."""

import shutil
import subprocess
import sys

import pandas
import pytest
import yaml
from corpora import NO_REPORT, QUICK, copy_demo, run, scores, table, write_config

import emaflow
from emaflow.cli.main import main


@pytest.fixture(scope="module")
def corpus(finished):
    return emaflow.read_corpus(finished.corpus)


@pytest.mark.parametrize("condition", ["both-quin-reg", "audio-l-ctx-r", "text-best", "both-light"])
def test_a_model_trained_in_python_predicts_exactly_as_the_runs(finished, corpus, tmp_path, condition):
    emaflow.train(corpus, condition, training=QUICK, engine="builtin").save(tmp_path / "model")
    given = {
        "audio": finished.corpus / "audio" / "sim_0025.flac",
        "labels": finished.corpus / "labels" / "sim_0025.lab",
    }
    given.pop({"text": "audio", "audio": "labels"}.get(condition.split("-")[0]), None)
    ours, theirs = (
        emaflow.load(path) for path in (tmp_path / "model", finished.out / "models" / f"{condition}.emaflow")
    )
    pandas.testing.assert_frame_equal(ours.predict(**given), theirs.predict(**given), check_exact=True)
    assert ours.info == theirs.info | {"scores": {}}


def test_a_condition_may_be_a_dict_and_its_mistakes_are_named(corpus):
    model = emaflow.train(corpus, {"like": "text-mono", "training": {"monophone_passes": 1}}, split="none")
    assert (model.info["recordings"], model.info["settings"]["training"]["monophone_passes"]) == (25, 1)
    with pytest.raises(emaflow.EmaflowError, match="rounds would have no effect"):
        emaflow.train(corpus, {"like": "text-mono", "rounds": 2})
    with pytest.raises(emaflow.EmaflowError, match="fold=1 to fold=5"):
        emaflow.train(corpus, "text-mono", split="kfold")
    with pytest.raises(emaflow.EmaflowError, match="Did you mean 'plane'"):
        emaflow.read_corpus(".", plain=("x", "z"))


def test_findings_are_those_of_the_run(finished, corpus):
    listed = table(finished.out / "findings.tsv")
    assert listed
    assert list(corpus.findings["cause"]) == [row["cause"] for row in listed]


def test_a_folder_or_tables_score_as_in_the_run(finished, corpus, tmp_path, capsys):
    folder, expected = finished.out / "predictions" / "audio-quin", scores(finished.out)["audio-quin"]
    tables = {path.stem: pandas.read_csv(path) for path in folder.iterdir()}
    for given in (folder, tables):
        scored = emaflow.score(corpus, given)
        assert list(scored.columns) == list(table(finished.out / "summary.tsv")[0])
        assert scored["rmse_mm"].item() == pytest.approx(expected, abs=2e-4)
    short = shutil.copytree(folder, tmp_path / "short", ignore=shutil.ignore_patterns("sim_0024.csv"))
    assert (
        main(["score", str(finished.corpus), str(folder), str(short), "--out", str(tmp_path / "s.tsv")]) == 0
    )
    assert "sim_0024" in capsys.readouterr().err
    whole, lacking = table(tmp_path / "s.tsv")
    assert float(lacking["rmse_mm"]) > float(whole["rmse_mm"]) == pytest.approx(expected, abs=2e-4)
    assert main(["score", str(finished.corpus), str(folder), "--out", str(tmp_path / "s.tsv")]) == 1


def test_info_says_what_a_model_is_and_names_no_folder(finished, capsys):
    model = finished.out / "models" / "both-light.emaflow"
    assert main(["info", str(model)]) == 0
    facts = yaml.safe_load(capsys.readouterr().out)
    assert (facts["corpus"], facts["recordings"], facts["plane"]) == ("a corpus", 22, ["x", "y"])
    assert (facts["sensors"][0], facts["version"]) == ("T3", emaflow.__version__)
    assert facts["scores"]["rmse_mm"] == scores(finished.out)["both-light"]
    assert str(finished.out.parents[1]).encode() not in model.read_bytes()


def test_a_run_compares_other_tools_and_labels_what_the_test_set_reached(finished, tmp_path, monkeypatch):
    """The base trained on the first 22 recordings, and this corpus tests on three of them."""
    monkeypatch.chdir(tmp_path)
    root = copy_demo(tmp_path / "corpus", 12)
    shutil.copy(finished.out / "models" / "audio-light.emaflow", "base.emaflow")
    for name in (root / "test.txt").read_text().split():
        assert main(["convert", str(root / "ema" / f"{name}.ema"), f"theirs/{name}.csv"]) == 0
    conditions = {
        "adapted": {"like": "audio-light", "adapt_from": "base.emaflow"},
        "theirs": {"predictions": "theirs"},
    }
    (tmp_path / "paper.yaml").write_text("learning_curve: [0.6]\n")
    run(write_config(root, tmp_path / "out", conditions, conditions=conditions), "--config", "paper.yaml")
    rows = {row["condition"]: row for row in table(tmp_path / "out" / "summary.tsv")}
    assert {name: row["caveats"] for name, row in rows.items()} == {
        "adapted": "leak",
        "theirs": "",
        "adapted@60": "leak",
    }
    assert float(rows["theirs"]["rmse_mm"]) < 0.001
    assert "theirs" in {row["other"] for row in table(tmp_path / "out" / "tables" / "comparisons.tsv")}
    assert str(tmp_path).encode() not in (tmp_path / "out" / "models" / "adapted.emaflow").read_bytes()


def test_an_oracle_that_finds_no_natural_durations_is_counted(tmp_path):
    root = copy_demo(tmp_path / "corpus", 12)
    assert main(["convert", str(root / "ema" / "sim_0012.ema"), str(tmp_path / "track.csv")]) == 0
    (root / "ema" / "sim_0012.ema").unlink()
    pandas.read_csv(tmp_path / "track.csv").assign(T3_x=None, T3_y=None).to_csv(
        root / "ema" / "sim_0012.csv", index=False
    )
    run(write_config(root, tmp_path / "out", ["text-mono-natural"]), NO_REPORT)
    assert table(tmp_path / "out" / "summary.tsv")[0]["without_oracle"] == "1"
    problems = table(tmp_path / "out" / "tables" / "problems.tsv")
    assert [row["item"] for row in problems if "oracle" in row["problem"]] == ["sim_0012"]


def test_importing_any_module_changes_nothing_in_the_process():
    script = """
import gc, logging, os, pkgutil, importlib, emaflow
def state():
    return os.environ["OPENBLAS_NUM_THREADS"], gc.get_threshold(), logging.root.handlers[:]
os.environ["OPENBLAS_NUM_THREADS"] = "8"
before = state()
for module in pkgutil.walk_packages(emaflow.__path__, "emaflow."):
    if not module.name.endswith("__main__"):
        importlib.import_module(module.name)
assert state() == before and not logging.getLogger("emaflow").handlers
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_cores_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["demo", "--cores", "0"])
    assert "Give 1 or more" in capsys.readouterr().err


def test_a_closed_pipe_is_no_traceback(finished):
    check = subprocess.Popen(
        [sys.executable, "-m", "emaflow", "check", finished.corpus],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    check.stdout.close()
    assert b"Error" not in check.stderr.read()
    assert check.wait() == 141
