"""Record the fixtures again with the real binaries.

HTS_BIN=FOLDER PYTHONPATH=tests python -m hts.record

The stored sample is kept. Delete it first to draw it afresh from the demo corpus.
"""

import shutil
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from hts import outputs
from hts.recorded import (
    FIXTURES,
    GENERATED_UTTERANCES,
    RAW,
    SAMPLE,
    SMALL_CALLS,
    TREE_STATE,
    Recorded,
    hts_engine,
    small_call,
    work,
)
from hts.sample import draw_sample
from hts.work import LAYOUTS

from emaflow.core import store
from emaflow.core.resources import DEMO_CORPUS
from emaflow.hmm.engines.hts.workspace import Job

# A few columns of each stream, and the quinphone with four linguistic fields, keep the files small.
COLUMNS = {"lsf": [1, 8, 40], "f0": [0], "ema": [1, 5, 11]}
UTTERANCES, FIELDS = 6, 9


def record_sample():
    sample = draw_sample(DEMO_CORPUS, UTTERANCES, FIELDS)
    narrow = [
        replace(u, statics={name: u.statics[name][:, columns] for name, columns in COLUMNS.items()})
        for u in sample.utterances
    ]
    store.save(SAMPLE, replace(sample, utterances=narrow))


def record_outputs(engine, layout):
    w = work(layout)
    training = {name: step(engine, w).well_filled() for name, step in outputs.TRAINING_STEPS.items()}
    kinds = outputs.TREE_KINDS if layout == "ling" else ()
    record = Recorded(
        training,
        outputs.aligned(engine, w),
        outputs.decoded(engine, w),
        outputs.generated(engine, w, GENERATED_UTTERANCES).astype(np.float32),
        {kind: outputs.tree(engine, w, kind, TREE_STATE) for kind in kinds},
    )
    store.save(FIXTURES / f"{layout}.safetensors", record)


def record_raw(engine, name):
    read = Job.read

    def keep(job, file, tool, output):
        data = read(job, file, tool, output)
        (RAW / name / file).parent.mkdir(parents=True, exist_ok=True)
        (RAW / name / file).write_bytes(data)
        (RAW / name / "trace").write_text(output.replace(f"{job.binaries}/", ""))
        return data

    with patch.object(Job, "read", keep):
        small_call(engine, name)


if __name__ == "__main__":
    engine = hts_engine()
    if not SAMPLE.exists():
        record_sample()
    for layout in LAYOUTS:
        record_outputs(engine, layout)
    shutil.rmtree(RAW, ignore_errors=True)
    for name in SMALL_CALLS:
        record_raw(engine, name)
