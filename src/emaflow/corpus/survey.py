"""Reading a whole corpus, and noting all that is wrong with it. No one file can stop this."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from emaflow.core.arrays import Floats
from emaflow.core.progress import progress
from emaflow.core.track import Track
from emaflow.corpus.channels import check_units, common_channels, with_channels
from emaflow.corpus.consistency.axes import check_axes
from emaflow.corpus.discovery import Listing, list_files
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.gaps import with_gaps_marked
from emaflow.corpus.pairing import Pairing, check_groups, check_layout
from emaflow.corpus.passages import with_sentences
from emaflow.corpus.records import Corpus, Recording
from emaflow.corpus.selection import ema_delays, excluded_pieces, read_test_lists, report_excluded
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import Reading, read_track
from emaflow.corpus.transcripts import Transcripts
from emaflow.corpus.utterances import read_utterances
from emaflow.formats.lists import read_palate
from emaflow.formats.reading import FileError, read_text
from emaflow.text.frontend import FrontEnd


def survey(settings: CorpusSettings, front_end: FrontEnd) -> Corpus:
    listing = list_files(settings)
    overall = Findings()
    check_layout(overall, listing, settings)
    check_groups(overall, listing)
    transcripts = Transcripts(overall, listing, settings, front_end)
    pairing = Pairing({"audio": listing.audio, "EMA": listing.ema, "labels": transcripts.files})
    each = {name: Findings(name) for name in pairing.ids}
    listed = read_test_lists(overall, listing, settings)
    tested = set(listed or ())
    readings = _read_ema(overall, each, listing, settings)
    pairing.check(
        overall, each, listing, {path for reading in readings.values() for path in reading.paths[1:]}
    )
    channels, tracks = _with_common_channels(overall, readings, listing, tested, settings)
    del readings
    recordings = [
        recording
        for name, findings in progress(each.items(), len(each), "Reading the corpus")
        for recording in read_utterances(findings, listing, tracks.pop(name, None), transcripts)
    ]
    dropped = excluded_pieces(settings, [recording.id for recording in recordings if recording.whole])
    report_excluded(overall, listing, settings, dropped, tested)
    recordings = [recording for recording in recordings if recording.id not in dropped]
    _report_cuts(overall, recordings)
    overall.found += check_axes(recordings, settings)
    palates = _palates(overall, listing, settings)
    found = (finding for findings in (overall, *each.values()) for finding in findings.found)
    return Corpus(
        recordings={recording.id: recording for recording in with_sentences(recordings)},
        channels=channels,
        findings=tuple(finding for finding in found if finding.id not in dropped),
        from_prompts=transcripts.kind == "prompts",
        listed_test=None if listed is None else tuple(r.id for r in recordings if r.file_id in tested),
        palate=next(iter(palates.values()), None) if len(listing.speakers) < 2 else None,
        simulated=_says_simulated(listing.readme) if settings.simulated is None else settings.simulated,
        digest=_digest(listing.paths()),
        name=settings.name or listing.root.name,
        reading=transcripts.reading,
        plane=settings.plane or ("x", "y"),
        palates=palates,
        groups=listing.groups,
        accept=settings.accept,
        sensors_named=bool(settings.sensors),
    )


def _read_ema(
    overall: Findings, each: dict[str, Findings], listing: Listing, settings: CorpusSettings
) -> dict[str, Reading]:
    """Each readable EMA file, on its audio's clock."""
    delays, readings = ema_delays(overall, listing, settings), {}
    for name, (path, *beside) in listing.ema.items():
        try:
            reading = read_track(path, settings, lacking_ok=True, beside=beside)
        except FileError as error:
            each[name].add_error("exclusion", "unreadable", error)
            continue
        track = with_gaps_marked(reading.track)
        readings[name] = replace(reading, track=replace(track, times=track.times - delays.get(name, 0)))
    return readings


def _with_common_channels(
    overall: Findings,
    readings: dict[str, Reading],
    listing: Listing,
    tested: Collection[str],
    settings: CorpusSettings,
) -> tuple[tuple[str, ...], dict[str, Track]]:
    """The corpus's channels, and each track with exactly those. The test list has no say in them."""
    if not readings:
        return (), {}
    by_speaker = defaultdict(list)
    for name in [name for name in readings if name not in tested] or readings:
        by_speaker[listing.identities[name].speaker].append(readings[name])
    check_units(overall, by_speaker, settings)
    channels = common_channels(overall, by_speaker, settings)
    return channels, {name: with_channels(r.track, channels) for name, r in readings.items() if channels}


def _report_cuts(overall: Findings, recordings: list[Recording]) -> None:
    if wholes := [recording.whole for recording in recordings if recording.whole]:
        cause = f"{len(wholes)} pieces are cut from {some(list(dict.fromkeys(wholes)))}"
        overall.add("note", "cut", cause, "None is needed: the files stay as they are.")


def _palates(overall: Findings, listing: Listing, settings: CorpusSettings) -> dict[str, Floats]:
    """By placement. A trace belongs to the recordings under its folder, or to the speaker in its name."""
    palates: dict[str, Floats] = {}
    identities = [listing.identities[name] for name in listing.audio]
    for folder, paths in sorted(listing.palates.items()):
        for path in reversed(paths):
            owners = [identity for identity in identities if identity.lies_in(folder)]
            if len({identity.speaker for identity in owners}) > 1:
                words = {*path.stem.split("_"), path.parent.name}
                owners = [identity for identity in owners if identity.speaker in words]
            if identities and not owners:
                remedy = "Put each speaker's trace into their folder, or name it SPEAKER_palate."
                overall.add("note", "palate", f"{path.name} is not used: whose palate is it?", remedy, path)
                continue
            try:
                points = read_palate(path, settings.plane)
                palates |= {identity.placement: points for identity in owners}
            except FileError as error:
                overall.add_error("note", "unreadable", error)
    return palates


def _says_simulated(readme: Path | None) -> bool:
    with suppress(FileError):
        return readme is not None and "simulated" in read_text(readme).strip().split("\n")[0].lower()
    return False


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
