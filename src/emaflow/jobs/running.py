"""What surrounds every job: its log, its errors and its use of the cores."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from threadpoolctl import threadpool_limits

from emaflow.core import progress
from emaflow.core.errors import EmaflowError
from emaflow.core.process import tune_process

FAILURE = ".log.error"

logger = logging.getLogger("emaflow")


@contextmanager
def job(log: str) -> Iterator[None]:
    """Log to a file, with warnings and progress on the terminal too. Leave any error beside the log."""
    tune_process()
    to_file, to_terminal = logging.FileHandler(log, "w", encoding="utf-8"), logging.StreamHandler()
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    to_terminal.addFilter(
        lambda record: record.levelno >= logging.WARNING or record.name == progress.__name__
    )
    logger.handlers, logging.raiseExceptions = [to_file, to_terminal], False
    logger.setLevel(logging.INFO)
    try:
        with threadpool_limits(1):  # for the libraries that are loaded already
            yield
    except Exception as error:
        logger.info("Failed.", exc_info=True)
        expected = isinstance(error, EmaflowError | OSError)
        message = str(error) if expected else f"{error!r}\nThe traceback is in {Path(log).absolute()}."
        print(message, file=sys.stderr)
        with suppress(OSError):  # the disk may be full
            Path(log).with_suffix(FAILURE).write_text(message, encoding="utf-8")
        raise SystemExit(1) from error
    logger.info("Done in %.2f s of CPU time.", time.process_time())
