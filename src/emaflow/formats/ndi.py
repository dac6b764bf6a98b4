"""Exports of the NDI Wave, in both of its dialects."""

import re
from pathlib import Path

import numpy as np

from emaflow.formats import delimited
from emaflow.formats.measurement import Measurement, position_names
from emaflow.formats.reading import FileError

_TIME_NAMES = ("wav time", "audiotime[s]")
_AXES = (["tx", "ty", "tz"], ["x[mm]", "y[mm]", "z[mm]"])
_LABEL_BEFORE_TX = 7  # LABEL Frame State Q0 Qx Qy Qz Tx
_STATE_BEFORE_TX = 5


def is_header(cells: list[str]) -> bool:
    return any(cell.strip().lower() in _TIME_NAMES for cell in cells[:2]) and bool(_blocks(cells))


def read(path: Path, header: list[str], rows: list[delimited.Row]) -> Measurement:
    if not rows:
        raise FileError(path, "holds a header but no frames")
    blocks = _blocks(header)
    columns = delimited.columns_of(
        path, [(number, cells[: blocks[-1] + 3]) for number, cells in rows], blocks[-1] + 3
    )
    sensors, positions = [], []
    for number, start in enumerate(blocks, 1):
        block = np.column_stack(
            [delimited.numbers(path, column, rows) for column in columns[start : start + 3]]
        )
        if header[start].strip().lower() == "tx":
            block[[state.strip().upper() != "OK" for state in columns[start - _STATE_BEFORE_TX]]] = np.nan
            name = header[start - _LABEL_BEFORE_TX].strip()
        else:
            name = "Ch" + re.sub(r"\D", "", header[start - 1])  # from "Sensor 9 Status"
        sensors.append(f"{name}-{number}" if not name or name in sensors else name)
        positions.append(block)
    clock = next(index for index, cell in enumerate(header) if cell.strip().lower() in _TIME_NAMES)
    times = delimited.numbers(path, columns[clock], rows)
    return Measurement("NDI Wave file", position_names(sensors), np.hstack(positions), times, "mm")


def _blocks(header: list[str]) -> list[int]:
    """The column of each sensor's x."""
    names = [cell.replace(" ", "").lower() for cell in header]
    return [index for index in range(len(names)) if names[index : index + 3] in _AXES]
