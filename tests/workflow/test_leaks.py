"""Nothing measured on a test utterance may reach a model, or a prediction that is not labelled an oracle."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile
from corpora import NO_REPORT, QUICK, contents, copy_demo, run, write_config

import emaflow
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track
from emaflow.system.model import load_model, save_model

ORACLES = {"text-mono-natural", "labels-ctx-r"}


def learnt(out, condition):
    """A model's bytes, less its account of the corpus and of its scores."""
    model = replace(load_model(out / "models" / f"{condition}.emaflow"), provenance=None)
    with TemporaryDirectory() as folder:
        save_model(Path(folder, "model"), model)
        return Path(folder, "model").read_bytes()


def rerun(finished, tmp_path, conditions, tamper):
    """The conditions whose predictions change. No model may."""
    corpus, out = shutil.copytree(finished.corpus, tmp_path / "corpus"), tmp_path / "out"
    for name in (corpus / "test.txt").read_text().split():
        tamper(corpus / "ema" / f"{name}.ema", corpus / "labels" / f"{name}.lab")
    run(write_config(corpus, out, conditions), NO_REPORT, "--cores", "1")
    assert [c for c in conditions if learnt(out, c) != learnt(finished.out, c)] == []
    return {
        c
        for c in conditions
        if contents(out / "predictions" / c) != contents(finished.out / "predictions" / c)
    }


def test_the_test_sets_ema_and_label_times_reach_only_the_oracles(finished, tmp_path):
    """The first run had every core and this has one, so it also shows that cores change nothing."""

    def tamper(ema, labels):
        track = load_track(ema, CorpusSettings())
        write_track(ema, Track(track.times, track.channels, track.positions[::-1] * 1.2 + 3))
        rows = [line.split() for line in labels.read_text().splitlines()]
        edges = np.linspace(0, int(rows[-1][1]), len(rows) + 1).astype(int)
        labels.write_text("".join(f"{edges[i]} {edges[i + 1]} {row[2]}\n" for i, row in enumerate(rows)))

    assert rerun(finished, tmp_path, finished.conditions, tamper) == ORACLES


def test_the_test_sets_phones_reach_no_audio_condition(finished, tmp_path):
    def tamper(_, labels):
        labels.write_text(labels.read_text().replace("-ax+", "-zh+").replace("-t+", "-oy+"))

    conditions = [condition for condition in finished.conditions if condition.startswith("audio-")]
    assert rerun(finished, tmp_path, conditions, tamper) == set()


def test_nothing_of_a_folds_test_side_reaches_its_models_under_k_fold_and_from_prompts(tmp_path):
    root = copy_demo(tmp_path / "corpus", 16)
    shutil.rmtree(root / "labels")
    shutil.copy(DEMO_CORPUS / "prompts.tsv", root)
    split = {"kind": "kfold", "folds": 4}

    def models(out):
        corpus = emaflow.read_corpus(root)
        for condition in ("both-mono", "both-light"):
            model = emaflow.train(corpus, condition, fold=2, split=split, training=QUICK, engine="builtin")
            model.save(out / "models" / f"{condition}.emaflow")
            yield learnt(out, condition)
        seen = model.model.provenance.trained_on
        yield [name for name, r in corpus.records.recordings.items() if r.audio_digest not in seen]

    before = list(models(tmp_path / "before"))
    assert len(before[-1]) == 4
    for name in before[-1]:
        samples, rate_hz = soundfile.read(audio := root / "audio" / f"{name}.flac")
        soundfile.write(audio, samples[::-1], rate_hz)
        track = load_track(ema := root / "ema" / f"{name}.ema", CorpusSettings())
        write_track(ema, Track(track.times, track.channels, track.positions[::-1]))
    assert list(models(tmp_path / "after")) == before
