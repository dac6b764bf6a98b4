"""Position files of the Carstens AG500 and AG501."""

import re
from pathlib import Path

import numpy as np

from emaflow.formats.measurement import Measurement, position_names
from emaflow.formats.reading import FileError

MAGIC = b"AG50xDATA"
VALUES_PER_SENSOR = 7  # x, y, z, phi, theta, RMS, extra
AG500_SENSORS = 12
AG500_RATE_HZ = 200.0


def is_carstens(path: Path, content: bytes) -> bool:
    """The AG500 writes no header, so only its suffix and its bytes, which are not text, tell it."""
    is_binary = b"\0\0\0\0" in content or not content.isascii()
    return content.startswith(MAGIC) or (path.suffix.lower() in (".pos", ".amp") and is_binary)


def read(path: Path, content: bytes) -> Measurement:
    if path.suffix.lower() == ".amp":
        raise FileError(
            path, "holds amplitudes, not positions", "Give the .pos file that CalcPos makes of it."
        )
    has_header = content.startswith(MAGIC)
    offset, sensors, rate_hz = _header(path, content) if has_header else (0, AG500_SENSORS, AG500_RATE_HZ)
    name = "Carstens AG501 file" if has_header else "Carstens AG500 file"
    frames, rest = divmod(len(content) - offset, 4 * VALUES_PER_SENSOR * sensors)
    if rest or frames < 1:
        raise FileError(path, f"is cut short: as a {name} of {sensors} sensors, it ends inside a frame")
    samples = np.frombuffer(content, "<f4", offset=offset).reshape(frames, sensors, VALUES_PER_SENSOR)
    positions = samples[:, :, :3].astype(np.float64)
    positions[(positions == 0).all(axis=2)] = np.nan
    names = position_names([f"Ch{number}" for number in range(1, sensors + 1)])
    return Measurement(name, names, positions.reshape(frames, -1), np.arange(frames) / rate_hz, "mm")


def _header(path: Path, content: bytes) -> tuple[int, int, float]:
    """The header's size in bytes, the number of sensors, and the rate."""
    head = content[:4096]
    size = re.match(rb".*\n\s*(\d+)", head)
    sensors = re.search(rb"NumberOfChannels=0*([1-9]\d*)", head)
    rate = re.search(rb"SamplingFrequencyHz=0*([1-9]\d*\.?\d*)", head)
    if not (size and sensors and rate):
        raise FileError(path, "is an AG501 file whose header lacks its size, its channels or its rate")
    return int(size[1]), int(sensors[1]), float(rate[1])
