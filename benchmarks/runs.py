"""Whole runs of the workflow, each in a new results folder."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from benchmarks.features import reference_features
from benchmarks.measure import Row, run
from benchmarks.sampled_corpus import sample_into
from emaflow.core.resources import CONFIG, DEMO_CORPUS
from emaflow.corpus.survey import survey
from emaflow.experiment.analyses import Analysis
from emaflow.hmm.engines.interface import BEAM
from emaflow.jobs.run import Run

DEMO_BEAM = 1500.0  # the tight pruning of HTS's demo recipe
EMAFLOW = (sys.executable, "-m", "emaflow")

Config = dict[str, Any]


def one_condition(scratch: Path, hts_bin: Path | None, corpus: Path | None, scale: float) -> Iterator[Row]:
    """`both-quin` on each engine: from a corpus's audio at equal beams, or else on sampled features.

    On those, HTS gets `DEMO_BEAM`, while the built-in engine keeps its own, wider one.
    """
    new_run(scratch / "compiling", DEMO_CORPUS, {"run": ["both-quin"]})
    ours = new_run(scratch / "builtin", corpus, {"run": ["both-quin"]}, scale=scale)
    yield {"work": "both-quin, builtin"} | ours
    yield {"work": "its jobs"} | cpu_by_rule(scratch / "builtin")
    if hts_bin:
        hts = {"bin_dir": str(hts_bin), "beam": BEAM if corpus else DEMO_BEAM}
        theirs = new_run(
            scratch / "hts", corpus, {"run": ["both-quin"], "engine": "hts", "hts": hts}, scale=scale
        )
        yield {"work": "both-quin, hts"} | theirs | {"times_slower": theirs["cpu_s"] / ours["cpu_s"]}


def on_reference_features(scratch: Path, corpus: Path) -> Iterator[Row]:
    """`both-quin` on our features, and again with pyworld's and pysptk's put in their place."""
    config = {"run": ["both-quin"], "degraded_recordings": 0}
    yield {"work": "both-quin"} | new_run(scratch / "ours", corpus, config)
    planned = Run(_completed(out := scratch / "reference", corpus, config))
    out.mkdir()
    with chdir(out):
        context = planned.workspace.context()
        for recording in survey(planned.settings.corpus, context.front_end()).recordings.values():
            path = context.analyses.path(recording, Analysis("lsf"))
            context.analyses.put(path, [reference_features(recording.samples())])
    yield {"work": "on the reference features", "rmse_mm": timed_run(out, corpus, config)["rmse_mm"]}


def papers(scratch: Path, corpus: Path | None, scale: float) -> Iterator[Row]:
    for paper, cores in (("ling2010", 1), ("ling2010", 2), ("benyoussef2009", 2)):
        config, out = yaml.safe_load((CONFIG / f"{paper}.yaml").read_bytes()), scratch / f"{paper}-{cores}"
        yield {"work": f"{paper}, {cores} cores"} | new_run(out, corpus, config, cores, scale=scale)
    yield {"work": "the last again, with nothing to do"} | timed_run(out, corpus, config, cores)


def new_run(
    out: Path,
    corpus: Path | None,
    config: Config,
    cores: int = 1,
    *,
    scale: float = 1,
    program: Sequence[object] = EMAFLOW,
) -> dict[str, float]:
    """Without a corpus, on sampled features of the given scale."""
    if corpus is None:
        sample_into(_completed(out, corpus, config), scale)
    return timed_run(out, corpus, config, cores, program)


def timed_run(
    out: Path, corpus: Path | None, config: Config, cores: int = 1, program: Sequence[object] = EMAFLOW
) -> dict[str, float]:
    """What a run costs, and its conditions' mean RMSE."""
    file = out.with_name(f"{out.name}.yaml")
    file.write_text(yaml.safe_dump(_completed(out, corpus, config)), encoding="utf-8")
    cost = run([*program, "run", "--config", file, "--cores", cores], file.with_suffix(".log"))
    with (out / "summary.tsv").open(encoding="utf-8-sig") as table:
        scores = [float(row["rmse_mm"]) for row in csv.DictReader(table, delimiter="\t")]
    return asdict(cost) | {"rmse_mm": sum(scores) / len(scores)}


def cpu_by_rule(out: Path) -> dict[str, float]:
    """The CPU seconds in the jobs' logs, the greatest first. They leave out the HTS binaries."""
    seconds: Counter[str] = Counter()
    for log in (out / "logs").rglob("*.log"):
        for found in re.findall(r"Done in ([\d.]+) s of CPU", log.read_text(encoding="utf-8")):
            seconds[log.relative_to(out / "logs").parts[0].removesuffix(".log")] += float(found)
    return dict(seconds.most_common())


def _completed(out: Path, corpus: Path | None, config: Config) -> Config:
    place = {"corpus": {"root": str(corpus or DEMO_CORPUS)}, "out": str(out), "engine": "builtin"}
    return place | ({} if corpus else {"degraded_recordings": 0}) | config
