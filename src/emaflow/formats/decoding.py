"""Sound files as samples, through FFmpeg's libraries."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.formats.reading import FileError, opened, read_head

if TYPE_CHECKING:
    import av

MAX_SAMPLES = 400_000_000
# Only these state a length that can be held against what they hold. Others estimate it, or count padding.
_EXACT_FORMATS = ("wav", "flac", "aiff", "nistsphere", "au")
# With no protocol allowed, a playlist cannot make FFmpeg open other files or addresses.
_OPTIONS = {"protocol_whitelist": "none"}
# Searching a whole WAV file for surround sound in disguise takes 20 times as long as reading it.
_WAV_OPTIONS = {"max_probe_packets": "1"}
_STRAY_TAGS = 2  # a tag amid MP3 frames fails to decode, but no sound is lost
_SLACK_S = 0.12  # the NDI Wave's recorder counts a last buffer that it never writes
# A recorder that writes to a stream cannot know the size, and puts about 2 or 4 GB.
_UNKNOWN_BYTES = 0x7FFF0000


def decode(path: Path) -> tuple[Singles, float, str | None]:
    """(samples, channels) with full scale at 1, the rate, and the damage that the file shows, if any."""
    import av

    with _sound_of(path) as (stream, promised_s):
        faults: list[av.FFmpegError] = []
        content, first = bytearray(), None
        # Files that were joined end to end can change their rate or channels on the way.
        for _, run in groupby(
            _frames(stream, _decoder(path, stream), faults), lambda f: (f.format.name, f.layout.name, f.rate)
        ):
            resampler = None
            for frame in _then_none(run):
                first = first or frame
                assert first is not None
                resampler = resampler or av.AudioResampler("flt", first.layout, first.rate)
                for part in resampler.resample(frame):
                    content += part.to_ndarray().data
                if len(content) > 4 * MAX_SAMPLES:
                    cause = f"is over the limit of {MAX_SAMPLES:,} samples"
                    raise FileError(path, cause, "Cut it into shorter recordings.")
        if first is None and faults:
            raise faults[0]
        tags = _STRAY_TAGS if stream.container.format.name in ("mp3", "aac") else 0
        rate_hz, channels = (first.rate, first.layout.nb_channels) if first else (1, 1)
    samples = np.frombuffer(content, np.float32).reshape(-1, channels)
    held_s = len(samples) / rate_hz
    damage = "is damaged: a part of it cannot be decoded, and is left out" if len(faults) > tags else None
    if promised_s and held_s < promised_s - _SLACK_S:
        damage = f"is cut short: its header promises {promised_s:.2f} s, but it holds {held_s:.2f} s"
    return samples, rate_hz, damage


def stated_duration(path: Path) -> float | None:
    """The length in seconds, if it can be known without decoding."""
    with _sound_of(path) as (stream, _):
        return _exact_duration(stream)


@contextmanager
def _sound_of(path: Path) -> Iterator[tuple["av.AudioStream", float | None]]:
    """The file's main sound, and the length that its header promises."""
    import av  # predictions from text need none of it

    with opened(path) as file:
        is_wav = bool(re.fullmatch(rb"RIFF....WAVE", file.read(12), re.DOTALL))
        promised_s = _wav_duration(file) if is_wav else None
        options = _OPTIONS | _WAV_OPTIONS if is_wav else _OPTIONS
        file.seek(0)
        try:
            with av.open(file, "r", container_options=options) as container:
                stream = container.streams.best("audio")
                if not isinstance(stream, av.AudioStream) or not stream.codec_context:
                    raise FileError(path, "holds no sound that can be read", "Save it again as WAV or FLAC.")
                yield stream, promised_s or _exact_duration(stream)
        except (av.FFmpegError, OSError) as error:
            cause = f"cannot be read as audio ({error.strerror})"
            raise FileError(path, cause, "Save it again as WAV or FLAC.") from error


def _decoder(path: Path, stream: "av.AudioStream") -> "av.AudioCodecContext":
    import av

    given = stream.codec_context
    if not (given.name.endswith("le") and read_head(path).startswith(b"RIFX")):
        return given
    # FFmpeg takes the samples of a big-endian WAV file to be little-endian.
    decoder = av.CodecContext.create(given.name.removesuffix("le") + "be", "r")
    assert isinstance(decoder, av.AudioCodecContext)
    decoder.sample_rate, decoder.layout = given.sample_rate, given.layout
    return decoder


def _frames(
    stream: "av.AudioStream", decoder: "av.AudioCodecContext", faults: list["av.FFmpegError"]
) -> Iterator["av.AudioFrame"]:
    """As the ffmpeg command does, go on past a packet that cannot be decoded."""
    import av

    try:
        for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
            try:
                yield from decoder.decode(packet)
            except av.FFmpegError as error:
                faults.append(error)
    except av.FFmpegError as error:
        faults.append(error)


def _then_none(frames: Iterator["av.AudioFrame"]) -> Iterator["av.AudioFrame | None"]:
    """None makes a resampler give up what it still holds."""
    yield from frames
    yield None


def _exact_duration(stream: "av.AudioStream") -> float | None:
    if stream.container.format.name in _EXACT_FORMATS and stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    return None


def _wav_duration(file: BinaryIO) -> float | None:
    """FFmpeg goes by the size of a WAV file that is shorter than its header says, and does not tell."""
    bytes_per_s = 0
    while len(head := file.read(8)) == 8:
        name, size = struct.unpack("<4sI", head)
        start = file.tell()
        if name == b"fmt ":
            bytes_per_s = int.from_bytes(file.read(12)[8:], "little")
        if name == b"data":
            is_cut = file.seek(0, 2) - start < size < _UNKNOWN_BYTES
            return size / bytes_per_s if is_cut and bytes_per_s else None
        file.seek(start + size + size % 2)
    return None
