"""Check the config, plan the work, and move to the results folder. Every other path starts from there."""

import os
import sys
import tempfile
from pathlib import Path

from emaflow.core.process import tune_process

tune_process()  # first, so that every job inherits it

from emaflow.core.errors import EmaflowError
from emaflow.core.parallel import available_cores
from emaflow.jobs import session
from emaflow.jobs.run import Run
from emaflow.jobs.workers import Workers

IS_LEADER = workflow.is_main_process and not workflow.output_settings.dryrun

try:
    RUN = Run(config)
    if workflow.is_main_process:
        session.require_own_folder(RUN)
    LOCK = session.take_folder(RUN) if IS_LEADER else None
except EmaflowError as error:
    sys.exit(f"emaflow: {error}")

WORK = str(RUN.workspace.folder)
CORPUS_MB = RUN.fingerprint.size_bytes / 1e6
# Separate jobs keep the cores busier than threads do, so threads take only the cores left over.
THREADS = 1 if RUN.settings.document["shards"] > 1 else max(1, (workflow.resource_settings.cores or 1) // RUN.chains())
HTS_SLOWDOWN = 20 if RUN.settings.engine.name == "hts" else 1
FOLDER = RUN.settings.out
WORKERS = Workers(max(workflow.resource_settings.cores or 1, available_cores()))

if IS_LEADER:
    print(session.announcement(RUN), file=sys.stderr)
elif workflow.output_settings.dryrun:
    # Snakemake writes wherever it runs, so it looks at the work through a link.
    SCRATCH = tempfile.TemporaryDirectory(prefix="emaflow-")
    FOLDER = Path(SCRATCH.name)
    (FOLDER / "work").symlink_to(RUN.settings.out / "work")


workdir: FOLDER


os.chdir(FOLDER)  # Snakemake ignores `workdir` if given --directory


wildcard_constraints:
    name="[^/]+",


onstart:
    try:
        session.begin(RUN)
    except EmaflowError as error:
        sys.exit(f"emaflow: {error}")


onsuccess:
    session.remove_old_work(RUN)
    print(session.closing_words(RUN))


onerror:
    print(session.failure_words(RUN), file=sys.stderr)


def needs(rule):
    """What the plan says that a job of this rule must wait for."""
    return lambda wildcards: RUN.inputs(rule, wildcards.name)


def in_worker(script, rule, wildcards, log, threads):
    if not WORKERS.run(script, log[0], run=RUN, rule=rule, name=wildcards.get("name"), threads=threads):
        raise WorkflowError(f"The job failed; its log is {log[0]}")


def memory_mb(per_corpus_mb):
    """Memory that grows with the corpus, and again with each retry."""
    return lambda wildcards, attempt: int(attempt * (1500 + per_corpus_mb * CORPUS_MB))


def minutes(per_corpus_mb):
    return lambda wildcards, attempt: int(attempt * (5 + per_corpus_mb * CORPUS_MB))
