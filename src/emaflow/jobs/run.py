"""A run laid out for Snakemake: its steps, and the results that it publishes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emaflow.config.fingerprint import Fingerprint, code_digest, fingerprint
from emaflow.config.paths import with_bare_names
from emaflow.config.settings import Settings, load_settings
from emaflow.core.digests import FileDigests, digest
from emaflow.core.outputs import refuse_inside
from emaflow.experiment.plan import Trial
from emaflow.experiment.steps import Step
from emaflow.jobs.ledger import Entry, Ledger
from emaflow.jobs.workspace import ANALYSES, STEPS, Workspace

CONDITION, FINAL = "condition.", ".final"  # before and after a name in the ledger


@dataclass(frozen=True, eq=False)
class Publication:
    """A job that writes files for the user. Its own output, under work/, is named by the entry's key."""

    rule: str
    entry: Entry
    needs: tuple["Step | Publication", ...]
    condition: str = ""

    @property
    def label(self) -> str:
        return self.entry.name.removeprefix(CONDITION)

    @property
    def name(self) -> str:
        return f"{self.label}-{self.entry.key[:8]}"

    def __repr__(self) -> str:
        return f"{self.rule}/{self.name}"


class Run:
    """Planning reads the corpus's files only to fingerprint them, and writes nothing.

    Attributes:
        suffix: `FINAL` if the run only adds final models to an evaluation, whose files must then stay.
        jobs: By rule, then by name.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.settings: Settings = load_settings(config)
        settings = self.settings
        refuse_inside(settings.out, settings.corpus.root)
        self.files = FileDigests(settings.out / "work" / "digests.json")
        self.fingerprint: Fingerprint = fingerprint(settings.corpus, settings.document["text"], self.files)
        self.ledger = Ledger(settings.out)
        self.workspace = Workspace(
            STEPS / digest(self.fingerprint.digest, code_digest("training")),
            ANALYSES / code_digest("analysis"),
            settings.corpus,
            settings.document["text"],
        )
        planner = settings.planner(len(self.fingerprint.recordings), self.files.of_place)
        self.trials: dict[str, list[Trial]] = {c.name: planner.trials(c) for c in settings.conditions}
        self.folds = list({t.fold.name: t.fold for trials in self.trials.values() for t in trials}.values())
        self.held_out = any(condition.split.kind != "none" for condition in settings.conditions)
        self.suffix = FINAL * (not self.held_out and self.has_evaluation("summary"))
        self.scores = [self._scoring(c.name, c.split.kind != "none") for c in settings.conditions]
        self.publications = [
            self._publication("list_findings", f"findings{self.suffix}", self.folds),
            *self.scores,
        ]
        if not self.suffix:
            summary = self._publication("summarise", "summary", self.scores)
            shown = (code_digest("report"), self.config_entry.key)
            self.publications += [
                summary,
                self._publication("report", "report", [summary, *self.scores, *self.folds], shown),
            ]
        self.jobs: dict[str, dict[str, Step | Publication]] = {}
        for publication in self.publications:
            self._add(publication)

    @property
    def config_entry(self) -> Entry:
        shown = with_bare_names(self.settings.document)
        return Entry(f"config{self.suffix}", digest(shown), self.fingerprint.digest, self.held_out)

    def has_evaluation(self, name: str) -> bool:
        """Whether the folder holds that entry, from a test of this very corpus."""
        entry = self.ledger.entry(name)
        return entry is not None and entry.held_out and entry.corpus == self.fingerprint.digest

    def path(self, job: Step | Publication) -> Path:
        return self.workspace.folder / job.rule / job.name

    def inputs(self, rule: str, name: str) -> list[str]:
        paths = [self.workspace.corpus_path, *map(self.path, _needs(self.jobs[rule][name]))]
        return list(dict.fromkeys(map(str, paths)))

    def chains(self) -> int:
        """How many models can be in training at once."""
        stages = self.jobs.get("train_hmms", {}).values()
        parents = {need.name for stage in stages for need in _needs(stage)}
        return max(1, len(self.jobs.get("prepare_network", ())) + sum(s.name not in parents for s in stages))

    def _scoring(self, condition: str, held_out: bool) -> Publication:
        steps = [step for t in self.trials[condition] for step in (t.fold, t.model, t.test) if step]
        name = CONDITION + condition + FINAL * (not held_out)
        return self._publication("score", name, steps, (code_digest("scoring"),), condition, held_out)

    def _publication(
        self,
        rule: str,
        name: str,
        needs: list,
        more: tuple[str, ...] = (),
        condition: str = "",
        held_out: bool | None = None,
    ) -> Publication:
        key = digest(self.workspace.folder.name, name, needs, more)
        entry = Entry(name, key, self.fingerprint.digest, self.held_out if held_out is None else held_out)
        return Publication(rule, entry, tuple(needs), condition)

    def _add(self, job: Step | Publication) -> None:
        if job.name not in (named := self.jobs.setdefault(job.rule, {})):
            named[job.name] = job
            for need in _needs(job):
                self._add(need)


def _needs(job: Step | Publication) -> list[Step | Publication]:
    if isinstance(job, Step):
        return list(job.needs())
    return [
        saved
        for need in job.needs
        for saved in (need.needs() if isinstance(need, Step) and need.inline else [need])
    ]
