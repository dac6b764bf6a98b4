"""Faults that show in one recording alone. Every threshold here is fixed, so none can carry a leak."""

from pathlib import Path

import numpy as np

from emaflow.core.arrays import Bools, Singles
from emaflow.core.channels import sensor_columns
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.cleaning import track_end_s
from emaflow.corpus.findings import Findings
from emaflow.corpus.gaps import MAX_GAP_S, gaps_of, runs_of
from emaflow.corpus.records import Recording
from emaflow.formats.audio import LEVEL_STEP_S, SPEECH_RATE_HZ, Audio, levels_db, missing_bandwidth, swing_db
from emaflow.formats.reading import RESTORE

MAX_MINUTES = 30
MAX_UTTERANCE_S = 60.0
SILENT_DB = -70.0
STEADY_DB = 6.0
CLIPPED_RUN = 3
LOST_SPEECH_S = 0.15
SURPLUS_S, SURPLUS_SHARE = 0.3, 0.15
SHORTEST_PHONE_S = 0.025
MAX_MISSING_SHARE = 0.25
SAME_RECORDING = "Check that these files come from the same recording, and that none was cut."


def check_duration(findings: Findings, audio: Audio) -> bool:
    """Report a recording that is too long to be read, and return whether it is not."""
    if round(audio.duration_s / 60) > MAX_MINUTES:
        cause = f"lasts {audio.duration_s / 60:.0f} minutes; the limit is {MAX_MINUTES}"
        findings.add("exclusion", "too-long", cause, "Cut its files into parts.", audio.path)
        return False
    return True


def check_uncut(findings: Findings, recording: Recording) -> None:
    if recording.duration_s > MAX_UTTERANCE_S and not findings.has("silent"):
        cause = (
            f"lasts {recording.duration_s:.0f} s, and cannot be cut to the limit of {MAX_UTTERANCE_S:.0f} s: "
            "no pause that its text marks is heard in it"
        )
        remedy = "Mark its pauses, by sil among the phones or punctuation in the prompt; or time its labels."
        findings.add("exclusion", "too-long", cause, remedy, recording.labels or recording.audio)


def check_audio(findings: Findings, audio: Audio, channel: int) -> None:
    samples = audio.channel(channel)
    levels = levels_db(samples, audio.rate_hz)
    swing = swing_db(levels)
    if audio.damage:
        findings.add("exclusion", "damaged", f"{audio.path.name} {audio.damage}", RESTORE, audio.path)
    if levels.max() < SILENT_DB or swing < STEADY_DB:
        cause = (
            "is silent"
            if levels.max() < SILENT_DB
            else f"holds no speech: its level varies by {swing:.0f} dB"
        )
        remedy = "Check the microphone's channel (corpus.audio_channel), or record it again."
        findings.add("exclusion", "silent", f"{audio.path.name} {cause}", remedy, audio.path)
        return
    if runs := _clipped_runs(samples):
        cause = f"the audio is clipped in {runs} places"
        findings.add(
            "note", "clipped", cause, "Listen to it, and list it under corpus.exclude if harsh.", audio.path
        )
    if audio.rate_hz < SPEECH_RATE_HZ:
        remedy = "Use the original recording if it has a higher rate."
        findings.add("note", "bandwidth", f"the audio {missing_bandwidth(audio)}", remedy, audio.path)


def check_track_length(
    findings: Findings, track: Track, duration_s: float, loud: Bools, *files: Path
) -> bool:
    """Report EMA that does not fit the audio, and return whether it does."""
    start_s, end_s = float(track.times[0]), track_end_s(track)
    if _speech_outside(loud, start_s, end_s) > LOST_SPEECH_S or _overruns(end_s, duration_s):
        span = (
            f"lasts {end_s:.2f} s"
            if abs(start_s) < MAX_GAP_S
            else f"runs from {start_s:.2f} to {end_s:.2f} s"
        )
        cause = f"the EMA {span}, but the audio lasts {duration_s:.2f} s"
        findings.add("exclusion", "mismatch", cause, f"{SAME_RECORDING} Check the EMA's rate too.", *files)
        return False
    return True


def check_label_length(
    findings: Findings, transcript: Transcript, duration_s: float, loud: Bools, *files: Path
) -> bool:
    """Report labels that do not fit the audio, and return whether they do."""
    cause = None
    if transcript.boundaries is not None:
        end_s = float(transcript.boundaries[-1])
        last_phone_s = transcript.boundaries[:-1][transcript.is_speech].max(initial=0)
        speech_end_s = transcript.boundaries[1:][transcript.is_speech].max(initial=0)
        is_past = last_phone_s >= duration_s or speech_end_s > duration_s + LOST_SPEECH_S
        if is_past or _overruns(end_s, duration_s) or _speech_outside(loud, 0, end_s) > LOST_SPEECH_S:
            cause = f"the labels end at {end_s:.2f} s, but the audio lasts {duration_s:.2f} s"
    if cause is None and len(transcript.phones) * SHORTEST_PHONE_S > duration_s:
        cause = f"{len(transcript.phones)} phones cannot fit into {duration_s:.2f} s of audio"
    if cause is None and not transcript.is_speech.any():
        cause = "the labels hold nothing but silence"
    if cause:
        findings.add("exclusion", "mismatch", cause, SAME_RECORDING, *files)
    return cause is None


def check_gaps(findings: Findings, track: Track, duration_s: float, path: Path) -> tuple[str, ...]:
    """Report the gaps, and return the channels of the sensors that are missing throughout."""
    long, short, lost = [], [], []
    for sensor, columns in sensor_columns(track.channels).items():
        column = track.positions[:, columns[0]]
        gaps = np.clip(gaps_of(track.times, column), 0, duration_s)
        lengths = gaps[:, 1] - gaps[:, 0]
        if not lengths.any():
            continue
        if np.isnan(column).all():
            long.append(f"{sensor} is missing throughout")
            lost += [track.channels[number] for number in columns]
        elif lengths.max() > MAX_GAP_S + 1e-6:
            long.append(
                f"{sensor} is missing for {lengths.max():.2f} s from {gaps[lengths.argmax(), 0]:.2f} s"
            )
        elif lengths.sum() > MAX_MISSING_SHARE * duration_s:
            long.append(f"{sensor} is missing for {lengths.sum() / duration_s:.0%} of the time")
        else:
            short.append(f"{sensor} is missing for up to {lengths.max() * 1000:.0f} ms")
    if long:
        remedy = "Networks still train on what was measured. `emaflow repair` can fill in the rest."
        findings.add("exclusion", "dropout", "; ".join(long), remedy, path)
    elif short:
        remedy = "None is needed: short gaps are interpolated for training, and never scored."
        findings.add("note", "dropout", "; ".join(short), remedy, path)
    return tuple(lost)


def _clipped_runs(samples: Singles) -> int:
    """Count flat tops at the file's own peak. A peak that only touches full scale is no run."""
    peak = np.abs(samples).max()
    if peak < 0.1:  # a quiet file has so few levels that its samples repeat
        return 0
    runs = int((np.diff(runs_of(np.abs(samples) >= peak * (1 - 1e-4))) >= CLIPPED_RUN).sum())
    return runs if runs > 1 else 0


def _speech_outside(loud: Bools, start_s: float, end_s: float) -> float:
    inside = loud[max(0, round(start_s / LEVEL_STEP_S)) : max(0, round(end_s / LEVEL_STEP_S))]
    return float(loud.sum() - inside.sum()) * LEVEL_STEP_S


def _overruns(end_s: float, duration_s: float) -> bool:
    return end_s - duration_s > max(SURPLUS_S, SURPLUS_SHARE * duration_s)
