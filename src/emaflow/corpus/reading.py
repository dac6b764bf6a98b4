"""Reading one utterance, in the same way for training and for prediction."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Bools
from emaflow.core.transcript import ABSENT, Transcript
from emaflow.formats.audio import LEVEL_STEP_S, Audio, levels_db, swing_db
from emaflow.formats.segments import Segment
from emaflow.text import labels

EDGE_SILENCE_S = 0.05
SPEECH_RANGE_DB = 30.0
LISTED_PHONES = Path("the list of phones")


@dataclass(frozen=True)
class ReadSettings:
    """The corpus's settings that a model keeps, so as to read new files as it read those."""

    tier: str | int | None = None
    silences: tuple[str, ...] = ()
    audio_channel: int | None = None
    label_times: bool = True


def speech_channel(audio: Audio, settings: ReadSettings) -> int:
    return settings.audio_channel or audio.speech_channel()


def read_labels(
    source: Path | Sequence[str],
    settings: ReadSettings,
    audio: Audio | None = None,
    duration_s: float | None = None,
) -> Transcript:
    """The phones of a label file or a list, edge silences included.

    Args:
        duration_s: The length of the track that is wanted, where there is no audio.
    """
    if isinstance(source, Path):
        transcript = to_transcript(source, read_segments(source, settings, audio), settings)
    else:
        transcript = to_transcript(LISTED_PHONES, labels.segments_of_phones(source), settings)
    if audio is None:
        return with_edge_silences(transcript, np.zeros(0, bool), duration_s or 0.0)
    return with_edge_silences(
        transcript, loud_steps(audio, speech_channel(audio, settings)), audio.duration_s
    )


def read_segments(path: Path, settings: ReadSettings, audio: Audio | None) -> list[Segment]:
    duration_s, rate_hz = (audio.duration_s, audio.rate_hz) if audio else (None, None)
    return labels.read_segments(path, duration_s=duration_s, rate_hz=rate_hz, tier=settings.tier)


def to_transcript(path: Path, segments: list[Segment], settings: ReadSettings) -> Transcript:
    kept = segments if settings.label_times else labels.untimed(segments)
    return labels.to_transcript(path, kept, settings.silences)


def loud_steps(audio: Audio, channel: int) -> Bools:
    """Which steps of `LEVEL_STEP_S` are loud enough to be speech."""
    levels = levels_db(audio.channel(channel), audio.rate_hz)
    if not np.isfinite(levels).any():
        return np.zeros(len(levels), bool)
    # In a noisy room the usual range would reach down into the noise.
    top = np.percentile(levels[np.isfinite(levels)], 98)
    return levels > max(levels.max() - SPEECH_RANGE_DB, top - 0.6 * swing_db(levels))


def with_edge_silences(transcript: Transcript, loud: Bools, duration_s: float) -> Transcript:
    """Add the silence that the audio opens or closes with, where the labels leave it out."""
    edge = round(EDGE_SILENCE_S / LEVEL_STEP_S)
    times, is_speech = transcript.boundaries, transcript.is_speech
    before = int(is_speech[0] and not loud[:edge].any() and times is None)
    after = int(is_speech[-1] and not loud[-edge:].any() and (times is None or times[-1] < duration_s))
    linguistic = transcript.linguistic
    return Transcript(
        (labels.SILENCE,) * before + transcript.phones + (labels.SILENCE,) * after,
        None if times is None else np.append(times, [duration_s] * after),
        None if linguistic is None else np.pad(linguistic, ((before, after), (0, 0)), constant_values=ABSENT),
    )
