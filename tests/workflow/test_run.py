import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from corpora import NO_REPORT, contents, copy_demo, plain_phones, run, scores, table, write_config

from emaflow.core.resources import DEMO_CORPUS, ROOT


def test_a_run_shows_progress_then_the_scores_and_where_they_are(finished):
    assert "Engine:     builtin" in finished.printed
    assert "Training HMMs" in finished.printed
    for condition, rmse in scores(finished.out).items():
        assert any(
            line.split()[:3] == [condition, "builtin", f"{rmse:.3f}"]
            for line in finished.printed.splitlines()
        )
        assert (finished.out / "models" / f"{condition}.emaflow").is_file()
        assert next((finished.out / "logs" / "score").glob(f"{condition}-*.log")).read_text()
    assert str(finished.out / "report.html") in finished.printed


def test_the_hmms_learn_and_oracles_are_labelled(finished):
    rows = {row["condition"]: row for row in table(finished.out / "summary.tsv")}
    assert tuple(rows) == finished.conditions
    assert [name for name, row in rows.items() if "oracle" in row["caveats"]] == [
        "text-mono-natural",
        "labels-ctx-r",
    ]
    for name in ("text-mono-natural", "both-quin-reg", "audio-quin", "audio-l-ctx-r", "labels-ctx-r"):
        assert float(rows[name]["rmse_mm"]) < 0.8 * float(rows[name]["mean_baseline_rmse_mm"])


def test_every_prediction_lasts_as_long_as_its_audio(finished):
    for condition in finished.conditions:
        for name in (finished.corpus / "test.txt").read_text().split():
            track = np.genfromtxt(
                finished.out / "predictions" / condition / f"{name}.csv", delimiter=",", names=True
            )
            length_s = soundfile.info(finished.corpus / "audio" / f"{name}.flac").duration
            assert track.dtype.names[:3] == ("time_s", "T3_x", "T3_y")
            assert track["time_s"][-1] == pytest.approx(length_s, abs=0.0101)


def test_snakemake_in_the_checkout_finds_nothing_left_to_do(finished):
    command = [sys.executable, "-m", "snakemake", "--cores", "1", "--configfile", finished.config]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "Nothing to be done" in done.stdout + done.stderr


def test_editing_one_condition_reruns_only_what_depends_on_it(finished, tmp_path):
    out = shutil.copytree(finished.out, tmp_path / "out")
    logs = {path: path.stat().st_mtime_ns for path in (out / "logs").rglob("*.log")}
    edit = {"text-full": {"training": {"mdl_factor": 3}}, "audio-quin": {"rounds": 1}}
    run(write_config(finished.corpus, out, finished.conditions, conditions=edit), NO_REPORT)
    redone = [path for path in (out / "logs").rglob("*.log") if logs.get(path) != path.stat().st_mtime_ns]
    assert all(any(part in path.name for part in ("ema-full", *edit, "summary")) for path in redone)
    before, after = scores(finished.out), scores(out)
    assert {name for name in before if before[name] != after[name]} == set(edit)


def test_shards_change_no_score(finished, tmp_path):
    conditions = ["both-quin-reg"]
    run(write_config(finished.corpus, tmp_path / "out", conditions, shards=2), NO_REPORT)
    assert scores(tmp_path / "out") == pytest.approx(
        {c: scores(finished.out)[c] for c in conditions}, abs=1e-3
    )


def test_untimed_phones_of_an_unknown_set_are_pooled_over_folds(tmp_path):
    corpus = copy_demo(tmp_path / "corpus", 14)
    phones = {
        phone for path in (plain_phones(corpus) / "labels").iterdir() for phone in path.read_text().split()
    }
    for path in (corpus / "labels").iterdir():
        path.write_text(
            "\n".join(p if p == "pau" else f"'{sorted(phones).index(p)}@" for p in path.read_text().split())
        )
    (corpus / "labels" / "sim_0002.lab").write_text("pau\n" + "'1@\n'2@\n" * 200)
    before = contents(corpus)
    printed = run(write_config(corpus, tmp_path / "out", ["both-mono"], split={"kind": "kfold", "folds": 2}))
    (row,) = table(tmp_path / "out" / "summary.tsv")
    assert len(contents(tmp_path / "out" / "predictions")) == 13  # a faulty recording is not drawn
    assert float(row["rmse_mm"]) < float(row["mean_baseline_rmse_mm"])
    assert "at the minimum length" in printed
    assert "(pooled speech)" in printed
    assert "sim_0002" in printed
    assert contents(corpus) == before


def test_prompts_alone_train_text_and_no_phones_at_all_train_audio(tmp_path):
    corpus = copy_demo(tmp_path / "corpus", 14)
    shutil.rmtree(corpus / "labels")
    run(write_config(corpus, tmp_path / "deaf", ["audio-light"], split="none"))
    assert (tmp_path / "deaf" / "models" / "audio-light.emaflow").is_file()
    shutil.copy(DEMO_CORPUS / "prompts.tsv", corpus)
    run(write_config(corpus, tmp_path / "out", ["text-full-natural"]), NO_REPORT)
    assert scores(tmp_path / "out")["text-full-natural"] < 2


def test_bad_files_are_all_named_before_training(tmp_path):
    corpus = copy_demo(tmp_path / "corpus", 7)
    (corpus / "audio" / "sim_0001.flac").write_bytes(b"not audio")
    (corpus / "ema" / "sim_0002.ema").write_bytes(b"")
    (corpus / "labels" / "sim_0003.lab").unlink()
    printed = run(write_config(corpus, tmp_path / "out", ["text-mono"]), succeeds=False)
    assert all(f"sim_000{number}" in printed for number in (1, 2, 3))
    assert "Traceback" not in printed
    assert not (tmp_path / "out" / "logs" / "train_hmms").exists()


@pytest.mark.parametrize("paper", ["ling2010", "benyoussef2009"])
def test_a_papers_config_joins_a_corpus_config_and_runs_whole(tmp_path, paper):
    leaky = {"audio-l-ctx": {"bigram": "corpus"}}
    config = write_config(
        copy_demo(tmp_path / "corpus", 12),
        tmp_path / "out",
        ["text-best"],
        conditions=leaky,
        degraded_recordings=0,
    )
    run(config, "--config", paper, NO_REPORT)
    rows = table(tmp_path / "out" / "summary.tsv")
    assert len(rows) == 20
    for row in rows:
        name = row["condition"]
        assert ("closed test" in row["caveats"]) == name.endswith("-closed")
        assert ("leak" in row["caveats"]) == (name in ("audio-l-ctx", "audio-l-ctx-seen"))
        if not name.startswith("text-") or name.endswith("-natural"):
            assert float(row["rmse_mm"]) < float(row["mean_baseline_rmse_mm"])
