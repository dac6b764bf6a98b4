"""CPU time, wall time and peak memory, of a command or of a call."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

Result = TypeVar("Result")
Row = dict[str, object]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_mb: float


def environment_for(program: Path) -> dict[str, str]:
    """Another installation's program must not find this checkout's code."""
    is_ours = program.parent == Path(sys.executable).parent
    return {name: value for name, value in os.environ.items() if is_ours or name != "PYTHONPATH"}


def run(command: Sequence[object], log: Path) -> Cost:
    """Memory is the greatest sum over the command's processes, sampled five times a second."""
    with log.open("w") as output:
        start, peak, sampled = time.perf_counter(), 0, 0.0
        words = list(map(str, command))
        process = psutil.Popen(
            words, stdout=output, stderr=subprocess.STDOUT, env=environment_for(Path(words[0]))
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if time.perf_counter() - sampled > 0.2:
                with suppress(psutil.Error):
                    family = [process, *process.children(recursive=True)]
                    peak = max(peak, sum(member.memory_info().rss for member in family))
                sampled = time.perf_counter()
            time.sleep(0.01)
    _, status, usage = ended
    if status:
        raise SystemExit(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, peak / 1e6)


def call(work: Callable[[], Result]) -> tuple[Result, float, float]:
    """The result, the CPU seconds of this process, and those of the programs that it started."""
    own, before = time.process_time(), os.times()
    result = work()
    after = os.times()
    started = after.children_user + after.children_system - before.children_user - before.children_system
    return result, time.process_time() - own, started
