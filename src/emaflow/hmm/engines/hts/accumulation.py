"""The E step, by HERest: its new parameters and occupancies are turned back into sums."""

import re
from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints
from emaflow.features.streams import Stream
from emaflow.hmm.engines.hts.labels import master_labels, unit_names
from emaflow.hmm.engines.hts.mmf import htk_streams, write_models
from emaflow.hmm.engines.hts.mmf_reader import Densities, read_leaves, read_untied
from emaflow.hmm.engines.hts.templates import fill
from emaflow.hmm.engines.hts.workspace import Workspace, failure
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.model.hmms import Hmms, Units
from emaflow.hmm.model.statistics import Moments, Statistics

NO_PATH = "WARNING [-7324]"


def accumulate(
    workspace: Workspace, hmms: Hmms, units: Units, utterances: Sequence[Utterance], untied: bool, beam: float
) -> Statistics:
    visits, occupancy = np.zeros(len(units)), np.zeros((len(units), hmms.states))
    frames = [len(utterance.statics[hmms.streams[0].name]) for utterance in utterances]
    output, models, stats = (
        _run(workspace, hmms, units, utterances, untied, beam) if utterances else ("", b"", "")
    )
    scores = read_scores(output, len(utterances))
    seen, counts, frames_in_state = read_occupancies(stats, hmms.states)
    visits[seen], occupancy[seen] = counts, frames_in_state
    phones = sum(len(utterances[index].units) for index in scores)
    if visits.sum() != phones:
        raise failure("HERest", f"counted {visits.sum():.0f} of {phones} phones", output)

    parts = htk_streams(hmms.streams)
    densities = read_untied(models, parts, hmms.states) if untied else read_leaves(models, parts)
    moments = {}
    for stream in hmms.streams:
        pool = len(hmms.gaussians[stream.name].mean)
        leaves = units.leaves[stream.name].ravel()
        per_row = occupancy.ravel() if untied else _pooled(occupancy.ravel(), leaves, pool)
        own = [new for part, new in zip(parts, densities, strict=True) if part.name == stream.name]
        if not all(np.isin(np.flatnonzero(per_row), new.rows).all() for new in own):
            raise failure("HERest", "saved an incomplete model file", output)
        moments[stream.name] = _moments(stream, per_row, own)

    return Statistics(
        moments,
        visits=_pooled(visits, units.transitions, len(hmms.stay)),
        occupancy=_pooled(occupancy, units.transitions, len(hmms.stay)),
        log_likelihood=float(sum(score * frames[index] for index, score in scores.items())),
        skipped=tuple(utterance.id for index, utterance in enumerate(utterances) if index not in scores),
    )


def _run(
    workspace: Workspace, hmms: Hmms, units: Units, utterances: Sequence[Utterance], untied: bool, beam: float
) -> tuple[str, bytes, str]:
    """Return what HERest printed, its new models and its statistics file."""
    names = unit_names(utterance.units for utterance in utterances)
    with workspace.job() as job:
        write_models(job.folder / "models", hmms, units, names, tied=not untied)
        job.write("units", names.values())
        job.write("labels.mlf", master_labels(utterance.units for utterance in utterances))
        job.write("data.scp", workspace.script((utterance.statics for utterance in utterances), hmms.streams))
        job.write("config", [fill("accumulate.cfg")])
        (job.folder / "new").mkdir()
        options = f"-T 1 -B -C config -m 1 -w 0 -u mvw -t {beam} {9 * beam} {10 * beam}"
        output = job.run("HERest", f"{options} -S data.scp -I labels.mlf -H models -M new -s stats units")
        return output, job.read("new/models", "HERest", output), job.read("stats", "HERest", output).decode()


def read_scores(output: str, recordings: int) -> dict[int, float]:
    """The log-likelihood per frame of each recording that has a path, from HERest's trace."""
    sections = output.split("Processing Data: ")[1:]
    if len(sections) != recordings:
        raise failure("HERest", f"read {len(sections)} of {recordings} utterances", output)
    scores = {}
    for index, section in enumerate(sections):
        if match := re.search(r"Utterance prob per frame = (-?\d\S+)", section):
            scores[index] = float(match[1])
        elif NO_PATH not in section:
            raise failure("HERest", "gave an utterance no score", section)
    return scores


def read_occupancies(stats: str, states: int) -> tuple[Ints, Floats, Floats]:
    """Read a statistics file: the units, their visits, and their (units, states) frames."""
    fields = stats.replace('"u', "").replace('"', "").split()
    table = np.array(fields[: len(fields) - len(fields) % (3 + states)], np.float64).reshape(-1, 3 + states)
    return table[:, 1].astype(np.int64), table[:, 2], table[:, 3:]


def _pooled(values: Floats, rows: Ints, size: int) -> Floats:
    sums = np.zeros((size, *values.shape[1:]))
    np.add.at(sums, rows, values)
    return sums


def _moments(stream: Stream, occupancy: Floats, densities: Sequence[Densities]) -> Moments:
    """A Gaussian that HERest left as it was has no frames or no weight, and so adds nothing."""
    shape = (len(occupancy), stream.width)
    total, squares = np.zeros(shape), np.zeros(shape)
    voiced = np.zeros(shape) if stream.multi_space else None
    for index, new in enumerate(densities):
        cells = new.rows, slice(index, index + new.mean.shape[1])
        frames = occupancy[new.rows, None] * new.voiced
        sums = frames * new.mean
        total[cells] = sums
        sums *= new.mean
        sums += frames * np.maximum(new.variance, 0)
        squares[cells] = sums
        if voiced is not None:
            voiced[cells] = frames
    return Moments(occupancy, total, squares, voiced)
