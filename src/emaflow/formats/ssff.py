"""The Simple Signal File Format, in which emuR keeps its tracks."""

import re
from pathlib import Path

import numpy as np

from emaflow.core.track import Track
from emaflow.formats.measurement import Measurement, position_of
from emaflow.formats.reading import FileError, decoded

MAGIC = b"SSFF -- (c) SHLRC"
FORMAT = "SSFF track"
HEADER_END = "-" * 17
_TYPES = {"CHAR": "i1", "BYTE": "u1", "SHORT": "i2", "LONG": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
_LITTLE_ENDIAN = ("IBM-PC", "VAX")
_OURS = "Creator CHAR emaflow"
_VERSIONS = ("_raw", "_filt")  # of one position, the preferred first


def read(path: Path, content: bytes) -> Measurement:
    head, _, rest = content.partition(f"\n{HEADER_END}".encode())
    lines = decoded(head).splitlines()
    fields = [cells for line in lines if len(cells := line.split()) > 1]
    values = {cells[0]: cells[1] for cells in fields}
    try:
        order = "<" if values["Machine"] in _LITTLE_ENDIAN else ">"
        columns = [(cells[1], _TYPES[cells[2]], int(cells[3])) for cells in fields if cells[0] == "Column"]
        record = np.dtype([("", order + kind, (count,)) for _, kind, count in columns])
        step_s, start_s = 1 / float(values["Record_Freq"]), float(values.get("Start_Time", 0))
        body = rest.partition(b"\n")[2]
        frames, stray = divmod(len(body), record.itemsize)
    except (KeyError, IndexError, ValueError, ZeroDivisionError) as error:
        cause = "is an SSFF file whose header lacks a valid Machine, Record_Freq or Column"
        raise FileError(path, cause) from error
    if stray or not frames:
        raise FileError(path, "is cut short: as an SSFF track, it ends inside a frame")
    records = np.frombuffer(body, record)
    names = [name for column, kind, count in columns for name in _names(column, kind, count)]
    for version in _VERSIONS:
        for index, name in enumerate(names):
            if (bare := name.removesuffix(version)) not in names and position_of(bare):
                names[index] = bare
    table = np.hstack([records[field].astype(np.float64) for field in record.names or ()])
    times = start_s + np.arange(frames) * step_s
    return Measurement(FORMAT, tuple(names), table, times, is_ours=_OURS in lines)


def encode(track: Track, rate_hz: float) -> bytes:
    """One column of floats for each channel of a track whose frames are evenly spaced."""
    names = [re.sub(r"\s", "_", name) for name in track.channels]
    header = [
        MAGIC.decode(),
        "Machine IBM-PC",
        f"Record_Freq {float(rate_hz)}",
        f"Start_Time {track.times[0]:.6f}",
        *(f"Column {name} FLOAT 1" for name in names),
        _OURS,
        f"{HEADER_END}\n",
    ]
    return "\n".join(header).encode() + track.positions.astype("<f4").tobytes()


def _names(column: str, kind: str, count: int) -> list[str]:
    """A column of two or three real numbers is one sensor's axes."""
    if count == 1:
        return [column]
    if count <= 3 and kind.startswith("f") and not position_of(column):
        return [f"{re.sub(r'(?i)[_.-]pos$', '', column)}_{axis}" for axis in "xyz"[:count]]
    return [f"{column}_{number}" for number in range(1, count + 1)]
