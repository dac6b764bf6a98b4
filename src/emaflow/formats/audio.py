"""Recordings: whatever FFmpeg decodes, and the sound inside an MVIEW file."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from emaflow.core.arrays import Floats, Singles
from emaflow.formats import decoding, matlab, suffixes
from emaflow.formats.folders import list_folder, warn_of_unread
from emaflow.formats.reading import RESTORE, FileError, read_head
from emaflow.formats.speech_channel import speech_channel

SPEECH_RATE_HZ = 16_000
MIN_DURATION_S = 0.1
LEVEL_STEP_S = 0.01
RATE_HZ = (1000, 1_000_000)
ARRAY = Path("audio")  # what messages call samples that came from no file

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Audio:
    """A recording as it was saved. Channels count from 1, as in a sound editor.

    Attributes:
        samples: (samples, channels), full scale at 1.
        damage: What is wrong with a file that could still be read, worded to follow its name.
    """

    path: Path
    samples: Singles
    rate_hz: float
    damage: str | None = None

    @staticmethod
    def from_array(samples: ArrayLike, rate_hz: float, path: Path = ARRAY) -> "Audio":
        """Floats with full scale at 1, or integers as a WAV file holds them. The longer axis is time."""
        remedy = "Give (samples, rate_hz): numbers of shape (samples,) or (samples, channels), and a rate."
        try:
            values, rate_hz = np.asarray(samples), float(rate_hz)
        except (TypeError, ValueError) as error:
            raise FileError(path, "is not an array and its rate", remedy) from error
        if values.ndim not in (1, 2) or values.dtype.kind not in "fiu":
            raise FileError(path, f"holds {values.dtype} values of shape {values.shape}", remedy)
        if values.dtype.kind != "f":
            # Python's own integers become int64, which no recorder writes.
            half = 2.0 ** (8 * values.itemsize - 1 if values.itemsize < 8 else 15)
            values = values / half - (values.dtype.kind == "u")
        values = values[:, None] if values.ndim == 1 else values
        values = values.T if len(values) < values.shape[1] else values
        return _checked(Audio(path, values.astype(np.float32, copy=False), rate_hz))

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
                f"Choose one from 1 to {self.channel_count}, by corpus.audio_channel or --channel.",
            )
        return self.samples[:, number - 1]

    def speech_channel(self) -> int:
        return speech_channel(self.samples, self.rate_hz)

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
    return speech_of(read_audio(path), channel)


def speech_of(audio: Audio, channel: int | None = None) -> Floats:
    """One channel at `SPEECH_RATE_HZ`: the given one, counted from 1, or else the one that holds speech."""
    if audio.damage:
        log.warning("%s %s. %s", audio.path, audio.damage, RESTORE)
    if channel is None:
        channel = audio.speech_channel()
        if audio.channel_count > 1:
            log.warning("%s has %d channels: using channel %d.", audio.path, audio.channel_count, channel)
    if audio.rate_hz < SPEECH_RATE_HZ:
        log.warning("%s %s. Expect larger errors.", audio.path, missing_bandwidth(audio))
    return audio.speech(channel)


def missing_bandwidth(audio: Audio) -> str:
    return (
        f"is sampled at {audio.rate_hz:g} Hz, so it lacks the bandwidth "
        f"from {audio.rate_hz / 2:g} to {SPEECH_RATE_HZ // 2} Hz that models listen to"
    )


def read_audio(path: Path) -> Audio:
    if matlab.is_matlab(read_head(path)):
        return Audio.from_array(*matlab.read_sound(path), path)
    return _checked(Audio(path, *decoding.decode(path)))


def audio_duration(path: Path) -> float:
    """The length in seconds, from the header where that is exact."""
    stated_s = None if matlab.is_matlab(read_head(path)) else decoding.stated_duration(path)
    return stated_s or read_audio(path).duration_s


def list_audio(folder: Path) -> list[Path]:
    """The recordings directly in a folder, by name. All else is named in a warning, but for hidden files."""
    paths = list_folder(folder)
    sounds = [path for path in paths if path.suffix.lower() in suffixes.AUDIO and not path.is_dir()]
    # Beside a sound file of the same name, a MATLAB file is that recording's EMA.
    plain = {path.stem for path in sounds if path.suffix.lower() != ".mat"}
    sounds = [path for path in sounds if path.suffix.lower() != ".mat" or path.stem not in plain]
    warn_of_unread(folder, paths, sounds, "sound")
    return sounds


def _checked(audio: Audio) -> Audio:
    if audio.samples.size and not RATE_HZ[0] <= audio.rate_hz <= RATE_HZ[1]:
        cause = f"is sampled at {audio.rate_hz:g} Hz, which is no rate for sound"
        raise FileError(audio.path, cause, "Check that it is the recording, and that its rate is in Hz.")
    if (duration_s := audio.duration_s if audio.samples.size else 0) < MIN_DURATION_S:
        raise FileError(
            audio.path,
            audio.damage or f"lasts {duration_s * 1000:.0f} ms, too short to hold speech",
            f"Give a recording of at least {MIN_DURATION_S} s.",
        )
    if not np.isfinite(audio.samples).all():
        raise FileError(audio.path, "holds samples that are not numbers")
    return audio
