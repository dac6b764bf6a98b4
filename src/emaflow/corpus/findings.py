"""Collecting findings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from emaflow.corpus.records import Finding
from emaflow.formats.reading import FileError

Severity = Literal["error", "exclusion", "note"]


@dataclass
class Findings:
    """What has been found about one recording, or with no id about the corpus."""

    id: str = ""
    found: list[Finding] = field(default_factory=list)

    def add(self, severity: Severity, kind: str, cause: str, remedy: str, *files: Path) -> None:
        self.found.append(
            Finding(self.id, kind, severity, tuple(map(str, dict.fromkeys(files))), cause, remedy)
        )

    def has(self, kind: str) -> bool:
        return any(finding.kind == kind for finding in self.found)

    def add_error(self, severity: Severity, kind: str, error: FileError) -> None:
        self.add(severity, kind, f"{error.path.name} {error.cause}", error.remedy, error.path)


def some(names: list[str], limit: int = 5) -> str:
    """The first few names, and a count of the rest."""
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
