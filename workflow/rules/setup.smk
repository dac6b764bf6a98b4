"""Check the config, plan the work, and move to the results folder. Every other path starts from there."""

import atexit
import shutil
import sys
from dataclasses import asdict

from emaflow.config.plan import Plan
from emaflow.config.settings import load_settings, source_digest
from emaflow.core.errors import EmaflowError
from emaflow.jobs.session import claim, closing_words, failure_words

IS_LEADER = workflow.is_main_process and not workflow.output_settings.dryrun

try:
    settings = load_settings(config)
    lock = claim(settings.out) if IS_LEADER else None
except EmaflowError as error:
    sys.exit(f"emaflow: {error}")

plan = Plan(settings)
CODE = source_digest()
ENGINE = (settings.engine, settings.bin_dir, settings.hts_beam)
PHONE_SET = settings.document["text"].get("phone_set", "auto")
SHARDS = settings.shards
# Separate jobs keep the cores busier than threads do, so threads take only the cores left over.
THREADS = 1 if SHARDS > 1 else max(1, (workflow.resource_settings.cores or 1) // plan.chains())
CORPUS_MB = settings.corpus_files.size_bytes / 1e6

if IS_LEADER:
    print(settings.announcement(), file=sys.stderr)
    # We hold the folder, so any lock of Snakemake's own was left by a killed run.
    shutil.rmtree(settings.out / ".snakemake" / "locks", ignore_errors=True)


workdir: settings.out


wildcard_constraints:
    batch=r"\d+",
    shard=r"\d+",
    tree=r"\d+",
    number=r"\d+",
    features="[^/]+",
    fold="[^/]+",
    model="[^/]+",
    trial="[^/]+",
    condition="[^/]+",


onsuccess:
    print(closing_words(settings.out))


onerror:
    print(failure_words(settings.out), file=sys.stderr)


def memory_mb(per_corpus_mb):
    """Memory that grows with the corpus, and again with each retry."""
    return lambda wildcards, attempt: int(attempt * (1000 + per_corpus_mb * CORPUS_MB))


def minutes(per_corpus_mb):
    slowdown = 20 if settings.engine == "hts" else 1
    return lambda wildcards, attempt: int(attempt * (5 + slowdown * per_corpus_mb * CORPUS_MB))


def feature_files(features):
    batches = plan.batches(features)
    return [f"work/features/{features}/{batch}-of-{batches}" for batch in range(batches)]


def fold_files(fold, features=None):
    return {
        "corpus": "work/corpus",
        "fold": f"work/folds/{fold}",
        "features": feature_files(features) if features else [],
    }
