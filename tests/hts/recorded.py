"""What the real binaries made of a stored sample of the demo corpus. `record.py` writes it."""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import pytest
from hts.outputs import Training
from hts.work import Sample, Work

from emaflow.core import store
from emaflow.core.arrays import Ints, Singles
from emaflow.core.query import Recognition
from emaflow.hmm.engines.hts.engine import HtsEngine
from emaflow.hmm.model.trees import Tree

FIXTURES = Path(__file__).parent / "fixtures"
SAMPLE = FIXTURES / "sample.safetensors"
RAW = FIXTURES / "raw"
GENERATED_UTTERANCES = 1
TREE_STATE = 2

needs_hts = pytest.mark.skipif(not os.environ.get("HTS_BIN"), reason="HTS_BIN is not set")


@dataclass(frozen=True, eq=False)
class Recorded:
    training: dict[str, Training]
    durations: Ints
    recognitions: list[Recognition]
    trajectories: Singles
    trees: dict[str, Tree]


def hts_engine(threads=1):
    return HtsEngine(Path(os.environ["HTS_BIN"]), threads)


@cache
def work(layout):
    return Work(store.load(SAMPLE, Sample), layout)


@cache
def recorded(layout):
    return store.load(FIXTURES / f"{layout}.safetensors", Recorded)


def excerpt(utterance, first, last):
    """The phones from `first` up to `last`, as an utterance."""
    boundaries = utterance.boundaries[first : last + 1]
    statics = {name: values[boundaries[0] : boundaries[-1]] for name, values in utterance.statics.items()}
    return replace(
        utterance, statics=statics, units=utterance.units[first:last], boundaries=boundaries - boundaries[0]
    )


def too_short(utterance, frames=4):
    return replace(
        utterance,
        id="too short",
        statics={name: values[:frames] for name, values in utterance.statics.items()},
    )


def small_call(engine, name):
    """One run of one tool. Its files and its trace are kept as they are, in a folder of `RAW`."""
    w = work("ling")
    spoken = excerpt(w.utterances[0], 2, 5)
    utterances = [too_short(spoken), spoken]
    phone = excerpt(w.phone_utterances[0], 4, 5)
    calls = {
        "initialise": lambda: engine.initialise(w.phone_hmms, w.phone_units, [phone], 1),
        "tied": lambda: engine.accumulate(w.hmms, w.units, utterances),
        "untied": lambda: engine.accumulate(w.hmms, w.units, utterances, untied=True),
        "cluster": lambda: engine.cluster(w.tree_task(["f0"], 0), w.contexts, w.questions, 1.0, 10),
        "decode": lambda: engine.decode(
            w.phone_hmms, w.phone_units, w.network(), [u.statics for u in utterances], 2000.0
        ),
        "generate": lambda: engine.generate(
            w.hmms, w.units, [Recognition(spoken.units, w.paths[0].durations[2:5])]
        ),
    }
    return calls[name]()


SMALL_CALLS = ("initialise", "tied", "untied", "cluster", "decode", "generate")
