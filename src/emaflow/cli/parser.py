"""The commands and their options."""

import argparse
from pathlib import Path

from emaflow.core.version import __version__

_REPLACE = "replace files that exist with other content"
_OTHER_CORPUS = "use a results folder that belongs to another corpus"
_FORMATS = ["csv", "est", "mat", "ssff"]
_MEASURES = "add tract variables, and each sensor's speed"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="emaflow", description="Predict tongue, jaw and lip movement from text, audio or both."
    )
    parser.add_argument("--version", action="version", version=f"emaflow {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *, module: str | None = None, config: bool = True, force: str = _REPLACE
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        sub.set_defaults(module=module or name)
        if config:
            sub.add_argument(
                "--config", type=Path, action="append", default=[], metavar="FILE",
                help="a YAML config, as `init` writes, or a paper's name; each is laid over the one before",
            )  # fmt: skip
        if force:
            sub.add_argument("--force", action="store_true", help=force)
        return sub

    run = command("run", "train on a corpus, predict its test set and report", force=_OTHER_CORPUS)
    run.usage = "emaflow run [CORPUS] [options]"
    run.set_defaults(is_demo=False)
    demo = command("demo", "run on the packaged, simulated corpus", module="run", force=_OTHER_CORPUS)
    demo.set_defaults(is_demo=True)
    for sub in (run, demo):
        _run_options(sub)

    init = command("init", "write a commented config for a corpus", config=False)
    init.add_argument("corpus", type=Path)
    init.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")

    check = command("check", "list what is wrong with a corpus")
    check.add_argument("corpus", type=Path, nargs="?", help="its folder, unless the config names it")
    check.add_argument("--out", type=Path, metavar="FILE.tsv", help="also write every finding here")

    overrule = f"{_REPLACE}, and predict for input that would be refused"
    _predict_options(
        command("predict", "predict movement for new text or recordings", config=False, force=overrule)
    )

    score = command("score", "score any system's predictions for a corpus's test set")
    score.add_argument("corpus", type=Path)
    score.add_argument("predictions", type=Path, nargs="+", help="a folder of ID.csv files for each system")
    score.add_argument("--out", type=Path, metavar="FILE.tsv", help="also write the table here")

    info = command("info", "say what a model file is", config=False, force="")
    info.add_argument("model", type=Path)

    repair = command("repair", "fill in the sensors that a corpus's recordings have lost")
    repair.add_argument("corpus", type=Path, nargs="?", help="its folder, unless the config names it")
    repair.add_argument("--out", type=Path, required=True, metavar="DIR")
    repair.add_argument(
        "--encoder", default="openai/whisper-small", metavar="NAME",
        help="a pretrained speech encoder, or none for no download (default: %(default)s)",
    )  # fmt: skip
    repair.add_argument("--cores", type=_count, metavar="N", help="default: all")

    convert = command("convert", "write EMA files in another format, in mm")
    convert.add_argument("source", type=Path, metavar="IN", help="a file, or a folder of them")
    convert.add_argument(
        "target",
        type=Path,
        metavar="OUT",
        help="ends in .csv, .est, .ema, .mat or .ssff; a folder for a folder",
    )
    convert.add_argument("--format", choices=_FORMATS, default="csv", help="for a folder (default: csv)")
    convert.add_argument(
        "--audio", type=Path, metavar="FILE_OR_FOLDER", help="the sound to put in a .mat file"
    )
    convert.add_argument("--measures", action="store_true", help=_MEASURES)
    convert.add_argument("--palate", type=Path, metavar="FILE", help="its outline, for the measures")

    view = command("view", "animate EMA files in time with their sound")
    view.add_argument("tracks", type=Path, nargs="+", metavar="TRACK")
    view.add_argument("--names", nargs="+", metavar="NAME", help="what to call each track")
    view.add_argument("--audio", type=Path, metavar="FILE")
    view.add_argument("--labels", type=Path, metavar="FILE", help="timed phones to show")
    view.add_argument("--palate", type=Path, metavar="FILE", help="its outline, as in a corpus")
    view.add_argument("--out", type=Path, required=True, metavar="FILE", help="ends in .html or .gif")
    return parser


def _count(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of cores. Give 1 or more, or all.")
    return None if text == "all" else int(text)


def _run_options(run: argparse.ArgumentParser) -> None:
    run.epilog = (
        "CORPUS is its folder, unless the config names it. Other options, such as --dry-run, go to Snakemake."
    )
    run.add_argument("--out", type=Path, metavar="DIR", help="the folder for the results (default: results)")
    run.add_argument("--conditions", metavar="A,B", help="default: the -best ones; -light for the demo")
    run.add_argument("--engine", choices=["auto", "hts", "builtin"])
    run.add_argument("--cores", type=_count, metavar="N", help="default: all")
    run.add_argument("--profile", metavar="slurm|DIR", help="a Snakemake profile, to submit to a cluster")


def _predict_options(predict: argparse.ArgumentParser) -> None:
    predict.add_argument("model", type=Path, help="a file from the models folder of a run")
    words = predict.add_mutually_exclusive_group()
    words.add_argument("--text")
    words.add_argument("--labels", type=Path, metavar="FILE_OR_FOLDER")
    words.add_argument("--prompts", type=Path, metavar="FILE", help="an id and a text on each line")
    predict.add_argument("--audio", type=Path, metavar="FILE_OR_FOLDER")
    predict.add_argument(
        "--out", type=Path, required=True, metavar="PATH",
        help="ends in .csv, .est, .ema, .mat, .ssff, .html or .gif; a folder for a batch",
    )  # fmt: skip
    pace = predict.add_mutually_exclusive_group()
    pace.add_argument("--duration", type=float, metavar="SECONDS", help="the whole track, silences included")
    pace.add_argument("--rate", type=float, help="the pace for text; 2 is twice as fast")
    predict.add_argument("--format", choices=_FORMATS, default="csv", help="for a folder (default: csv)")
    predict.add_argument(
        "--textgrid", type=Path, nargs="?", const=True, metavar="FILE",
        help="also write the phone alignment (default: beside the output)",
    )  # fmt: skip
    predict.add_argument("--uncertainty", action="store_true", help="add a 90%% interval to each channel")
    predict.add_argument("--measures", action="store_true", help=_MEASURES)
    predict.add_argument(
        "--speaker", metavar="NAME", help="answer in this speaker's mm (default: an average one)"
    )
    predict.add_argument("--cores", type=_count, metavar="N", help="default: all")
    predict.add_argument("--channel", type=int, metavar="N", help="the audio channel, counted from 1")
