"""One recording's files as utterances to train and test on: the whole of it, or its pieces."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Bools
from emaflow.core.track import Track
from emaflow.core.transcript import SILENCES, Transcript
from emaflow.corpus import cutting, faults
from emaflow.corpus.cutting import Piece
from emaflow.corpus.discovery import Listing
from emaflow.corpus.findings import Findings
from emaflow.corpus.reading import loud_steps, speech_channel, with_edge_silences
from emaflow.corpus.records import PIECE_MARK, Recording
from emaflow.corpus.transcripts import Labels, Transcripts
from emaflow.features.extract import acoustic_features
from emaflow.formats.audio import LEVEL_STEP_S, SPEECH_RATE_HZ, Audio, levels_db, read_audio
from emaflow.formats.reading import FileError

# A long recording's EMA or labels may start or stop within this share of it; that costs only those pieces.
LOOSE_ENDS = 0.03
# Exclusions of these kinds say that the EMA is not known to be that of the speech in the audio.
_VOIDING = ("silent", "damaged", "duplicate")


def read_utterances(
    findings: Findings, listing: Listing, track: Track | None, transcripts: Transcripts
) -> list[Recording]:
    """Findings about one piece get its id. A recording whose audio cannot be used gives nothing."""
    name, identity = findings.id, listing.identities[findings.id]
    audio, channel = _read_sound(findings, listing, transcripts)
    labels = transcripts.read(findings, audio)
    if audio is None:
        return []
    whole = Recording(
        id=name,
        audio=audio.path,
        duration_s=audio.duration_s,
        track=track,
        transcript=labels.transcript,
        text=transcripts.text(name),
        sentence=identity.sentence,
        audio_channel=channel,
        ema=listing.ema[name][0] if name in listing.ema else None,
        labels=transcripts.source(name),
        speaker=identity.speaker,
        session=identity.session,
        groups=identity.other_groups,
        passage=identity.sentence or _text_mark(labels.transcript, transcripts.text(name)) or name,
    )
    if track and any(finding.kind in _VOIDING for finding in findings.found):
        whole = replace(whole, faulty=track.channels)
    if not (labels.sentences or audio.duration_s > cutting.LONG_S) or findings.has("silent"):
        return [_finished(findings, whole, audio, transcripts)]
    loud = loud_steps(audio, channel)
    loose = round(LOOSE_ENDS * len(loud))
    loud[:loose] = loud[len(loud) - loose :] = False
    checked = _checked_lengths(trial := Findings(name), whole, loud)
    pieces = _pieces(checked, labels, audio, transcripts)
    if len(pieces) < 2:
        return [_finished(findings, whole, audio, transcripts)]
    findings.found += trial.found
    utterances = []
    for number, piece in enumerate(pieces, 1):
        own = Findings(f"{name}{PIECE_MARK}{number:0{max(2, len(str(len(pieces))))}}")
        first, stop = (round(time_s * audio.rate_hz) for time_s in (piece.start_s, piece.end_s))
        sound = replace(audio, samples=audio.samples[first:stop])
        utterances.append(_finished(own, _cut(checked, piece, own.id), sound, transcripts))
        # What is wrong with the whole is not said again of each piece.
        findings.found += [found for found in own.found if not trial.has(found.kind)]
    return utterances


def _read_sound(findings: Findings, listing: Listing, transcripts: Transcripts) -> tuple[Audio | None, int]:
    if findings.id not in listing.audio:
        return None, 1
    try:
        audio = read_audio(listing.audio[findings.id][0])
        if not faults.check_duration(findings, audio):
            return None, 1
        channel = speech_channel(audio, transcripts.reading)
        faults.check_audio(findings, audio, channel)
    except FileError as error:
        findings.add_error("exclusion", "unreadable", error)
        return None, 1
    if audio.channel_count > 1 and transcripts.reading.audio_channel is None:
        cause = f"the audio has {audio.channel_count} channels: using channel {channel}"
        findings.add("note", "stereo", cause, "To use another, set corpus.audio_channel.", audio.path)
    return audio, channel


def _text_mark(transcript: Transcript | None, text: str | None) -> str:
    """Equal for readings of one text."""
    phones = [phone for phone in (transcript.phones if transcript else ()) if phone not in SILENCES]
    spoken = " ".join(re.findall(r"\w+", (text or "").casefold()) or phones)
    return spoken and hashlib.sha256(spoken.encode(errors="replace")).hexdigest()[:16]


def _pieces(whole: Recording, labels: Labels, audio: Audio, transcripts: Transcripts) -> list[Piece]:
    transcript, duration_s = whole.transcript, whole.duration_s
    if transcript and transcript.boundaries is not None and transcript.is_speech.any():
        if labels.sentences:
            return cutting.by_sentences(labels.sentences, transcript, duration_s)
        return cutting.by_label_times(transcript, duration_s)
    levels = levels_db(audio.channel(whole.audio_channel), audio.rate_hz)
    text = whole.text if transcripts.kind == "prompts" else None
    if not text and not (transcript and transcript.is_speech.any()):
        return cutting.by_level(levels, duration_s)
    mfcc = acoustic_features(audio.speech(whole.audio_channel), "mfcc")["mfcc"]
    if text:
        return cutting.by_prompt(text, transcripts.front_end, levels, mfcc, duration_s)
    assert transcript is not None
    return cutting.by_phones(transcript, levels, mfcc, duration_s)


def _cut(whole: Recording, piece: Piece, name: str) -> Recording:
    track = whole.track
    if track:
        # A frame beyond each end, so that the ends can be interpolated.
        first, last = np.searchsorted(track.times, (piece.start_s + 1e-6, piece.end_s - 1e-6))
        rows = slice(max(first - 1, 0), last + 1)
        times = (track.times[rows] - piece.start_s).round(7)
        track = Track(times, track.channels, track.positions[rows]) if len(times) > 1 else None
    samples = round(piece.end_s * SPEECH_RATE_HZ) - round(piece.start_s * SPEECH_RATE_HZ)
    return replace(
        whole,
        id=name,
        whole=whole.id,
        start_s=piece.start_s,
        duration_s=samples / SPEECH_RATE_HZ,
        track=track,
        transcript=piece.transcript,
        text=piece.text,
        sentence=piece.sentence,
        passage="" if piece.sentence else whole.passage,
    )


def _finished(findings: Findings, recording: Recording, audio: Audio, transcripts: Transcripts) -> Recording:
    """Check an utterance, and note what its sound tells."""
    channel, duration_s = recording.audio_channel, recording.duration_s
    loud = loud_steps(audio, channel) & (not findings.has("silent"))
    faults.check_uncut(findings, recording)
    if transcripts.kind == "prompts" and recording.text:
        recording = replace(recording, transcript=transcripts.from_prompt(findings, recording))
    if recording.transcript and not transcripts.reading.label_times:
        recording = replace(recording, transcript=recording.transcript.untimed())
    recording = _checked_lengths(findings, recording, loud)
    lost: tuple[str, ...] = ()
    if recording.track and recording.ema:
        lost = faults.check_gaps(findings, recording.track, duration_s, recording.ema)
    steps = np.flatnonzero(loud) * LEVEL_STEP_S
    return replace(
        recording,
        transcript=recording.transcript and with_edge_silences(recording.transcript, loud, duration_s),
        faulty=recording.faulty or lost,
        audio_digest=hashlib.sha256(audio.channel(channel).tobytes()).hexdigest()[:16],
        speech_s=(float(steps[0]), float(steps[-1]) + LEVEL_STEP_S) if len(steps) else None,
        mfcc=acoustic_features(audio.speech(channel), "mfcc")["mfcc"],
    )


def _checked_lengths(findings: Findings, recording: Recording, loud: Bools) -> Recording:
    """EMA of the wrong length is faulty, and labels of the wrong length lose their times."""
    track, transcript, duration_s = recording.track, recording.transcript, recording.duration_s
    if track and not faults.check_track_length(
        findings, track, duration_s, loud, *_files(recording.ema, recording.audio)
    ):
        recording = replace(recording, faulty=track.channels)
    if transcript and not faults.check_label_length(
        findings, transcript, duration_s, loud, *_files(recording.labels, recording.audio)
    ):
        recording = replace(recording, transcript=transcript.untimed())
    return recording


def _files(*paths: Path | None) -> list[Path]:
    return list(filter(None, paths))
