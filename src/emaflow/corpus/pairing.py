"""Whether a corpus's files belong together."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path

from emaflow.corpus.discovery import Listing
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.settings import CorpusSettings

MAX_NEAR_NAMES = 30  # seeking near names is quadratic
LAYOUT = "Put the files there, or say in a config where they are: `emaflow init` writes one."


def check_layout(findings: Findings, listing: Listing, settings: CorpusSettings) -> None:
    """Report what the settings name but the folder lacks, and what the folder has but nothing reads."""
    has_labels = bool(listing.labels or listing.label_tables)
    places = {
        "audio": (settings.audio, listing.audio or listing.excluded),
        "ema": (settings.ema, listing.ema or listing.excluded),
        "labels": (settings.labels, has_labels),
        "prompts": (settings.prompts, listing.prompts or has_labels),
        "test_list": (settings.test_list, listing.test_lists),
        "palate": (settings.palate, listing.palates),
        "recordings": (settings.recordings, listing.tables),
    }
    for key, (place, found) in places.items():
        if place in (None, "none") or found:
            continue
        cause = f"no file is found at {place!r} (corpus.{key})"
        remedy = LAYOUT if key in ("audio", "ema") else f"Correct corpus.{key}, or set it to none."
        if key == "labels" and listing.prompts:
            cause += ", so the phones come from the prompts"
            findings.add("note", "missing", cause, "Correct corpus.labels if there are labels.", listing.root)
        elif key in ("labels", "prompts", "palate") and key in settings.from_preset:  # not every speaker's
            findings.add("note", "missing", cause, remedy, listing.root)
        else:
            findings.add("error", "missing", cause, remedy, listing.root)
    if passed := listing.passed_over:
        cause = f"these files are of no known kind, and are not read: {some([path.name for path in passed])}"
        remedy = "If they are recordings, name them by a pattern such as 'audio/*.xyz' in a config."
        findings.add("note", "passed-over", cause, remedy, *passed[:5])


def check_groups(findings: Findings, listing: Listing) -> None:
    """Say who the speakers are, and report the recordings that have none."""
    identities = {name: listing.identities[name] for name in listing.audio}
    placements = sorted({identity.placement for identity in identities.values()} - {""})
    if placements and (strays := [name for name, identity in identities.items() if not identity.placement]):
        cause = f"no speaker or session is known for {some(strays)}, though it is for the others"
        remedy = "Correct corpus.id_pattern or recordings.tsv, or list them under corpus.exclude."
        findings.add("error", "speakers", cause, remedy, *listing.tables.values())
    elif len(placements) > 1:
        cause = f"the sensors are taken to sit differently in each of {some(placements, 20)}"
        findings.add("note", "speakers", cause, "None is needed: each gets its own map into a common space.")
    elif not placements and any("/" in name for name in identities):
        cause = "names repeat between folders, which are taken to be of one speaker and session"
        remedy = "If each folder is a speaker, set corpus.id_pattern to '(?P<speaker>[^/]+)/'."
        findings.add("note", "speakers", cause, remedy)
    if unmatched := listing.unmatched:
        cause = f"{next(iter(unmatched.values())).name} lists {some(list(unmatched))}, which the corpus lacks"
        findings.add("note", "speakers", cause, "Correct or remove these lines.", *unmatched.values())


class Pairing:
    """The files of each kind that every recording should have, by id."""

    def __init__(self, roles: Mapping[str, Mapping[str, list[Path]]]) -> None:
        self.roles = {role: files for role, files in roles.items() if files}
        self.ids = sorted({name for files in roles.values() for name in files})
        complete = {name for name in self.ids if all(name in files for files in self.roles.values())}
        self._strays = {
            role: [name for name in files if name not in complete] for role, files in self.roles.items()
        }

    def check(
        self, overall: Findings, each: Mapping[str, Findings], listing: Listing, joined: Collection[Path]
    ) -> None:
        """Report the files that recordings lack or have twice. The `joined` files are parts of one track."""
        self._check_choices(overall, joined)
        for findings in each.values():
            self._check_one(findings)
        labelled = {listing.identities[name].speaker for name in self.roles.get("labels", ())}
        if labelled and (unlabelled := [name for name in listing.speakers if name not in labelled]):
            cause = f"there are no labels for {some(unlabelled)}, whose recordings therefore do not train"
            remedy = "To train on all speakers, from their prompts or their audio alone, set labels to none."
            overall.add("note", "missing", cause, remedy)

    def _check_one(self, findings: Findings) -> None:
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

    def _check_choices(self, findings: Findings, joined: Collection[Path]) -> None:
        """Say which is read where a recording's files differ only in their suffix."""
        for role, files in self.roles.items():
            doubled = [
                paths
                for paths in files.values()
                if paths[0].suffix != paths[-1].suffix and paths[-1] not in joined
            ]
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
