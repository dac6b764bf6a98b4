"""Measure emaflow. Run `python -m benchmarks --help` in a checkout; docs/speed.md has the results."""

import argparse
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import commands, defaults, features, loaded, repair, runs, stages
from benchmarks.measure import Row
from emaflow.core.resources import DEMO_CORPUS
from emaflow.formats.audio import list_audio, read_speech

DESCRIPTION = """\
  run            a whole both-quin run, beside HTS if --hts-bin is given
  stages         each step of the two engines
  papers         both papers' configs
  defaults       the default conditions on 1 core and on 2, beside --baseline
  reuse          how much audio a 5-fold run encodes, and a rerun after one recording changes
  growth         the default conditions on the corpus, and on --scale times as much
  commands       the quick commands, and --models
  loaded         --models that take audio alone, beside --baseline
  features       the lsf features, beside pyworld and pysptk
  features-rmse  both-quin on each of those
  repair         the errors of `emaflow repair` on hidden sensors

These have options of their own:
  python -m benchmarks.accuracy   the audio systems' errors, on clean and on rerecorded audio
  python -m benchmarks.checks     how many planted faults the checks find
  python -m benchmarks.encoder    the encoder, beside torch
  python -m benchmarks.refusals   how often `predict` refuses wrong input, and right input
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=DESCRIPTION, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=BENCHMARKS, metavar="WHAT")
    parser.add_argument("--hts-bin", type=_absolute, help="the folder of the HTS binaries")
    parser.add_argument(
        "--baseline", type=_absolute, help="the `emaflow` program in the environment of 0.1.0"
    )
    parser.add_argument("--corpus", type=_absolute, help="in place of sampled features or the demo corpus")
    parser.add_argument("--scale", type=float, default=1, help="the size; for sampled features 1 is Ling's")
    parser.add_argument("--models", type=_absolute, nargs="*", default=[], help="model files")
    parser.add_argument("--encoder", default=defaults.ENCODER, help="for `repair`; or none")
    parser.add_argument(
        "--keep", type=_absolute, help="a folder in which to leave the runs, in a new subfolder"
    )
    options = parser.parse_args()
    options.any_corpus = options.corpus or DEMO_CORPUS
    with tempfile.TemporaryDirectory() as temporary, threadpool_limits(1):
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
        options.scratch = Path(tempfile.mkdtemp(prefix=f"{options.what}-", dir=options.keep or temporary))
        for row in BENCHMARKS[options.what](options):
            cells = (str(value) if key == "work" else f"{key}={value:.5g}" for key, value in row.items())
            print(*cells, sep="\t", flush=True)


def _absolute(path: str) -> Path:
    return Path(path).absolute()


def _audio(options: Namespace) -> list[Path]:
    return list_audio(options.any_corpus / "audio")[-20:]


BENCHMARKS: dict[str, Callable[[Namespace], Iterable[Row]]] = {
    "run": lambda o: runs.one_condition(o.scratch, o.hts_bin, o.corpus, o.scale),
    "stages": lambda o: stages.compare(o.hts_bin, o.scale),
    "papers": lambda o: runs.papers(o.scratch, o.corpus, o.scale),
    "defaults": lambda o: defaults.cost(o.scratch, o.any_corpus, o.baseline),
    "reuse": lambda o: defaults.reuse(o.scratch, o.any_corpus),
    "growth": lambda o: defaults.growth(o.scratch, o.any_corpus, o.scale),
    "commands": lambda o: commands.commands(o.scratch, o.corpus, o.models),
    "loaded": lambda o: loaded.compare(o.models, _audio(o), o.baseline),
    "features": lambda o: [features.compare([read_speech(path) for path in _audio(o)])],
    "features-rmse": lambda o: runs.on_reference_features(o.scratch, o.any_corpus),
    "repair": lambda o: repair.compare(o.any_corpus, None if o.encoder == "none" else o.encoder),
}

if __name__ == "__main__":
    main()
