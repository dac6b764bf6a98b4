"""Filling a results folder with a sampled corpus and its features, so that a run starts after extraction."""

from collections.abc import Mapping
from contextlib import chdir
from typing import Any

import numpy as np

from benchmarks.synthetic import CHANNELS, FRAME_S, generate
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.records import Corpus, Recording
from emaflow.experiment.analyses import Analysis
from emaflow.jobs.run import Run

PAPER_TRAIN, PAPER_TEST = 1200, 63


def sample_into(config: Mapping[str, Any], scale: float) -> None:
    """Run with this config, and Snakemake finds these files in place of those of the corpus that it names."""
    train, test = round(PAPER_TRAIN * scale), round(PAPER_TEST * scale)
    any_sound = min((DEMO_CORPUS / "audio").iterdir())  # only the checks and the report's player open it
    run, recordings = Run(config), {}
    run.settings.out.mkdir(parents=True)
    with chdir(run.settings.out):
        analyses = run.workspace.context().analyses
        for utterance in generate(train + test):
            name, statics, transcript = utterance.id, utterance.statics, utterance.transcript
            times = np.arange(len(statics["ema"])) * FRAME_S
            track = Track(times, CHANNELS, statics["ema"].astype(np.float64))
            recordings[name] = recording = Recording(
                name, any_sound, float(times[-1]), track, transcript, utterance.text, name,
                audio_digest=name,
                speech_s=(transcript.boundaries[1], transcript.boundaries[-2]),
                mfcc=statics["lsf"][::2, -13:].copy(),
            )  # fmt: skip
            features = {"lsf": statics["lsf"], "f0": statics["f0"]}
            analyses.put(analyses.path(recording, Analysis("lsf")), [features])
        tested = tuple(recordings)[train:]
        run.workspace.save_corpus(Corpus(recordings, CHANNELS, (), False, tested, None, True, "sampled"))
