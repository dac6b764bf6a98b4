"""Alignment and decoding, by HVite."""

import math
from collections.abc import Mapping, Sequence

from emaflow.core.arrays import Ints, Singles
from emaflow.core.query import Recognition
from emaflow.hmm.engines.hts.labels import master_labels, read_paths, unit_names
from emaflow.hmm.engines.hts.lattice import lattice, trim
from emaflow.hmm.engines.hts.mmf import write_models
from emaflow.hmm.engines.hts.templates import fill
from emaflow.hmm.engines.hts.workspace import Job, Workspace, failure
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.model.graph import JUNCTION, DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units

NO_PATH = "No tokens survived"


def align(
    workspace: Workspace, hmms: Hmms, units: Units, utterances: Sequence[Utterance], *, first_beam: float
) -> list[Ints | None]:
    durations: list[Ints | None] = [None] * len(utterances)
    for beam in (first_beam, float("inf")):
        pending = [index for index, found in enumerate(durations) if found is None]
        if not pending:
            break
        sequences = [utterances[index].units for index in pending]
        statics = [utterances[index].statics for index in pending]
        with workspace.job() as job:
            _write_vocabulary(job, hmms, units, unit_names(sequences))
            job.write("labels.mlf", master_labels(sequences))
            paths = _search(workspace, job, hmms, statics, "-a -I labels.mlf", beam)
        for index, path in zip(pending, paths, strict=True):
            durations[index] = None if path is None else path.durations
    return durations


def decode(
    workspace: Workspace,
    hmms: Hmms,
    units: Units,
    graph: DecodingGraph,
    statics: Sequence[Mapping[str, Singles]],
    beam: float,
) -> list[Recognition | None]:
    graph = trim(graph)
    if not len(graph.source):
        return [None] * len(statics)
    with workspace.job() as job:
        _write_vocabulary(job, hmms, units, unit_names([graph.unit[graph.unit != JUNCTION]]))
        job.write("network.slf", [lattice(graph)])
        return _search(workspace, job, hmms, statics, "-w network.slf -s 1 -p 0", beam)


def _write_vocabulary(job: Job, hmms: Hmms, units: Units, names: Mapping[int, str]) -> None:
    write_models(job.folder / "models", hmms, units, names, tied=True)
    job.write("units", names.values())
    job.write("words", (f"{name} {name}" for name in names.values()))


def _search(
    workspace: Workspace,
    job: Job,
    hmms: Hmms,
    statics: Sequence[Mapping[str, Singles]],
    mode: str,
    beam: float,
) -> list[Recognition | None]:
    job.write("data.scp", workspace.script(statics, hmms.streams))
    job.write("config", [fill("viterbi.cfg")])
    pruning = f"-t {beam}" if math.isfinite(beam) else ""
    options = f"-T 1 -C config -f -m {mode} {pruning}"
    output = job.run("HVite", f"{options} -H models -S data.scp -i paths.mlf words units")
    paths = read_paths(job.read("paths.mlf", "HVite", output).decode(), hmms.states)
    if len(paths) + output.count(NO_PATH) != len(statics):
        raise failure("HVite", f"accounted for {len(paths)} of {len(statics)} utterances", output)
    for index, path in paths.items():
        if path.durations.sum() != len(statics[index][hmms.streams[0].name]):
            raise failure("HVite", "gave a path that does not cover its utterance", output)
    return [paths.get(index) for index in range(len(statics))]
