"""Whether a corpus's files belong together."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

from emaflow.corpus.discovery import Listing
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.settings import CorpusSettings

MAX_NEAR_NAMES = 30  # seeking near names is quadratic
LAYOUT = "Put the files there, or say in a config where they are: `emaflow init` writes one."


def id_part(name: str, part: str, settings: CorpusSettings) -> str | None:
    """The "speaker" or "sentence" in an id, by the settings' pattern."""
    match = re.search(settings.id_pattern, name) if settings.id_pattern else None
    return match.groupdict().get(part) if match else None


def check_layout(findings: Findings, listing: Listing, settings: CorpusSettings, ids: list[str]) -> None:
    """Report what the settings name but the folder lacks, and a second speaker."""
    places = {
        "audio": (settings.audio, listing.audio),
        "ema": (settings.ema, listing.ema),
        "labels": (settings.labels, listing.labels or listing.prompts),
        "prompts": (settings.prompts, listing.prompts or listing.labels),
        "test_list": (settings.test_list, listing.test_list),
        "palate": (settings.palate, listing.palate),
    }
    for key, (place, found) in places.items():
        if place not in (None, "none") and not found:
            cause = f"no file is found at {place!r} (corpus.{key}) in {listing.root}"
            remedy = LAYOUT if key in ("audio", "ema") else f"Correct corpus.{key}, or set it to none."
            findings.add("error", "missing", cause, remedy, listing.root)
    if settings.labels not in (None, "none") and not listing.labels and listing.prompts:
        cause = (
            f"no file is found at {settings.labels!r} (corpus.labels), so the phones come from the prompts"
        )
        findings.add("note", "missing", cause, "Correct corpus.labels if there are labels.", listing.root)
    speakers = sorted({speaker for name in ids if (speaker := id_part(name, "speaker", settings))})
    if len(speakers) > 1:
        cause = f"the folder holds {len(speakers)} speakers ({some(speakers)}), and a model is for one"
        remedy = "Set corpus.root to one speaker's folder, or list the others under corpus.exclude, as NAME*."
        findings.add("error", "speakers", cause, remedy, listing.root)


class Pairing:
    """The files of each kind that every recording should have, by id."""

    def __init__(self, roles: Mapping[str, Mapping[str, list[Path]]]) -> None:
        self.roles = {role: files for role, files in roles.items() if files}
        self.ids = sorted({name for files in roles.values() for name in files})
        complete = {name for name in self.ids if all(name in files for files in self.roles.values())}
        self._strays = {
            role: [name for name in files if name not in complete] for role, files in self.roles.items()
        }

    def check(self, findings: Findings) -> None:
        """Report the files that one recording lacks, or has twice."""
        name = findings.id
        present = [files[name][0] for files in self.roles.values() if name in files]
        if lacking := [role for role, files in self.roles.items() if name not in files]:
            found = " and ".join(f"{path.parent.name}/{path.name}" for path in dict.fromkeys(present))
            cause = f"no {' or '.join(lacking)} to go with {found}{self._near(name, lacking)}"
            remedy = f"Add the {' and '.join(lacking)}, or give a recording's files the same name."
            findings.add("exclusion", "unpaired", cause, remedy, *present)
        for role, files in self.roles.items():
            twins = [path for path in files.get(name, ()) if path.suffix == files[name][0].suffix]
            if len(twins) > 1:
                cause = f"{role} files in {len(twins)} places have this name"
                findings.add(
                    "exclusion", "duplicate", cause, "Give each recording a name of its own.", *twins
                )

    def check_choices(self, findings: Findings) -> None:
        """Say which is read where a recording's files differ only in their suffix."""
        for role, files in self.roles.items():
            doubled = [paths for paths in files.values() if paths[0].suffix != paths[-1].suffix]
            if doubled:
                read, passed = doubled[0][0], doubled[0][-1]
                cause = (
                    f"{len(doubled)} ids have several {role} files: {read.name} is read, not {passed.name}"
                )
                remedy = f"To read the others, give a pattern such as '*{passed.suffix}' in the config."
                findings.add("note", "duplicate", cause, remedy, read, passed)

    def _near(self, name: str, lacking: list[str]) -> str:
        strays = self._strays[lacking[0]]
        near = get_close_matches(name, strays, n=1, cutoff=0.7) if len(strays) <= MAX_NEAR_NAMES else []
        return f"; the nearest unpaired name is {near[0]}" if near else ""
