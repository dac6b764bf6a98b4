"""Runs on the real HTS binaries and on a real SLURM, wherever those are at hand."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from corpora import NO_REPORT, copy_demo, plain_phones, run, scores, table, write_config

from emaflow.core.resources import DEMO_CORPUS, ROOT

IPA = {"eh": "ɛ̃", "r": "ʁ", "er": "ø", "ax": "ə", "pau": "__", "hh": "_", "t": "'t", "s": "3+s"}


def has_slurm():
    return (
        bool(shutil.which("sbatch"))
        and b"idle"
        in subprocess.run(["timeout", "5", "sinfo", "--noheader", "--format=%T"], capture_output=True).stdout
    )


@pytest.mark.parametrize("engine", ["builtin", "hts"])
def test_any_symbol_works_and_the_engines_agree(tmp_path, engine):
    if engine == "hts" and not os.environ.get("HTS_BIN"):
        pytest.skip("HTS_BIN is not set")
    folder = tmp_path / "é è"
    corpus = plain_phones(copy_demo(folder / "corpus", 25), IPA)
    conditions = ["audio-l-ctx", "audio-quin", "text-quin"] if engine == "hts" else ["audio-l-ctx"]
    run(write_config(corpus, folder / "builtin", conditions), NO_REPORT)
    assert scores(folder / "builtin")["audio-l-ctx"] < 2.5
    assert "ɛ̃" in (folder / "builtin" / "tables" / "context_classes.tsv").read_text(encoding="utf-8")
    if engine == "hts":
        hts = {"bin_dir": os.environ["HTS_BIN"]}
        run(write_config(corpus, folder / "hts", conditions, engine="auto", hts=hts), NO_REPORT)
        assert {row["engine"] for row in table(folder / "hts" / "summary.tsv")} == {"hts"}
        assert scores(folder / "hts") == pytest.approx(scores(folder / "builtin"), rel=0.01)


@pytest.mark.skipif(not has_slurm(), reason="no SLURM node is idle")
def test_a_cluster_gives_the_same_summary(finished, tmp_path):
    out = tmp_path / "out"
    printed = run(write_config(finished.corpus, out, ["text-full"]), NO_REPORT, "--profile", "slurm")
    assert "SLURM jobid" in printed
    assert len(list((out / "logs" / "accumulate").iterdir())) == 2 * 4
    assert table(out / "summary.tsv") == table(finished.out / "summary.tsv")[:1]


def test_a_wheel_holds_the_whole_workflow(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    demo = [sys.executable, "-m", "emaflow", "demo", "--until", "read_corpus"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    done = subprocess.run(demo, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert str(tmp_path / "site" / "emaflow" / "demo") in done.stderr
    assert list((tmp_path / "results").glob("work/steps/*/corpus"))


@pytest.mark.skipif(not os.environ.get("HTS_BIN"), reason="HTS_BIN is not set")
def test_only_jobs_that_use_hts_ask_a_cluster_for_its_time(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"include: {str(ROOT / 'Snakefile')!r}\n"
        "for each in (rules.train_network, rules.train_hmms):\n"
        "    print('asks', each.rule.name, each.rule.resources['runtime']._value(None, 1))"
    )

    def minutes(engine):
        hts = {"bin_dir": os.environ["HTS_BIN"]}
        config = write_config(DEMO_CORPUS, tmp_path / "out", ["audio-light"], engine=engine, hts=hts)
        command = [sys.executable, "-m", "snakemake", "--dry-run", "--configfile", config]
        printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert printed.returncode == 0, printed.stderr + printed.stdout
        return dict(re.findall(r"asks (\w+) (\d+)", printed.stdout))

    builtin, hts = minutes("builtin"), minutes("hts")
    assert hts["train_network"] == builtin["train_network"]
    assert int(hts["train_hmms"]) > int(builtin["train_hmms"])
