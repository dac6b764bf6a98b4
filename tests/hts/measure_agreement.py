"""Run both engines on a corpus's training set, and print how closely they agree.

HTS_BIN=FOLDER PYTHONPATH=tests python -m hts.measure_agreement CORPUS
"""

import os
import sys
from pathlib import Path

import numpy as np
from hts import outputs
from hts.sample import draw_sample
from hts.work import Work

from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.hts.engine import HtsEngine
from emaflow.hmm.model.update import update

GENERATED_UTTERANCES = 30


def report(sample, layout):
    work = Work(sample, layout)
    engines = BuiltinEngine(), HtsEngine(Path(os.environ["HTS_BIN"]))

    def both(step, *arguments):
        return [step(engine, work, *arguments) for engine in engines]

    def report_alignment(name):
        same = outputs.same_boundaries(*both(outputs.aligned))
        print(f"{name}: {same.sum()} of {len(same)} boundaries identical")

    print(f"{layout}: {len(work.utterances)} utterances, {len(work.frames['ema'])} frames")
    for name, step in outputs.TRAINING_STEPS.items():
        gaps = outputs.distances(*both(step))
        print(f"{name}: {(gaps <= 0.001).sum()} of {len(gaps)} within 0.001 sd, worst {gaps.max():.2g}")
    report_alignment("align, starting model")
    same = list(map(outputs.same_record, *both(outputs.decoded)))
    print(f"decode: {sum(same)} of {len(same)} paths identical")
    print(f"generate: worst {abs(np.subtract(*both(outputs.generated, GENERATED_UTTERANCES))).max():.2g} mm")
    for kind in outputs.TREE_KINDS if layout == "ling" else []:
        pairs = [both(outputs.tree, kind, state) for state in range(1 if kind == "duration" else work.states)]
        builtin, hts = np.sum([[tree.leaves for tree in pair] for pair in pairs], axis=0)
        same = sum(outputs.same_record(*pair) for pair in pairs)
        print(f"{kind} trees: {builtin} leaves against HHEd's {hts}; {same} of {len(pairs)} identical")
    for _ in range(outputs.PASSES):
        work.hmms = update(work.hmms, engines[0].accumulate(work.hmms, work.units, work.utterances))
    report_alignment(f"align, after {outputs.PASSES} passes")


if __name__ == "__main__":
    report(draw_sample(sys.argv[1]), "ling")
