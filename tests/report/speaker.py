"""Recordings of the simulated demo speaker."""

from pathlib import Path

import emaflow
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.text.labels import read_transcript

DEMO = Path(emaflow.__file__).with_name("demo")


def demo_recording(name):
    track = load_track(DEMO / "ema" / f"{name}.ema", CorpusSettings())
    return track, read_transcript(DEMO / "labels" / f"{name}.lab")
