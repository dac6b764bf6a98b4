"""Growing one tree, by HHEd, from a one-state model per context."""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.features.streams import Stream
from emaflow.hmm.engines.hts.mmf import htk_streams, write_models
from emaflow.hmm.engines.hts.questions import name_contexts
from emaflow.hmm.engines.hts.templates import fill
from emaflow.hmm.engines.hts.tree_reader import canonical_tree, read_splits
from emaflow.hmm.engines.hts.workspace import Workspace, failure
from emaflow.hmm.engines.interface import TreeTask
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units
from emaflow.hmm.model.statistics import Moments
from emaflow.hmm.model.trees import Question, Tree


def cluster(
    workspace: Workspace,
    task: TreeTask,
    contexts: Ints,
    questions: Sequence[Question],
    mdl_factor: float,
    min_frames: float,
) -> Tree:
    occupancy = task.moments[0].occupancy
    seen = np.flatnonzero(occupancy > 0)
    names, commands = name_contexts(contexts[seen], questions)
    if not commands:
        return Tree(np.array([-1]), np.array([[-1, -1]]))
    hmms, units = _context_models(task)
    with workspace.job() as job:
        write_models(
            job.folder / "models", hmms, units, dict(zip(seen.tolist(), names, strict=True)), tied=False
        )
        job.write("contexts", names)
        rows = enumerate(zip(names, occupancy[seen].tolist(), strict=True), start=1)
        job.write("stats", (f'{index} "{name}" 1 {frames:.9g}' for index, (name, frames) in rows))
        job.write("config", [fill("cluster.cfg", min_frames=float(min_frames))])
        streams = len(htk_streams(hmms.streams))
        job.write("cluster.hed", [fill("cluster.hed", questions="\n".join(commands), streams=streams)])
        # -r 1 keeps the answers in a bit table, which gives the same tree sooner.
        options = f"-B -C config -r 1 -p -i -m -a {mdl_factor}"
        output = job.run("HHEd", f"{options} -H models -w tied cluster.hed contexts")
        text = job.read("tree", "HHEd", output).decode()
    splits = read_splits(text)
    if text.count('"leaf_') != len(splits) + 1 or not text.rstrip().endswith("}" if splits else '"'):
        raise failure("HHEd", "saved an incomplete tree", output)
    return canonical_tree(splits, contexts[seen], questions)


def _context_models(task: TreeTask) -> tuple[Hmms, Units]:
    streams = tuple(
        Stream(str(index), len(floor), 1, moments.voiced is not None)
        for index, (moments, floor) in enumerate(zip(task.moments, task.floors, strict=True))
    )
    gaussians = {s.name: _unfloored(task.moments[i], task.floors[i]) for i, s in enumerate(streams)}
    rows = np.arange(len(task.moments[0].occupancy))
    units = Units({stream.name: rows[:, None] for stream in streams}, np.zeros_like(rows))
    return Hmms(streams, gaussians, np.array([[0.5]])), units


def _unfloored(moments: Moments, floor: Floats) -> Gaussians:
    """The Gaussians from which HHEd rebuilds these moments.

    They are centred, which changes no split's gain and spares HHEd's single precision.
    """
    tiny = np.finfo(np.float64).tiny
    occupancy = moments.occupancy[:, None]
    frames = np.maximum(occupancy if moments.voiced is None else moments.voiced, tiny)
    mean = moments.total / frames
    variance = np.maximum(moments.squares / frames - mean**2, 0)
    centre = moments.total.sum(axis=0) / frames.sum(axis=0)
    voiced = None if moments.voiced is None else np.minimum(moments.voiced / np.maximum(occupancy, tiny), 1)
    return Gaussians(mean - centre, variance, floor, voiced)
