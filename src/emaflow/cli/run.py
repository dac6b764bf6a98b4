"""`emaflow run` and `emaflow demo`: the Snakefile, launched from anywhere."""

import hashlib
import logging
import os
from argparse import Namespace
from pathlib import Path

import yaml

from emaflow.cli.options import corpus_root, given_config
from emaflow.cli.progress import Progress
from emaflow.config.documents import merged
from emaflow.config.settings import load_settings
from emaflow.core.errors import ConfigError
from emaflow.core.files import write_text
from emaflow.core.resources import DEMO_CORPUS, ROOT

PROFILES = ROOT / "workflow" / "profiles"


def main(options: Namespace) -> None:
    if getattr(options, "is_demo", False):
        options.corpus = DEMO_CORPUS
    chosen = {"out": options.out and str(options.out), "run": options.conditions, "engine": options.engine}
    given = merged(given_config(options), {key: value for key, value in chosen.items() if value is not None})
    corpus_root(given)
    arguments = ["--snakefile", str(ROOT / "Snakefile"), *_placement(options)]
    settings = load_settings(given)
    # Named by its content, as cluster jobs read it for as long as their run lasts.
    text = yaml.safe_dump(settings.document, allow_unicode=True, sort_keys=False)
    config = settings.out / "work" / "configs" / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.yaml"
    write_text(config, text)
    os.chdir(settings.out)
    if not os.access(Path.home(), os.W_OK):  # Snakemake cannot start without a cache folder
        os.environ.setdefault("XDG_CACHE_HOME", str(settings.out / "work" / "cache"))

    from snakemake.cli import main as snakemake

    if {"-n", "--dry-run", "--dryrun", "--verbose"}.isdisjoint(options.passed_on):
        logging.getLogger("snakemake.logging").addFilter(Progress())
    snakemake([*options.passed_on, "--configfile", str(config), *arguments])


def _placement(options: Namespace) -> list[str]:
    """Where the jobs run."""
    if options.profile is None:
        return ["--cores", str(options.cores or "all")]
    profile = PROFILES / options.profile if options.profile in ("local", "slurm") else Path(options.profile)
    if not profile.is_dir():
        raise ConfigError(f"{profile}: is not a profile. Give slurm, local, or a folder with a config.yaml.")
    return ["--profile", str(profile.absolute()), *(["--cores", str(options.cores)] if options.cores else [])]
