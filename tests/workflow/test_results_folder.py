"""A results folder knows its corpus, and loses neither its results nor the user's files."""

import errno
import fcntl
import shutil
import subprocess
import sys

import pytest
from corpora import NO_REPORT, contents, copy_demo, run, scores, write_config

import emaflow
from emaflow.core.errors import EmaflowError
from emaflow.core.resources import DEMO_CORPUS, ROOT
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from emaflow.jobs.lock import claim


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    run(write_config(copy_demo(folder / "corpus", 10), folder / "out", ["text-mono"]), NO_REPORT)
    return folder


@pytest.fixture
def folder(first_run, tmp_path):
    """A finished run and its corpus, both moved, and without Snakemake's own notes."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
    return tmp_path


def again(folder, *options, conditions=("text-mono",), succeeds=True, **settings):
    config = write_config(folder / "corpus", folder / "out", conditions, **settings)
    return run(config, NO_REPORT, *options, succeeds=succeeds)


def results(folder):
    return {
        name: data
        for name, data in contents(folder / "out").items()
        if name.startswith(("models", "pred", "summ"))
    }


def replace_corpus(folder):
    shutil.rmtree(folder / "corpus")
    for path in copy_demo(folder / "corpus", 20).glob("*/sim_000*"):
        path.unlink()


def test_a_moved_corpus_is_the_same_and_needs_no_work(folder):
    assert "%]" not in again(folder)
    assert not (folder / "out" / "outdated").exists()
    assert str(folder / "corpus") in (folder / "out" / "config.yaml").read_text()


def test_another_corpus_is_refused_unless_forced_and_then_nothing_looks_current(folder):
    before = results(folder)
    replace_corpus(folder)
    assert "holds the results of another corpus" in again(folder, succeeds=False)
    assert results(folder) == before
    again(folder, "--force", conditions=["text-mono-natural"])
    assert [path.name for path in (folder / "out" / "models").iterdir()] == ["text-mono-natural.emaflow"]
    assert not (folder / "out" / "predictions" / "text-mono").exists()
    (outdated,) = (folder / "out" / "outdated").iterdir()
    assert before.items() <= contents(outdated).items()


def test_a_corrected_and_grown_corpus_is_the_same_and_the_users_files_stay(folder):
    own = [
        folder / "out" / name
        for name in (
            "predictions/text-mono/mine.csv",
            "logs/failures/notes",
            "tables/leaves2.tsv",
            "tables/durations.tsv.bak",
            "tables/learning_curve.tsv",
        )
    ]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    (folder / "out" / "tables" / "channels.tsv").write_text("edited")
    (folder / "out" / "config.yaml").write_text("mine")
    for path in DEMO_CORPUS.glob("*/sim_001[1-9].*"):
        shutil.copy(path, folder / "corpus" / path.parent.name)
    (folder / "corpus" / "test.txt").write_text("sim_0010\nsim_0011\n")
    again(folder)
    assert [path.read_text() for path in (*own, folder / "out" / "config.yaml")] == ["mine"] * 6
    assert sorted(contents(folder / "out" / "predictions" / "text-mono")) == [
        "mine.csv",
        "sim_0010.csv",
        "sim_0011.csv",
    ]
    assert next((folder / "out" / "outdated").glob("*/tables/channels.tsv")).read_text() == "edited"
    assert "text-mono" in (folder / "out" / "as-run.config.yaml").read_text()


def test_a_final_model_is_saved_beside_the_evaluation(folder):
    before = results(folder)
    printed = run(write_config(folder / "corpus", folder / "out", ["text-mono"], split="none"))
    final = folder / "out" / "models" / "text-mono.final.emaflow"
    assert str(final) in printed
    assert results(folder) == before | {"models/text-mono.final.emaflow": final.read_bytes()}
    tested = emaflow.load(final.with_name("text-mono.emaflow")).info
    assert (emaflow.load(final).info["recordings"], tested["recordings"]) == (10, 7)
    assert tested["scores"]["rmse_mm"] == scores(folder / "out")["text-mono"]
    assert "%]" not in again(folder)


def test_a_deleted_result_is_written_again_and_an_option_keeps_its_value(folder):
    before = results(folder)
    (folder / "out" / "models" / "text-mono.emaflow").unlink()
    assert "Training" not in again(folder)
    assert "Scoring" in again(folder, "--forcerun", "score")
    assert results(folder) == before


def test_the_written_config_repeats_the_run(first_run):
    assert "%]" not in run(first_run / "out" / "config.yaml", NO_REPORT)


def test_a_dry_run_writes_nothing(folder):
    before = sorted((folder / "out").rglob("*")), contents(folder / "out")
    assert "train_hmms" in again(folder, "--dry-run", conditions=["text-quin"])
    assert (sorted((folder / "out").rglob("*")), contents(folder / "out")) == before
    assert "read_corpus" in again(folder, "-n", "--out", str(folder / "new"))
    assert not (folder / "new").exists()


def test_snakemakes_own_directory_and_report_options_work(folder):
    config = write_config(folder / "corpus", folder / "unused", ["text-mono"], out="../out")
    snakemake = [
        sys.executable,
        "-m",
        "snakemake",
        "--cores",
        "1",
        "--configfile",
        config,
        "-d",
        folder / "start",
    ]
    subprocess.run(snakemake, cwd=ROOT, check=True, capture_output=True)
    assert (folder / "out" / "report.html").exists()
    assert contents(folder / "start").keys() == {
        name for name in contents(folder / "start") if name.startswith(".snakemake")
    }
    subprocess.run([*snakemake, "--report", folder / "jobs.html"], cwd=ROOT, check=True, capture_output=True)
    assert "train_hmms" in (folder / "jobs.html").read_text()


def test_a_file_system_without_flock_holds_results_for_one_run_at_a_time(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    lock = claim(tmp_path)
    with pytest.raises(EmaflowError, match="another run is using this folder"):
        claim(tmp_path)
    lock.release()
    assert claim(tmp_path).is_locked


def test_the_demo_gives_way_to_a_real_run_but_never_replaces_one(folder):
    replace_corpus(folder)
    for path in (folder / "corpus").glob("*/sim_*"):  # saved anew, so that no file is one of the demo's
        path.write_bytes(path.read_bytes() + b"\n" * (path.suffix != ".ema"))
        if path.suffix == ".ema":
            write_track(path.with_suffix(".csv"), load_track(path, CorpusSettings()))
            path.unlink()
    shutil.rmtree(folder / "out")
    demo = [
        sys.executable,
        "-m",
        "emaflow",
        "demo",
        "--out",
        folder / "out",
        "--conditions",
        "text-mono",
        NO_REPORT,
    ]
    subprocess.run(demo, check=True, capture_output=True)
    again(folder)
    before = results(folder)
    assert b"another corpus" in subprocess.run(demo, capture_output=True).stderr
    assert results(folder) == before
