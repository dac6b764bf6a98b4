"""Processes that run one job after another.

Snakemake's own `script` starts Python anew for each job, and importing numba and loading its kernels takes
longer than many jobs do.
"""

import os
import runpy
import signal
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread

from emaflow.core.process import tune_process
from emaflow.core.resources import ROOT
from emaflow.jobs.running import fail, logged


class Workers:
    def __init__(self, count: int) -> None:
        self._count = count
        self._pool = self._new_pool()

    def run(self, script: str, log: str, **names: object) -> bool:
        """Run a file of scripts/ with the given global names, and return whether it succeeded."""
        pool = self._pool
        try:
            return pool.submit(_run, script, log, names).result()
        except BrokenExecutor:
            fail(log, f"A job was killed ({log}). If it was for want of memory, give fewer --cores.")
            if self._pool is pool:
                self._pool = self._new_pool()
            return False

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(self._count, get_context("spawn"), _start)


def _start() -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # end at Ctrl-C, without a traceback
    tune_process()
    Thread(target=end_with_parent, daemon=True).start()


def _run(script: str, log: str, names: dict[str, object]) -> bool:
    return logged(log, lambda: runpy.run_path(str(ROOT / "scripts" / script), names))
