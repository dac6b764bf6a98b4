"""Runs on the real HTS binaries and on a real SLURM, wherever those are at hand."""

import os
import shutil
import subprocess

import pytest
from corpora import NO_REPORT, copy_demo, plain_phones, run, scores, table, write_config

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
