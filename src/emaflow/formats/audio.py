"""Recordings: whatever libsndfile reads, and the sound inside an MVIEW file."""

import io
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from emaflow.core.arrays import Floats, Singles
from emaflow.core.errors import InputError
from emaflow.formats import matlab, suffixes
from emaflow.formats.reading import FileError, read_bytes

SPEECH_RATE_HZ = 16_000
MIN_DURATION_S = 0.1
MAX_SAMPLES = 200_000_000
LEVEL_STEP_S = 0.01

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Audio:
    """A recording as it was saved. Channels count from 1, as in a sound editor.

    Attributes:
        samples: (samples, channels), full scale at 1.
    """

    path: Path
    samples: Singles
    rate_hz: float

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    @property
    def channel_count(self) -> int:
        return self.samples.shape[1]

    def channel(self, number: int) -> Singles:
        """One channel. A mono file serves for any number, so that a corpus may mix mono and stereo."""
        if self.channel_count == 1:
            return self.samples[:, 0]
        if not 1 <= number <= self.channel_count:
            raise FileError(
                self.path,
                f"has no channel {number}",
                f"Set corpus.audio_channel between 1 and {self.channel_count}.",
            )
        return self.samples[:, number - 1]

    def speech_channel(self) -> int:
        """The first channel whose level rises and falls as speech does. Time code is loud, but steady."""
        if self.channel_count == 1:
            return 1
        swings = np.array([swing_db(levels_db(channel, self.rate_hz)) for channel in self.samples.T])
        return int(np.argmax(swings >= 0.75 * swings.max())) + 1

    def speech(self, channel: int) -> Floats:
        samples = self.channel(channel).astype(np.float64)
        return (
            samples
            if self.rate_hz == SPEECH_RATE_HZ
            else soxr.resample(samples, self.rate_hz, SPEECH_RATE_HZ)
        )


def levels_db(samples: Singles, rate_hz: float) -> Floats:
    """The level of each `LEVEL_STEP_S`, without its offset, in dB re full scale; -inf for digital silence."""
    step = max(2, round(rate_hz * LEVEL_STEP_S))
    power = samples[: len(samples) // step * step].reshape(-1, step).var(axis=1).astype(np.float64)
    with np.errstate(divide="ignore"):
        return 10 * np.log10(power)


def swing_db(levels: Floats) -> float:
    """How far the loud parts of a recording stand above its quiet parts."""
    sounding = levels[np.isfinite(levels)]
    return float(np.ptp(np.percentile(sounding, [5, 98]))) if len(sounding) else 0.0


def read_speech(path: Path, channel: int | None = None) -> Floats:
    """One channel at `SPEECH_RATE_HZ`: the given one, counted from 1, or else the one that holds speech."""
    audio = read_audio(path)
    if channel is None:
        channel = audio.speech_channel()
        if audio.channel_count > 1:
            log.warning("%s has %d channels: using channel %d.", path, audio.channel_count, channel)
    if audio.rate_hz < SPEECH_RATE_HZ:
        log.warning("%s %s. Expect larger errors.", path, missing_bandwidth(audio))
    return audio.speech(channel)


def missing_bandwidth(audio: Audio) -> str:
    return (
        f"is sampled at {audio.rate_hz:g} Hz, so it lacks the bandwidth "
        f"from {audio.rate_hz / 2:g} to {SPEECH_RATE_HZ // 2} Hz that models listen to"
    )


def read_audio(path: Path) -> Audio:
    content = read_bytes(path)
    audio = Audio(path, *(matlab.read_sound(path) if matlab.is_matlab(content) else _decode(path, content)))
    if audio.duration_s < MIN_DURATION_S:
        raise FileError(
            path,
            f"lasts {audio.duration_s * 1000:.0f} ms, too short to hold speech",
            f"Give a recording of at least {MIN_DURATION_S} s.",
        )
    if not np.isfinite(audio.samples).all():
        raise FileError(path, "holds samples that are not numbers")
    return audio


def audio_duration(path: Path) -> float:
    """The length in seconds, from the header where there is one."""
    try:
        return float(soundfile.info(path).duration)
    except soundfile.LibsndfileError:
        return read_audio(path).duration_s


def list_audio(folder: Path) -> list[Path]:
    """The recordings directly in a folder, by name. Hidden files are passed over."""
    try:
        paths = sorted(
            path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir()
        )
    except OSError as error:
        raise InputError(f"{folder}: cannot be listed ({error.strerror}). Check its path.") from error
    sounds = [path for path in paths if path.suffix.lower() in suffixes.AUDIO]
    # Beside a sound file of the same name, a MATLAB file is that recording's EMA.
    plain = {path.stem for path in sounds if path.suffix.lower() != ".mat"}
    return [path for path in sounds if path.suffix.lower() != ".mat" or path.stem not in plain]


def _decode(path: Path, content: bytes) -> tuple[Singles, float]:
    try:
        with soundfile.SoundFile(io.BytesIO(content)) as file:
            if file.frames * file.channels > MAX_SAMPLES:
                raise FileError(
                    path, f"is over the limit of {MAX_SAMPLES:,} samples", "Cut it into shorter recordings."
                )
            return file.read(dtype="float32", always_2d=True), file.samplerate
    except soundfile.LibsndfileError as error:
        if b"embedded-shorten" in content[:1024]:
            raise FileError(path, "is SPHERE compressed with shorten", "Unpack it with sph2pipe.") from error
        raise FileError(
            path,
            f"cannot be read as audio ({error.error_string.rstrip('.')})",
            "Save it again as WAV or FLAC.",
        ) from error
