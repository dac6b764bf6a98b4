"""The command line. It imports nothing heavy until a command runs."""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from emaflow import __version__
from emaflow.errors import EmaflowError
from emaflow.process import tune_process


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, passed_on = parser.parse_known_args(arguments)
    if passed_on and options.module != "run":
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    options.passed_on = passed_on
    tune_process()
    logger = logging.getLogger("emaflow")
    logger.handlers = [logging.StreamHandler()]
    try:
        return int(import_module(f"emaflow.commands.{options.module}").main(options) or 0)
    except EmaflowError as error:
        print(f"emaflow: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="emaflow", description="Predict tongue, jaw and lip movement from text, audio or both."
    )
    parser.add_argument("--version", action="version", version=f"emaflow {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *, module: str | None = None, config: bool = True
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        sub.set_defaults(module=module or name)
        if config:
            sub.add_argument("--config", type=Path, metavar="FILE", help="a YAML config, as `init` writes")
        return sub

    run = command("run", "train on a corpus, predict its test set and report")
    run.add_argument("corpus", type=Path, nargs="?", help="its folder, unless the config names it")
    demo = command("demo", "run on the packaged, simulated corpus", module="run")
    demo.set_defaults(corpus=None, is_demo=True)
    for sub in (run, demo):
        _run_options(sub)

    init = command("init", "write a commented config for a corpus", config=False)
    init.add_argument("corpus", type=Path)
    init.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")

    check = command("check", "list what is wrong with a corpus")
    check.add_argument("corpus", type=Path, nargs="?", help="its folder, unless the config names it")
    check.add_argument("--out", type=Path, metavar="FILE.tsv", help="also write every finding here")

    _predict_options(command("predict", "predict movement for new text or recordings", config=False))

    convert = command("convert", "write an EMA file as CSV or EST, in mm")
    convert.add_argument("source", type=Path, metavar="IN")
    convert.add_argument("target", type=Path, metavar="OUT", help="ends in .csv, .est or .ema")

    view = command("view", "animate EMA files in time with their sound")
    view.add_argument("tracks", type=Path, nargs="+", metavar="TRACK")
    view.add_argument("--audio", type=Path, metavar="FILE")
    view.add_argument("--labels", type=Path, metavar="FILE", help="timed phones to show")
    view.add_argument("--palate", type=Path, metavar="FILE", help="its outline, as in a corpus")
    view.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .html or .gif")
    return parser


def _run_options(run: argparse.ArgumentParser) -> None:
    run.epilog = "Other options, such as --dry-run, go to Snakemake."
    run.add_argument("--out", type=Path, metavar="DIR", help="the folder for the results (default: results)")
    run.add_argument("--conditions", metavar="A,B", help="default: text-best,both-best,audio-best")
    run.add_argument("--engine", choices=["auto", "hts", "builtin"])
    run.add_argument("--cores", metavar="N", help="default: all")
    run.add_argument("--profile", metavar="slurm|DIR", help="a Snakemake profile, to submit to a cluster")


def _predict_options(predict: argparse.ArgumentParser) -> None:
    predict.add_argument("model", type=Path, help="a file from the models folder of a run")
    words = predict.add_mutually_exclusive_group()
    words.add_argument("--text")
    words.add_argument("--labels", type=Path, metavar="FILE")
    predict.add_argument("--audio", type=Path, metavar="FILE_OR_FOLDER")
    predict.add_argument(
        "--out", type=Path, required=True, metavar="PATH",
        help="ends in .csv, .est, .ema, .html or .gif; a folder for a folder of recordings",
    )  # fmt: skip
    pace = predict.add_mutually_exclusive_group()
    pace.add_argument("--duration", type=float, metavar="SECONDS", help="the whole track, silences included")
    pace.add_argument("--rate", type=float, help="the pace for text; 2 is twice as fast")
    predict.add_argument(
        "--format", choices=["csv", "est"], default="csv", help="for a folder (default: csv)"
    )
    predict.add_argument(
        "--textgrid", type=Path, nargs="?", const=True, metavar="FILE",
        help="also write the phone alignment (default: beside the output)",
    )  # fmt: skip
    predict.add_argument("--uncertainty", action="store_true", help="add a 90%% interval to each channel")
