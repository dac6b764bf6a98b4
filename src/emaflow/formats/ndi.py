"""Exports of the NDI Wave and Vox, known by their blocks of sensor columns."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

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


def read(path: Path, header: list[str], batches: Iterator[list[delimited.Row]]) -> Measurement:
    if not (first := next(batches, [])):
        raise FileError(path, "holds a header but no frames")
    if header[0].strip() in ("#", "%") and len(header) > len(first[0][1]):  # a comment's mark, split off
        header = header[1:]
    names = _plain(header)
    blocks = _blocks(names)
    # Each block's x, and the columns that lead up to it, the nearest first.
    leads = {start: range(start - 1, previous + 2, -1) for previous, start in pairwise([-3, *blocks])}
    clock = _clock(path, header[: blocks[0]], first)
    times, positions = [], []
    for rows in chain([first], batches):
        width = blocks[-1] + 3
        columns = delimited.columns_of(path, [(number, cells[:width]) for number, cells in rows], width)
        positions.append(np.empty((len(rows), len(blocks), 3)))
        for block, (start, lead) in zip(positions[-1].swapaxes(0, 1), leads.items(), strict=True):
            block.T[:] = [delimited.numbers(path, cells, rows) for cells in columns[start : start + 3]]
            for column in (column for column in lead if names[column] == "state"):
                block[[state.strip().upper() != "OK" for state in columns[column]]] = np.nan
        if clock:
            times.append(delimited.numbers(path, columns[clock[0]], rows) * clock[1])
    values = np.vstack(positions).reshape(-1, 3 * len(blocks))
    sensors = position_names(_sensors(header, names, leads))
    return Measurement("NDI Wave file", sensors, values, np.concatenate(times) if clock else None, "mm")


def _sensors(header: list[str], names: list[str], leads: dict[int, range]) -> list[str]:
    """By the number in "Sensor 9 Status", by the label ahead of Tx, or else by their place."""
    sensors: list[str] = []
    for number, (start, lead) in enumerate(leads.items(), 1):
        labels = [header[column].strip() for column in lead if column and names[column] not in _SENSOR_FIELDS]
        if numbered := _NUMBERED.fullmatch(names[start - 1]):
            name = f"Ch{numbered[1]}"
        else:
            name = labels[0] if names[start] == "tx" and labels and labels[0] else f"Ch{number}"
        sensors.append(f"{name}-{number}" if name in sensors else name)
    return sensors


def _plain(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", _COPY.sub("", cell.strip())).lower() for cell in cells]


def _blocks(names: list[str]) -> list[int]:
    """The column of each sensor's x."""
    return [index for index in range(len(names)) if names[index : index + 3] in _AXES]


def _clock(path: Path, header: list[str], rows: list[delimited.Row]) -> tuple[int, float] | None:
    """The first column ahead of the sensors that ticks as EMA does, and the seconds in its unit."""
    for column, name in enumerate(header):
        cells = ["".join(row[column : column + 1]) for _, row in rows]
        scale = time_scale("".join(re.findall(r"[A-Za-z]+", name)[-1:])) or 1.0
        if delimited.is_number(cells[len(cells) // 2]) and has_likely_step(
            delimited.numbers(path, cells, rows) * scale
        ):
            return column, scale
    return None
