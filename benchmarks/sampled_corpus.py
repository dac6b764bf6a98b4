"""Filling a results folder with a sampled corpus and its features, so that a run starts after extraction."""

from pathlib import Path

import numpy as np

from benchmarks.synthetic import CHANNELS, FRAME_S, generate
from emaflow.config.plan import Plan
from emaflow.config.settings import load_settings
from emaflow.core import store
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.records import Corpus, Recording
from emaflow.text.frontend import FrontEnd

PAPER_TRAIN, PAPER_TEST = 1200, 63


def sample_into(out: Path, scale: float) -> None:
    """Run on the demo corpus with this `out`, and Snakemake finds these files in place of its own."""
    train, test = round(PAPER_TRAIN * scale), round(PAPER_TEST * scale)
    any_sound = min((DEMO_CORPUS / "audio").iterdir())  # only the report's player opens it
    recordings, features = {}, {"lsf": {}, "mfcc": {}}
    for utterance in generate(train + test):
        name, statics = utterance.id, utterance.statics
        times = np.arange(len(statics["ema"])) * FRAME_S
        track = Track(times, CHANNELS, statics["ema"].astype(np.float64))
        recordings[name] = Recording(
            name, any_sound, times[-1], track, utterance.transcript, utterance.text, name
        )
        features["lsf"][name] = {"lsf": statics["lsf"], "f0": statics["f0"]}
        features["mfcc"][name] = {"mfcc": statics["lsf"][::2, -13:].copy()}
    names = tuple(recordings)
    store.save(
        out / "work/corpus", Corpus(recordings, CHANNELS, (), False, names[train:], None, True, "sampled")
    )
    store.save(out / "work/front_end", FrontEnd())
    plan = Plan(load_settings({"out": str(out), "engine": "builtin"}))
    for kind, by_name in features.items():
        batches = plan.batches(kind)
        for batch in range(batches):
            part = {name: by_name[name] for name in names[batch::batches]}
            store.save(out / f"work/features/{kind}/{batch}-of-{batches}", part)
