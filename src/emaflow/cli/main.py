"""The command line. It imports nothing heavy until a command runs."""

import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from emaflow.cli.parser import make_parser
from emaflow.core.errors import EmaflowError
from emaflow.core.process import tune_process


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options, passed_on = parser.parse_known_args(arguments)
    if passed_on and options.module != "run":
        parser.error(f"unrecognized arguments: {' '.join(passed_on)}")
    options.passed_on = passed_on
    tune_process()
    logger = logging.getLogger("emaflow")
    logger.handlers = [logging.StreamHandler()]
    for name in ("core.progress", "features.encoder.weights"):  # what users wait for
        logger.getChild(name).setLevel(logging.INFO)
    try:
        status = int(import_module(f"emaflow.cli.{options.module}").main(options) or 0)
        sys.stdout.flush()
        return status
    except EmaflowError as error:
        print(f"emaflow: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
