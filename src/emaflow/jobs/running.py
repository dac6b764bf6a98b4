"""What surrounds every job: its log and its errors."""

import gc
import logging
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from emaflow.core import progress
from emaflow.core.errors import EmaflowError

FAILURE = ".log.error"

logger = logging.getLogger("emaflow")


def logged(log: str, work: Callable[[], object]) -> bool:
    """Log to a file, with warnings and progress on the terminal too. Return whether the work succeeded."""
    started = time.process_time()
    to_file, to_terminal = logging.FileHandler(log, "w", encoding="utf-8"), logging.StreamHandler()
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    to_terminal.addFilter(
        lambda record: record.levelno >= logging.WARNING or record.name == progress.__name__
    )
    logger.handlers, logging.raiseExceptions = [to_file, to_terminal], False
    logger.setLevel(logging.INFO)
    with suppress(OSError), closing(to_file):  # the disk may be full
        try:
            work()
        except Exception as error:
            logger.info("Failed.", exc_info=True)
            expected = isinstance(error, EmaflowError | OSError)
            fail(log, str(error) if expected else f"{error!r}\nThe traceback is in {Path(log).absolute()}.")
        else:
            logger.info("Done in %.2f s of CPU time.", time.process_time() - started)
            return True
        finally:
            gc.collect(1)  # arrays that cycles hold must not weigh on the next job
    return False


def fail(log: str, message: str) -> None:
    """Say why, and leave that beside the log for the run's closing words."""
    print(message, file=sys.stderr)
    with suppress(OSError):
        Path(log).with_suffix(FAILURE).write_text(message, encoding="utf-8")
