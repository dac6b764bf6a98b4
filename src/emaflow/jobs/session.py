"""The start and the end of a run."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from emaflow.config.fingerprint import is_same_corpus
from emaflow.core.errors import EmaflowError
from emaflow.core.files import write_text
from emaflow.core.resources import DEMO_CORPUS
from emaflow.evaluate.summary import format_summary
from emaflow.formats.documents import as_yaml
from emaflow.jobs.lock import claim
from emaflow.jobs.run import CONDITION, Run
from emaflow.jobs.running import FAILURE

_CORPUS = Path("ledger/corpus")
# What a run leaves that would look current, in a folder without a ledger.
_RESULTS = (
    "summary.tsv",
    "findings.tsv",
    "report.html",
    "models/*.emaflow",
    "predictions/*/*.csv",
    "tables/*.tsv",
    "tables/*.tex",
    "figures/*.pdf",
    "figures/*.svg",
)


def require_own_folder(run: Run) -> None:
    """Refuse the results folder of another corpus. The demo's results may always give way."""
    out = run.settings.out
    if run.settings.force or not any(name.startswith(CONDITION) for name in run.ledger.entries()):
        return
    with suppress(OSError, ValueError, KeyError):
        known = json.loads((out / _CORPUS).read_bytes())
        if not (known["is_demo"] or is_same_corpus(known["recordings"], run.fingerprint.recordings)):
            raise EmaflowError(
                f"{out}: holds the results of another corpus, {known['name']}. Choose another folder "
                "(--out), or add --force (force: true in a config) to move them to outdated/."
            )


def take_folder(run: Run) -> object:
    """Lock the results folder, for as long as the returned object lives, and notice deleted results."""
    out, ledger = run.settings.out, run.ledger
    lock = claim(out)
    # We hold the folder, so any lock of Snakemake's own was left by a killed run.
    shutil.rmtree(out / ".snakemake" / "locks", ignore_errors=True)
    (out / "work").mkdir(exist_ok=True)
    run.files.remember()
    for publication in run.publications:
        entry = ledger.entry(publication.entry.name)
        if entry is None or entry.key != publication.entry.key or not ledger.is_whole(entry):
            (out / run.path(publication)).unlink(missing_ok=True)
    if (written := ledger.entry(run.config_entry.name)) and written.key == run.config_entry.key:
        _write_config(run)  # its paths may have moved, though there is nothing to do
    return lock


def begin(run: Run) -> None:
    """Before the first job: move aside what is out of date, and say how to repeat the run."""
    for encoder in run.settings.encoders:
        from emaflow.features.encoder import fetch

        fetch(encoder)  # here, as a cluster's nodes may have no network
    for path in run.settings.out.glob(f"logs/**/*{FAILURE}"):
        path.unlink()
    _withdraw_outdated(run)
    _remember_corpus(run)
    _write_config(run)


def _remember_corpus(run: Run) -> None:
    root = run.settings.corpus.root
    assert root is not None
    known = {"name": root.name, "is_demo": root == DEMO_CORPUS, "recordings": run.fingerprint.recordings}
    write_text(run.settings.out / _CORPUS, json.dumps(known))


def announcement(run: Run) -> str:
    settings = run.settings
    lines = [
        f"Corpus:     {settings.corpus.root} ({len(run.fingerprint.recordings)} recordings)",
        f"Engine:     {settings.engine.name}",
        f"Conditions: {', '.join(run.trials)}",
        *(f"Left out:   {name} {reason}" for name, reason in settings.skipped.items()),
    ]
    return "\n".join(lines)


def closing_words(run: Run) -> str:
    out = run.settings.out
    places = {
        "Report": "report.html",
        "Scores": "summary.tsv",
        "Models": "models",
        "Predictions": "predictions",
    }
    lines = [f"{label + ':':13}{out / name}" for label, name in places.items() if (out / name).exists()]
    lines += [
        f"Final model: {out / 'models' / scoring.label}.emaflow"
        for scoring in run.scores
        if not scoring.entry.held_out and run.trials[scoring.condition][0].model
    ]
    table = format_summary(summary) if (summary := out / "summary.tsv").exists() else ""
    return "\n".join(["", table, "", *lines, *_displaced(run)])


def failure_words(run: Run) -> str:
    logs = run.settings.out / "logs"
    messages = dict.fromkeys(path.read_text(encoding="utf-8") for path in sorted(logs.rglob(f"*{FAILURE}")))
    advice = f"The logs are in {logs}. The same command resumes where this run stopped."
    return "\n".join(["", "The run failed.", *messages, advice, *_displaced(run)])


def _displaced(run: Run) -> list[str]:
    return [f"Outdated:    earlier files are now in {run.ledger.outdated}"] * run.ledger.outdated.exists()


def _withdraw_outdated(run: Run) -> None:
    """Models of conditions that this run leaves out stay, for as long as the corpus is unchanged."""
    out, ledger = run.settings.out, run.ledger
    if not (out / "ledger").is_dir() and (out / "summary.tsv").exists() and any(out.glob("models/*.emaflow")):
        ledger.set_aside(
            [path.relative_to(out).as_posix() for pattern in _RESULTS for path in out.glob(pattern)]
        )
    planned = {
        entry.name: entry.key for entry in (run.config_entry, *(each.entry for each in run.publications))
    }
    for entry in ledger.entries().values():
        if entry.corpus != run.fingerprint.digest or planned.get(entry.name, entry.key) != entry.key:
            ledger.withdraw(entry)
    for publication in run.publications:  # so that a dry run sees a return to earlier settings
        own = out / run.path(publication)
        for path in own.parent.glob("*"):
            if path != own and path.name.rpartition("-")[0] == publication.label:
                path.unlink()


def remove_old_work(run: Run) -> None:
    """That of an earlier corpus or release, and killed runs' drafts. A failed run keeps it, to go back to."""
    out = run.settings.out
    stale = list(out.glob("work/draft-*"))
    for kept in (out / run.workspace.folder, out / run.workspace.analyses):
        stale += [
            path for path in kept.parent.glob("*") if path != kept and re.fullmatch("[0-9a-f]{16}", path.name)
        ]
    for path in stale:
        shutil.rmtree(path, ignore_errors=True)


def _write_config(run: Run) -> None:
    entry, name = run.config_entry, f"config{run.suffix}.yaml"
    if (run.settings.out / name).exists() and not run.ledger.is_ours(name, run.ledger.entry(entry.name)):
        name = f"as-run.{name}"  # the user's own config stays where it is
    with run.ledger.publishing(entry) as folder:
        write_text(folder / name, as_yaml(run.settings.document))
