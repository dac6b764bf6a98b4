"""The start and the end of a run."""

import fcntl
import shutil
from pathlib import Path
from typing import IO

from emaflow.core.errors import EmaflowError
from emaflow.evaluate.summary import format_summary
from emaflow.jobs.running import FAILURES


def claim(out: Path) -> IO[str]:
    """Lock a results folder for as long as the returned file is open. The lock dies with its process."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = (out / ".lock").open("a")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError as error:
        raise EmaflowError(
            f"{out}: another run is using this folder. Wait for it, or choose another."
        ) from error
    except OSError as error:
        raise EmaflowError(
            f"{out}: cannot hold the results ({error.strerror}). Choose another folder."
        ) from error
    shutil.rmtree(out / FAILURES, ignore_errors=True)
    return lock


def closing_words(out: Path) -> str:
    places = {
        "Report": "report.html",
        "Scores": "summary.tsv",
        "Models": "models",
        "Predictions": "predictions",
    }
    lines = [f"{label + ':':13}{out / name}" for label, name in places.items() if (out / name).exists()]
    table = format_summary(summary) if (summary := out / "summary.tsv").exists() else ""
    return "\n".join(["", table, "", *lines])


def failure_words(out: Path) -> str:
    messages = dict.fromkeys(path.read_text(encoding="utf-8") for path in sorted((out / FAILURES).glob("*")))
    advice = f"The logs are in {out / 'logs'}. The same command resumes where this run stopped."
    return "\n".join(["", "The run failed.", *messages, advice])
