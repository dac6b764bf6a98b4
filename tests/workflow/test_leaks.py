"""Nothing measured on a test utterance may reach a model, or a prediction that is not labelled an oracle."""

import shutil

import numpy as np
from corpora import NO_REPORT, contents, run, write_config

from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track

ORACLES = {"text-mono-natural", "labels-ctx-r"}


def rerun(finished, tmp_path, conditions, tamper):
    """The conditions whose predictions change. No model may."""
    corpus, out = shutil.copytree(finished.corpus, tmp_path / "corpus"), tmp_path / "out"
    for name in (corpus / "test.txt").read_text().split():
        tamper(corpus / "ema" / f"{name}.ema", corpus / "labels" / f"{name}.lab")
    run(write_config(corpus, out, conditions), NO_REPORT, "--cores", "1")
    models = contents(finished.out / "models")
    assert [name for name, model in contents(out / "models").items() if model != models[name]] == []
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
