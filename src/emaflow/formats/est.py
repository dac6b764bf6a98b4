"""Edinburgh Speech Tools tracks, as in MOCHA-TIMIT and mngu0."""

import re
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.formats.measurement import Measurement
from emaflow.formats.reading import HEAD_BYTES, FileError, decoded

MAGIC = "EST_File"
HEADER_END = "EST_Header_End"
_OUR_LAYOUT = {"NumAuxChannels": "0", "EqualSpace": "0", "BreaksPresent": "true"}
_OUR_KEYS = [MAGIC, "DataType", "ByteOrder", "NumFrames", "NumChannels", *_OUR_LAYOUT, "Channel_0"]


def is_binary(content: bytes) -> bool:
    return content.startswith(MAGIC.encode()) and bool(
        re.search(rb"\nDataType\s+binary", content[:HEAD_BYTES])
    )


def read_binary(path: Path, content: bytes) -> Measurement:
    head, _, rest = content.partition(HEADER_END.encode())
    header = _fields(decoded(head))
    order = {"01": "<", "10": ">"}.get(header.get("ByteOrder", ""), "=")
    body = rest.partition(b"\n")[2]
    return _measurement(path, header, np.frombuffer(body, f"{order}f4", len(body) // 4).astype(np.float64))


def read_ascii(path: Path, text: str) -> Measurement:
    head, _, body = text.partition(HEADER_END)
    header = _fields(head)
    cells = body.split()
    if header.get("NumAuxChannels", "0") != "0":  # they hold text, and end each line; binary files omit them
        width = _shape(path, header)[1]
        cells = [cell for line in body.split("\n") for cell in line.split()[:width]]
    try:
        numbers = np.array(cells, dtype=np.float64)
    except ValueError as error:
        raise FileError(path, f"is an EST track with text among its numbers ({error})") from error
    return _measurement(path, header, numbers)


def encode(track: Track) -> bytes:
    """A binary little-endian track. A frame in which every channel is missing is flagged as a break."""
    header = [
        f"{MAGIC} Track",
        "DataType binary",
        "ByteOrder 01",
        f"NumFrames {len(track.times)}",
        f"NumChannels {len(track.channels)}",
        *(f"{key} {value}" for key, value in _OUR_LAYOUT.items()),
        *(f"Channel_{index} {name}" for index, name in enumerate(track.channels)),
        f"{HEADER_END}\n",
    ]
    present = ~np.isnan(track.positions).all(axis=1)
    frames = np.column_stack([track.times, present, track.positions])
    return "\n".join(header).encode() + frames.astype("<f4").tobytes()


def _fields(head: str) -> dict[str, str]:
    pairs = (line.split(None, 1) for line in head.splitlines())
    return {pair[0]: pair[1].strip() for pair in pairs if len(pair) == 2}


def _shape(path: Path, header: dict[str, str]) -> tuple[int, int]:
    """The number of frames, and of values in each: its time, perhaps a flag, and the channels."""
    counts = [header.get(key, "") for key in ("NumFrames", "NumChannels")]
    if not all(count.isdecimal() for count in counts):
        raise FileError(path, "is an EST file whose header lacks NumFrames or NumChannels")
    return int(counts[0]), 1 + ("BreaksPresent" in header) + int(counts[1])


def _measurement(path: Path, header: dict[str, str], numbers: Floats) -> Measurement:
    frames, width = _shape(path, header)
    if len(numbers) != frames * width or not frames:
        raise FileError(path, f"holds {len(numbers) / width:g} frames, but its header promises {frames}")
    table = numbers.reshape(frames, width)
    flagged = "BreaksPresent" in header
    values = table[:, 1 + flagged :]
    if flagged:
        values[table[:, 1] == 0] = np.nan
    names = tuple(header.get(f"Channel_{index}", "") for index in range(values.shape[1]))
    is_named = any(name and not name.startswith("track") for name in names)  # ch_track's stand-ins: track0...
    is_ours = list(header)[: len(_OUR_KEYS)] == _OUR_KEYS and _OUR_LAYOUT.items() <= header.items()
    return Measurement("EST track", names if is_named else None, values, table[:, 0].round(6), None, is_ours)
