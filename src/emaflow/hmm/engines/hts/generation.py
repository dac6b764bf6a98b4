"""Trajectories for given state durations, by HMGenS."""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.query import Recognition
from emaflow.features.deltas import WINDOWS
from emaflow.features.streams import EMA, Stream
from emaflow.hmm.engines.hts.labels import state_labels, unit_names
from emaflow.hmm.engines.hts.mmf import write_models
from emaflow.hmm.engines.hts.templates import fill
from emaflow.hmm.engines.hts.workspace import FRAME_PERIOD, Job, Workspace, failure
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.mlpg import mlpg


def generate(workspace: Workspace, hmms: Hmms, units: Units, paths: Sequence[Recognition]) -> list[Floats]:
    # HMGenS crashes on an utterance of one phone.
    longer = [path for path in paths if len(path.units) > 1]
    generated = iter(_run(workspace, hmms.only(EMA), units, longer) if longer else ())
    return [next(generated) if len(path.units) > 1 else _lone_phone(hmms, units, path) for path in paths]


def _lone_phone(hmms: Hmms, units: Units, path: Recognition) -> Floats:
    rows = np.repeat(units.leaves[EMA][path.units].ravel(), path.durations.ravel())
    gaussians = hmms.gaussians[EMA]
    return mlpg(gaussians.mean[rows], gaussians.variance[rows], hmms.stream(EMA).windows)


def _run(workspace: Workspace, hmms: Hmms, units: Units, paths: Sequence[Recognition]) -> list[Floats]:
    stream = hmms.stream(EMA)
    names = unit_names(path.units for path in paths)
    with workspace.job() as job:
        write_models(job.folder / "models", hmms, units, names, tied=True)
        job.write("units", names.values())
        _write_config(job, stream)
        for index, path in enumerate(paths):
            job.write(f"r{index}.lab", state_labels(path))
        job.write("labels.scp", (f"r{index}.lab" for index in range(len(paths))))
        (job.folder / "new").mkdir()
        output = job.run("HMGenS", f"-B -C config -s -f {FRAME_PERIOD} -H models -S labels.scp -M new units")
        files = [job.read(f"new/r{index}.ema", "HMGenS", output) for index in range(len(paths))]
    if any(
        len(data) != 4 * stream.order * path.durations.sum() for data, path in zip(files, paths, strict=True)
    ):
        raise failure("HMGenS", "wrote a trajectory of the wrong length", output)
    return [np.frombuffer(data, ">f4").reshape(-1, stream.order).astype(np.float64) for data in files]


def _write_config(job: Job, stream: Stream) -> None:
    files = [f"window{index}" for index in range(stream.windows)]
    for name, window in zip(files, WINDOWS, strict=False):
        # A static window padded with zeros would reach past the edges, where HMGenS would drop it.
        weights = np.trim_zeros(window).tolist()
        job.write(name, [" ".join(map(str, [len(weights), *weights]))])
    config = fill("generate.cfg", order=stream.order, windows=stream.windows, window_files=" ".join(files))
    job.write("config", [config])
