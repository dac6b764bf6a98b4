"""Run both engines on a corpus's training set, and print how closely they agree.

HTS_BIN=FOLDER PYTHONPATH=tests python -m hts.measure_agreement CORPUS
"""

import os
import sys
from pathlib import Path

import numpy as np

from emaflow.engines.builtin.engine import BuiltinEngine
from emaflow.engines.hts.engine import HtsEngine
from hts import outputs
from hts.sample import draw_sample
from hts.work import Work

GENERATED_UTTERANCES = 30


def report(sample, layout):
    work = Work(sample, layout)
    engines = BuiltinEngine(), HtsEngine(Path(os.environ["HTS_BIN"]))

    def both(step, *arguments):
        return [step(engine, work, *arguments) for engine in engines]

    print(f"{layout}: {len(work.utterances)} utterances, {len(work.frames['ema'])} frames")
    for name, step in outputs.TRAINING_STEPS.items():
        gaps = outputs.distances(*both(step))
        print(f"{name}: {(gaps <= 0.001).sum()} of {len(gaps)} within 0.001 sd, worst {gaps.max():.2g}")
    same = outputs.same_boundaries(*both(outputs.aligned))
    print(f"align: {same.sum()} of {len(same)} boundaries identical")
    same = list(map(outputs.same_record, *both(outputs.decoded)))
    print(f"decode: {sum(same)} of {len(same)} paths identical")
    print(f"generate: worst {abs(np.subtract(*both(outputs.generated, GENERATED_UTTERANCES))).max():.2g} mm")
    for kind in outputs.TREE_KINDS if layout == "ling" else []:
        pairs = [both(outputs.tree, kind, state) for state in range(1 if kind == "duration" else work.states)]
        builtin, hts = np.sum([[tree.leaves for tree in pair] for pair in pairs], axis=0)
        same = sum(outputs.same_record(*pair) for pair in pairs)
        print(f"{kind} trees: {builtin} leaves against HHEd's {hts}; {same} of {len(pairs)} identical")


if __name__ == "__main__":
    report(draw_sample(sys.argv[1]), "ling")
