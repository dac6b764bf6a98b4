"""The recordings that are checked together, and how findings about them are worded."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from emaflow.corpus.records import Finding, Recording

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Session:
    """The two sides of a fold, for one placement of the sensors.

    Attributes:
        accepted: Kinds of finding that the user has looked into, and that are therefore only notes.
    """

    placement: str
    train: Sequence[Recording]
    test: Sequence[Recording]
    accepted: Collection[str] = ()

    @cached_property
    def _tested(self) -> set[str]:
        return {recording.id for recording in self.test}

    def overall(self, severity: Literal["error", "note"], kind: str, cause: str, remedy: str) -> Finding:
        folders = (path.parent for each in self.train[:1] for path in (each.audio, each.ema) if path)
        where = f"{self.placement}: " if self.placement else ""
        severity = "note" if kind in self.accepted else severity
        return Finding("", kind, severity, tuple(map(str, dict.fromkeys(folders))), where + cause, remedy)

    def about(self, recording: Recording, kind: str, cause: str, remedy: str, file: Path | None) -> Finding:
        """An exclusion, or a note for a test recording, which might only be hard to predict."""
        files = tuple(map(str, dict.fromkeys(filter(None, (recording.audio, file)))))
        if recording.id in self._tested:
            return Finding(recording.id, kind, "note", files, f"{cause}; it is tested all the same", remedy)
        return Finding(
            recording.id, kind, "note" if kind in self.accepted else "exclusion", files, cause, remedy
        )

    def if_common(self, found: Sequence[Finding], share: float = 0.5) -> list[Finding]:
        """An error for a kind of fault that excludes over that share of the training side."""
        excluded = [finding for finding in found if finding.severity == "exclusion"]
        for kind, count in Counter(finding.kind for finding in excluded).most_common(1):
            if count > max(share * len(self.train), 2):
                first = next(finding for finding in excluded if finding.kind == kind)
                cause = f"{count} of {len(self.train)} training recordings are like {first.id}: {first.cause}"
                return [self.overall("error", kind, cause, first.remedy)]
        return []


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """At most `count` of the items, taken evenly from first to last."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]
