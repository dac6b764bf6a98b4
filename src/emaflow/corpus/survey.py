"""Reading a whole corpus, and noting all that is wrong with it. No one file can stop this."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from emaflow.core.arrays import Floats
from emaflow.core.errors import suggest
from emaflow.core.track import Track
from emaflow.corpus import faults
from emaflow.corpus.channels import check_unit, common_channels, with_channels
from emaflow.corpus.discovery import Listing, is_excluded, list_files
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.gaps import with_gaps_marked
from emaflow.corpus.pairing import Pairing, check_layout
from emaflow.corpus.reading import ReadSettings, with_edge_silences
from emaflow.corpus.records import Corpus, Recording
from emaflow.corpus.sentences import marks_of, sentences_of
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import Reading, read_track
from emaflow.corpus.transcripts import Transcripts
from emaflow.features.extract import acoustic_features
from emaflow.formats.audio import read_audio
from emaflow.formats.lists import read_ids, read_palate
from emaflow.formats.reading import FileError, read_text
from emaflow.text.frontend import FrontEnd


def survey(settings: CorpusSettings, front_end: FrontEnd) -> Corpus:
    listing = list_files(settings)
    overall = Findings()
    transcripts = Transcripts(overall, listing, settings, front_end)
    pairing = Pairing({"audio": listing.audio, "EMA": listing.ema, "labels": transcripts.files})
    listed_test = _test_list(overall, listing, pairing.ids)
    tested = set(listed_test or ())
    each = {name: Findings(name) for name in _included(overall, pairing.ids, tested, settings)}
    check_layout(overall, listing, settings, list(each))
    pairing.check_choices(overall)
    for findings in each.values():
        pairing.check(findings)
    channels, tracks = _read_tracks(overall, each, listing, tested, settings)
    recordings = [
        recording
        for name, findings in each.items()
        if (recording := _read_recording(findings, listing, tracks.get(name), transcripts, settings))
    ]
    digests = _digests(listing.paths())
    sentences = sentences_of({r.id: marks_of(r, digests.get(r.audio, ""), settings) for r in recordings})
    palate = _palate(overall, listing.palate)
    return Corpus(
        recordings={r.id: replace(r, sentence=sentences[r.id]) for r in recordings},
        channels=channels,
        findings=tuple(finding for findings in (overall, *each.values()) for finding in findings.found),
        from_prompts=transcripts.kind == "prompts",
        listed_test=listed_test,
        palate=palate,
        simulated=_says_simulated(listing.readme) if settings.simulated is None else settings.simulated,
        digest=hashlib.sha256(" ".join(digests.values()).encode()).hexdigest(),
        name=listing.root.name,
        reading=ReadSettings(settings.tier, settings.silences, settings.audio_channel, settings.label_times),
    )


def _included(overall: Findings, ids: list[str], tested: set[str], settings: CorpusSettings) -> list[str]:
    """Leave out what the settings exclude, unless it is on the test list."""
    excluded = [name for name in ids if is_excluded(name, settings)]
    if dropped := [name for name in excluded if name not in tested]:
        overall.add("note", "excluded", f"corpus.exclude leaves out {some(dropped, 20)}", "None is needed.")
    if kept := [name for name in excluded if name in tested]:
        cause = f"corpus.exclude names test recordings, which are tested all the same: {some(kept, 20)}"
        overall.add("note", "excluded", cause, "To change the test set, edit the test list.")
    for pattern in settings.exclude:
        if not any(is_excluded(name, replace(settings, exclude=(pattern,))) for name in excluded):
            cause = f"corpus.exclude lists {pattern!r}, which matches no recording"
            overall.add("error", "excluded", cause, f"Correct it or remove it. {suggest(pattern, ids)}"[:300])
    return sorted(set(ids) - set(dropped))


def _read_tracks(
    overall: Findings, each: dict[str, Findings], listing: Listing, tested: set[str], settings: CorpusSettings
) -> tuple[tuple[str, ...], dict[str, Track]]:
    """The corpus's channels, and each readable track with exactly those."""
    readings: dict[str, Reading] = {}
    for name in filter(listing.ema.__contains__, each):
        try:
            reading = read_track(listing.ema[name][0], settings)
            readings[name] = replace(reading, track=with_gaps_marked(reading.track))
        except FileError as error:
            each[name].add_error("exclusion", "unreadable", error)
    if not readings:
        return (), {}
    deciding = [reading for name, reading in readings.items() if name not in tested] or list(
        readings.values()
    )
    folder = listing.ema[next(iter(readings))][0].parent
    check_unit(overall, deciding, settings, folder)
    channels = common_channels(overall, [reading.track for reading in deciding], folder)
    if not channels:
        cause = "no sensor is in most of the EMA files"
        overall.add("error", "dropout", cause, "Give the sensors the same names in every file.", folder)
        return (), {}
    return channels, {name: with_channels(reading.track, channels) for name, reading in readings.items()}


def _read_recording(
    findings: Findings,
    listing: Listing,
    track: Track | None,
    transcripts: Transcripts,
    settings: CorpusSettings,
) -> Recording | None:
    name, audio, channel = findings.id, None, 1
    if name in listing.audio:
        try:
            audio = read_audio(listing.audio[name][0])
            channel = settings.audio_channel or audio.speech_channel()
            loud = faults.check_audio(findings, audio, channel)
        except FileError as error:
            findings.add_error("exclusion", "unreadable", error)
            audio = None
    transcript = transcripts.read(findings, audio)
    if audio is None:
        return None
    if audio.channel_count > 1 and settings.audio_channel is None:
        cause = f"the audio has {audio.channel_count} channels: using channel {channel}"
        findings.add("note", "stereo", cause, "To use another, set corpus.audio_channel.", audio.path)
    ema = listing.ema[name][0] if name in listing.ema else None
    labels = transcripts.source(name)
    if track and ema:
        faults.check_track_length(findings, track, audio.duration_s, loud, ema, audio.path)
        faults.check_gaps(findings, track, audio.duration_s, ema)
    if transcript and labels:
        if not faults.check_label_length(findings, transcript, audio.duration_s, loud, labels, audio.path):
            transcript = replace(transcript, boundaries=None)
        transcript = with_edge_silences(transcript, loud, audio.duration_s)
    text = transcripts.text(name)
    return Recording(
        name,
        audio.path,
        audio.duration_s,
        track,
        transcript,
        text,
        name,
        channel,
        ema,
        labels,
        mfcc=acoustic_features(audio.speech(channel), "mfcc")["mfcc"],
        audio_digest=hashlib.sha256(audio.channel(channel).tobytes()).hexdigest()[:16],
    )


def _test_list(overall: Findings, listing: Listing, ids: list[str]) -> tuple[str, ...] | None:
    if listing.test_list is None:
        return None
    try:
        listed = read_ids(listing.test_list, known := set(ids))
    except FileError as error:
        remedy = "List the test recordings' ids in it, one a line, or remove it for a random split."
        overall.add_error("error", "test-list", FileError(error.path, error.cause, remedy))
        return None
    if unknown := [name for name in listed if name not in known]:
        cause = f"{listing.test_list.name} lists {some(unknown, 20)}, which the corpus lacks"
        remedy = f"Correct or remove these lines. {suggest(unknown[0], ids)}"[:300]
        overall.add(
            "note" if known.intersection(listed) else "error", "test-list", cause, remedy, listing.test_list
        )
    return tuple(name for name in listed if name in known)


def _palate(overall: Findings, path: Path | None) -> Floats | None:
    try:
        return read_palate(path) if path else None
    except FileError as error:
        overall.add_error("note", "unreadable", error)
        return None


def _says_simulated(readme: Path | None) -> bool:
    with suppress(FileError):
        return readme is not None and "simulated" in read_text(readme).strip().split("\n")[0].lower()
    return False


def _digests(paths: Iterable[Path]) -> dict[Path, str]:
    digests = {}
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            digests[path] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
