"""Exports of the NDI Wave and Vox, known by their blocks of sensor columns."""

import re
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats import delimited
from emaflow.formats.measurement import Measurement, has_likely_step, position_names, time_scale
from emaflow.formats.reading import FileError

_AXES = (["tx", "ty", "tz"], ["xmm", "ymm", "zmm"], ["x", "y", "z"])
_SENSOR_FIELDS = frozenset({"frame", "face", "state", "status", "q0", "qx", "qy", "qz", "rx", "ry", "rz"})
_NUMBERED = re.compile(r"sensor0*(\d+)(?:id|status)")
_COPY = re.compile(r"(\.|\.\.\.)\d+$")  # what pandas and R add to a repeated name


def is_header(cells: list[str]) -> bool:
    names = _plain(cells)
    return bool(_blocks(names)) and any(name in _SENSOR_FIELDS or _NUMBERED.fullmatch(name) for name in names)


def read(path: Path, header: list[str], rows: list[delimited.Row]) -> Measurement:
    rows = [row for row in rows if row[1] != header and not delimited.is_comment(row[1])]
    if not rows:
        raise FileError(path, "holds a header but no frames")
    names = _plain(header)
    if not names[0] and header[0].strip() and len(header) > len(rows[0][1]):  # a comment's mark, split off
        header, names = header[1:], names[1:]
    blocks = _blocks(names)
    width = blocks[-1] + 3
    columns = delimited.columns_of(path, [(number, cells[:width]) for number, cells in rows], width)
    sensors: list[str] = []
    positions = []
    for number, (previous, start) in enumerate(zip([-3, *blocks], blocks, strict=False), 1):
        block = np.column_stack(
            [delimited.numbers(path, cells, rows) for cells in columns[start : start + 3]]
        )
        before = range(start - 1, previous + 2, -1)
        for column in before:
            if names[column] == "state":
                block[[state.strip().upper() != "OK" for state in columns[column]]] = np.nan
        if numbered := _NUMBERED.fullmatch(names[start - 1]):
            name = f"Ch{numbered[1]}"
        else:
            labels = (header[column].strip() for column in before if names[column] not in _SENSOR_FIELDS)
            name = next(labels, "") if names[start] == "tx" else f"Ch{number}"
        sensors.append(f"{name}-{number}" if not name or name in sensors else name)
        positions.append(block)
    times = _clock(path, header[: blocks[0]], columns, rows)
    return Measurement("NDI Wave file", position_names(sensors), np.hstack(positions), times, "mm")


def _plain(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", _COPY.sub("", cell.strip())).lower() for cell in cells]


def _blocks(names: list[str]) -> list[int]:
    """The column of each sensor's x."""
    return [index for index in range(len(names)) if names[index : index + 3] in _AXES]


def _clock(
    path: Path, header: list[str], columns: list[tuple[str, ...]], rows: list[delimited.Row]
) -> Floats | None:
    """The first column ahead of the sensors that ticks as EMA does, in the unit that its name gives."""
    for name, cells in zip(header, columns, strict=False):
        if delimited.is_number(cells[len(cells) // 2]):
            unit = re.findall(r"[A-Za-z]+", name)[-1:] or [""]
            times = delimited.numbers(path, cells, rows) * (time_scale(unit[0]) or 1)
            if len(times) > 1 and has_likely_step(times):
                return times
    return None
