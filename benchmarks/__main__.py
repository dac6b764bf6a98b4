"""Time emaflow. Run `python -m benchmarks --help` in a checkout; docs/speed.md has the results."""

import argparse
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import commands, features, runs, stages
from emaflow.core.resources import DEMO_CORPUS
from emaflow.formats.audio import list_audio, read_speech


def main() -> None:
    parser = argparse.ArgumentParser(description="Time emaflow, beside HTS where that is given.")
    parser.add_argument("what", choices=["stages", "run", "papers", "features", "features-rmse", "commands"])
    parser.add_argument("--hts-bin", type=Path, help="the folder of the HTS binaries")
    parser.add_argument("--corpus", type=Path, help="a corpus to use in place of sampled features")
    parser.add_argument("--scale", type=float, default=1, help="the sampled corpus's size; 1 is Ling's")
    parser.add_argument("--models", type=Path, nargs="*", default=[], help="model files, for `commands`")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        scratch = options.keep or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        audio = list_audio((options.corpus or DEMO_CORPUS) / "audio")[:20]
        benchmarks = {
            "stages": lambda: stages.compare(options.hts_bin, options.scale),
            "run": lambda: runs.one_condition(scratch, options.hts_bin, options.corpus, options.scale),
            "papers": lambda: runs.papers(scratch, options.corpus, options.scale),
            "features": lambda: [features.compare([read_speech(path) for path in audio])],
            "features-rmse": lambda: runs.on_reference_features(scratch, options.corpus or DEMO_CORPUS),
            "commands": lambda: commands.commands(scratch, options.corpus, options.models),
        }
        for row in benchmarks[options.what]():
            cells = (
                f"{key}={value:.5g}" if isinstance(value, float) else str(value) for key, value in row.items()
            )
            print(*cells, sep="\t", flush=True)


if __name__ == "__main__":
    main()
