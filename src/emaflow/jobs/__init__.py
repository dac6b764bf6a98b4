"""The steps of a run, each from files to files, and each in a process of its own."""

from emaflow.core.process import tune_process

tune_process()  # before a job's other imports, which gain from it too
