"""The quick commands as whole processes, and loaded models. Each figure is the median of five."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median

import emaflow
from benchmarks.measure import Row, run
from benchmarks.runs import EMAFLOW
from emaflow.core.parallel import available_cores
from emaflow.core.resources import DEMO_CORPUS

REPEATS = 5
TEXT = "A squirrel buried acorns beside the shed."
AUDIO = DEMO_CORPUS / "audio" / "sim_0001.flac"


def commands(scratch: Path, corpus: Path | None, models: Sequence[Path]) -> Iterator[Row]:
    track = DEMO_CORPUS / "ema" / "sim_0001.ema"
    lines: dict[str, list[object]] = {
        "--help": ["--help"],
        "check": ["check", corpus or DEMO_CORPUS],
        "convert": ["convert", track, scratch / "track.csv"],
        "view": ["view", track, "--audio", AUDIO, "--out", scratch / "track.html"],
    }
    for model in models:
        options = [part for key, value in _inputs(model).items() for part in (f"--{key}", value)]
        options.append("--force")  # a model of another corpus may doubt this sentence
        lines[f"predict {model.stem}"] = ["predict", model, *options, "--out", scratch / f"{model.stem}.csv"]
    for name, arguments in lines.items():
        costs = [run([*EMAFLOW, *arguments], scratch / "command.log") for _ in range(REPEATS)]
        yield {"work": name} | asdict(sorted(costs, key=lambda cost: cost.wall_s)[REPEATS // 2])
    for model in models:
        for cores in sorted({1, available_cores()}):
            yield {"work": f"loaded {model.stem}", "cores": cores, "times_real_time": _speed(model, cores)}


def _inputs(model: Path) -> dict[str, object]:
    takes = emaflow.load(model).model.condition.input
    return {key: value for key, value in {"text": TEXT, "audio": AUDIO}.items() if takes in (key, "both")}


def _speed(model: Path, cores: int) -> float:
    predictor, inputs, speeds = emaflow.load(model), _inputs(model), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        length_s = predictor.predict(**inputs, force=True, cores=cores)["time_s"].iloc[-1]
        speeds.append(length_s / (time.perf_counter() - start))
    return median(speeds)
