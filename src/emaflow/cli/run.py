"""`emaflow run` and `emaflow demo`: the Snakefile, launched from anywhere."""

import logging
import os
import signal
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from snakemake import cli as snakemake

from emaflow.cli.options import corpus_root, given_config
from emaflow.cli.progress import Progress
from emaflow.config.documents import merged
from emaflow.core.digests import digest
from emaflow.core.errors import ConfigError
from emaflow.core.files import write_text
from emaflow.core.resources import DEMO_CORPUS, ROOT
from emaflow.formats.documents import as_yaml
from emaflow.jobs.run import Run
from emaflow.jobs.session import require_own_folder

PROFILES = ROOT / "workflow" / "profiles"


def main(options: Namespace) -> None:
    passed_on = list(options.passed_on)
    # Only Snakemake knows which words are the values of its own options.
    theirs = snakemake.get_argument_parser().parse_args(passed_on)
    options.corpus = DEMO_CORPUS if options.is_demo else None
    if theirs.targets and not options.is_demo:
        passed_on.remove(corpus := theirs.targets[0])
        options.corpus = Path(corpus)
    chosen = {"out": options.out and str(options.out), "run": options.conditions, "engine": options.engine}
    chosen["force"] = options.force or None
    given = merged(given_config(options), {key: value for key, value in chosen.items() if value is not None})
    corpus_root(given)
    arguments = [*passed_on, "--snakefile", str(ROOT / "Snakefile"), *_placement(options)]
    run = Run(given)
    require_own_folder(run)
    out = run.settings.out
    text = as_yaml(run.settings.document | {"force": run.settings.force})
    if not (theirs.dryrun or theirs.verbose):
        logging.getLogger("snakemake.logging").addFilter(Progress())
    if theirs.dryrun:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # its list of jobs is often cut short by `head`
    else:
        run.files.remember()  # for the Snakefile, which plans the run again
    with TemporaryDirectory(prefix="emaflow-") as scratch:
        # Named by its content, as cluster jobs read it for as long as their run lasts.
        folder = Path(scratch) if theirs.dryrun else out
        write_text(config := folder / "work" / "configs" / f"{digest(text)}.yaml", text)
        os.chdir(folder)
        if not os.access(Path.home(), os.W_OK):  # Snakemake cannot start without a cache folder
            os.environ.setdefault("XDG_CACHE_HOME", str(folder / "work" / "cache"))
        snakemake.main([*arguments, "--configfile", str(config)])


def _placement(options: Namespace) -> list[str]:
    """Where the jobs run."""
    if options.profile is None:
        return ["--cores", str(options.cores or "all")]
    profile = PROFILES / options.profile if options.profile in ("local", "slurm") else Path(options.profile)
    if not profile.is_dir():
        raise ConfigError(f"{profile}: is not a profile. Give slurm, local, or a folder with a config.yaml.")
    return ["--profile", str(profile.absolute()), *(["--cores", str(options.cores)] if options.cores else [])]
