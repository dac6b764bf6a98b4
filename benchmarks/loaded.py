"""A loaded model that takes audio alone, beside the same model in another installation of emaflow."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from benchmarks.measure import Row, environment_for

TURNS = 3
# Only what every release can do. It prints the seconds of audio for each second of CPU time.
_TIMING = """
import sys, time, emaflow
predictor, files = emaflow.load(sys.argv[1]), sys.argv[2:]
predictor.predict(audio=files[0])
start = time.process_time()
print(sum(predictor.predict(audio=file)["time_s"].iloc[-1] for file in files) / (time.process_time() - start))
"""


def compare(models: Sequence[Path], audio: Sequence[Path], baseline: Path | None) -> Iterator[Row]:
    """The installations take turns, so that a change in the machine's pace affects both."""
    pythons = [Path(sys.executable), *([baseline.with_name("python")] if baseline else [])]
    for model in models:
        turns = [[_speed(python, model, audio) for python in pythons] for _ in range(TURNS)]
        ours, *theirs = map(median, zip(*turns, strict=True))
        row: Row = {"work": f"loaded {model.stem}", "times_real_time": ours}
        yield row | ({"baseline": theirs[0], "times_faster": ours / theirs[0]} if theirs else {})


def _speed(python: Path, model: Path, audio: Sequence[Path]) -> float:
    environment = environment_for(python) | {"OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([python, "-c", _TIMING, model, *audio], env=environment))
