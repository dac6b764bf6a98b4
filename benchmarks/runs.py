"""Whole runs of the workflow, each in a new results folder."""

import csv
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from benchmarks.features import reference_features
from benchmarks.measure import Row, run
from benchmarks.sampled_corpus import sample_into
from emaflow.core import store
from emaflow.core.arrays import Singles
from emaflow.core.resources import CONFIG, DEMO_CORPUS
from emaflow.corpus.records import Corpus

DEMO_BEAM = 1500.0  # HTS gets the tight pruning of its demo recipe, while we keep our own, wider default
EMAFLOW = (sys.executable, "-m", "emaflow")


def one_condition(scratch: Path, hts_bin: Path | None, corpus: Path | None, scale: float) -> Iterator[Row]:
    """`both-quin` on each engine: on a corpus from its audio on, or else on sampled features."""
    for engine in ("builtin", "hts")[: 2 if hts_bin else 1]:
        options = ["--conditions", "both-quin", "--engine", engine, "--cores", 1]
        if engine == "hts":
            options += [
                "--config",
                _write(scratch / "hts.yaml", f"hts: {{bin_dir: '{hts_bin}', beam: {DEMO_BEAM}}}"),
            ]
        yield {"work": f"both-quin, {engine}"} | _timed_run(scratch / engine, corpus, scale, options)


def on_reference_features(scratch: Path, corpus: Path) -> Iterator[Row]:
    """`both-quin` on our features, and again with pyworld's and pysptk's put in their place."""
    out, options = scratch / "features", ["--conditions", "both-quin", "--engine", "builtin"]
    yield {"work": "both-quin"} | _timed_run(out, corpus, 1, options)
    recordings = store.load(out / "work/corpus", Corpus).recordings
    for batch in (out / "work/features/lsf").iterdir():
        names = store.load(batch, dict[str, dict[str, Singles]])
        store.save(batch, {name: reference_features(recordings[name].samples()) for name in names})
    run([*EMAFLOW, "run", corpus, "--out", out, *options], scratch / "reference.log")
    yield {"work": "both-quin on the reference features", "mean_rmse_mm": _mean_rmse(out)}


def papers(scratch: Path, corpus: Path | None, scale: float) -> Iterator[Row]:
    for paper, cores in (("ling2010", 1), ("ling2010", 2), ("benyoussef2009", 2)):
        options = ["--config", CONFIG / f"{paper}.yaml", "--engine", "builtin", "--cores", cores]
        out = scratch / f"{paper}-{cores}"
        yield {"work": f"{paper}, {cores} cores"} | _timed_run(out, corpus, scale, options)
    again = run([*EMAFLOW, "run", corpus or DEMO_CORPUS, "--out", out, *options], scratch / "again.log")
    yield {"work": "the last again, with nothing to do"} | asdict(again)


def _timed_run(out: Path, corpus: Path | None, scale: float, options: list[object]) -> Row:
    shutil.rmtree(out, ignore_errors=True)
    if corpus is None:
        sample_into(out, scale)
    cost = run([*EMAFLOW, "run", corpus or DEMO_CORPUS, "--out", out, *options], out.with_suffix(".log"))
    return asdict(cost) | {"mean_rmse_mm": _mean_rmse(out)}


def _mean_rmse(out: Path) -> float:
    with (out / "summary.tsv").open(encoding="utf-8-sig") as file:
        scores = [float(row["rmse_mm"]) for row in csv.DictReader(file, delimiter="\t")]
    return sum(scores) / len(scores)


def _write(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path
