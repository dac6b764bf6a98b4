"""Settings for a process that does one job and exits."""

import atexit
import gc
import os


def tune_process() -> None:
    # Idle BLAS threads spin, and matrix products round differently on more of them.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Searching numba's many objects for cycles would take a fifth of a short job, most of it at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Once it has freed a block this large, glibc reuses the memory of smaller arrays instead of paging anew.
    bytes(30 * 2**20)
