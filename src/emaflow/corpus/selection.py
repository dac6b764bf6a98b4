"""The recordings that a user picks: for the test list, to leave out, and to shift in time."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from emaflow.core.errors import suggest
from emaflow.corpus.discovery import Listing
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.groups import Selector, pattern_groups
from emaflow.corpus.records import PIECE_MARK
from emaflow.corpus.settings import CorpusSettings
from emaflow.formats.lists import read_ids
from emaflow.formats.reading import FileError


def read_test_lists(findings: Findings, listing: Listing, settings: CorpusSettings) -> list[str] | None:
    """The ids on all the test lists, the excluded too; None if there is no list."""
    if not listing.test_lists:
        return None
    selector = Selector(listing.identities)
    known = {alias for identity in listing.identities.values() for alias in identity.aliases}
    listed: list[str] = []
    for folder, path in listing.test_lists.items():
        try:
            entries = read_ids(path, known)
        except FileError as error:
            remedy = "List the test recordings' ids in it, one a line, or remove it for a random split."
            findings.add_error("error", "test-list", FileError(error.path, error.cause, remedy))
            continue
        found = {e: selector.select(e, folder) or _of_sentence(e, folder, listing, settings) for e in entries}
        if unknown := [entry for entry, ids in found.items() if not ids]:
            cause = f"{path.name} lists {some(unknown, 20)}, which the corpus lacks"
            remedy = f"Correct or remove these lines. {suggest(unknown[0], listing.identities)}"[:300]
            findings.add("note" if any(found.values()) else "error", "test-list", cause, remedy, path)
        listed += [name for ids in found.values() for name in ids]
    tested = {listing.identities[name].speaker for name in listed}
    if listed and (untested := [speaker for speaker in listing.speakers if speaker not in tested]):
        cause = f"no recording of {some(untested, 20)} is on the test list, so they are not scored"
        findings.add("note", "test-list", cause, "Add some, if they should be.", *listing.test_lists.values())
    return list(dict.fromkeys(listed))


def excluded_pieces(settings: CorpusSettings, pieces: Collection[str]) -> set[str]:
    """Whole recordings are left out unread. A piece can be named only once it has been cut."""
    entries = [entry for entry in settings.exclude if PIECE_MARK in entry]
    return {name for name in pieces for entry in entries if name == entry or fnmatchcase(name, entry)}


def report_excluded(
    findings: Findings, listing: Listing, settings: CorpusSettings, pieces: set[str], listed: Collection[str]
) -> None:
    if names := sorted(listing.excluded | pieces):
        tested = sum(name in listed or name.rpartition(PIECE_MARK)[0] in listed for name in names)
        key = "corpus.exclude" + " or corpus.corrupt" * bool(settings.corrupt)
        cause = f"{key} leaves out {some(names, 20)}" + f"; {tested} of them on the test list" * (tested > 0)
        findings.add("note", "excluded", cause, "None is needed.")
    selector = Selector(listing.identities)
    for entry in settings.exclude:
        if not selector.select(entry) and not any(fnmatchcase(name, entry) for name in pieces):
            _report_unmatched(findings, "excluded", "exclude", entry, listing)


def ema_delays(findings: Findings, listing: Listing, settings: CorpusSettings) -> dict[str, float]:
    """By how much each recording's EMA lags its audio. Of several entries that match, the last holds."""
    if not isinstance(settings.ema_delay_s, dict):
        return dict.fromkeys(listing.identities, settings.ema_delay_s)
    selector = Selector(listing.identities)
    delays: dict[str, float] = {}
    for entry, delay_s in settings.ema_delay_s.items():
        if not (ids := selector.select(entry)):
            _report_unmatched(findings, "delay", "ema_delay_s", entry, listing)
        delays |= dict.fromkeys(ids, delay_s)
    return delays


def _of_sentence(entry: str, folder: str, listing: Listing, settings: CorpusSettings) -> list[str]:
    """The recordings of a sentence, or the parts of one that the list takes for whole: 0440a and 0440b."""
    sentence = pattern_groups(entry, settings.id_pattern).get("sentence")
    return [
        name
        for name, identity in listing.identities.items()
        if identity.sentence
        and identity.lies_in(folder)
        and (
            identity.sentence.lstrip("0") == entry.lstrip("0")
            or (identity.sentence == sentence and identity.stem.startswith(entry))
        )
    ]


def _report_unmatched(findings: Findings, kind: str, key: str, entry: str, listing: Listing) -> None:
    remedy = f"Correct it or remove it. {suggest(entry, listing.identities)}"[:300]
    if entry in listing.speakers:
        remedy = f"For all of a speaker's recordings, write '{entry}/*'."
    findings.add("error", kind, f"corpus.{key} lists {entry!r}, which matches no recording", remedy)
