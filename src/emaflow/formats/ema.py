"""Any EMA file, told by its content."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np

from emaflow.formats import carstens, delimited, est, matlab, ndi
from emaflow.formats.measurement import Measurement, position_names, position_of, time_scale
from emaflow.formats.reading import FileError, read_bytes, read_text

XRMB_PELLETS = ["UL", "LL", "T1", "T2", "T3", "T4", "MNI", "MNM"]
XRMB_STEP_US = 6866
XRMB_MISSING = 1_000_000


def read_ema(path: Path) -> Measurement:
    content = read_bytes(path)
    if content.startswith(est.MAGIC.encode()) and b"DataType binary" in content[:10_000]:
        return est.read_binary(path, content)
    if matlab.is_matlab(content):
        return matlab.read_positions(path)
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return _read_npy(path, content)
    if carstens.is_carstens(path, content):
        return carstens.read(path, content)
    text = read_text(path)
    if text.lstrip().startswith(est.MAGIC):
        return est.read_ascii(path, text)
    rows = delimited.split_rows(path, text)
    header = next((index for index, (_, cells) in enumerate(rows[:20]) if ndi.is_header(cells)), None)
    return _read_table(path, rows) if header is None else ndi.read(path, rows[header][1], rows[header + 1 :])


def _read_npy(path: Path, content: bytes) -> Measurement:
    try:
        values = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError) as error:
        raise FileError(path, f"is not a plain NumPy array ({error})") from error
    if values.ndim != 2 or values.dtype.kind not in "fiu":
        raise FileError(
            path,
            f"holds {values.dtype} values of shape {values.shape}",
            "Save numbers, as frames by columns.",
        )
    return Measurement("NumPy array", None, values.astype(np.float64))


def _read_table(path: Path, rows: list[delimited.Row]) -> Measurement:
    heading, rows = delimited.split_heading(path, rows)
    headers = [cells for _, cells in heading if sum(position_of(cell) is not None for cell in cells) > 1]
    if not headers:
        columns = delimited.columns_of(path, rows, max(delimited.filled_width(cells) for _, cells in rows))
        values = np.column_stack([delimited.numbers(path, column, rows) for column in columns])
        return _as_xrmb(values) or Measurement("table", None, values)
    names = [
        cell.strip(" #\N{NO-BREAK SPACE}") for cell in headers[-1][: delimited.filled_width(headers[-1])]
    ]
    if headers[-1][0] == "#":  # numpy.savetxt's mark, split off at its space
        names = names[1:]
    elif all(delimited.filled_width(cells) == len(names) + 1 for _, cells in rows):
        if not all(cells[0].isdecimal() for _, cells in rows):
            raise FileError(
                path, f"has {len(names)} names over {len(names) + 1} columns", "Name every column."
            )
        names = ["", *names]  # R's row names
    values = np.full((len(rows), len(names)), np.nan)
    for index, column in enumerate(delimited.columns_of(path, rows, len(names))):
        is_needed = position_of(names[index]) or time_scale(names[index])
        with suppress(*(() if is_needed else (FileError,))):
            values[:, index] = delimited.numbers(path, column, rows)
    return Measurement("table", tuple(names), values)


def _as_xrmb(values: np.ndarray) -> Measurement | None:
    if values.shape[1] != 1 + 2 * len(XRMB_PELLETS) or len(values) < 2:
        return None
    if abs(np.median(np.diff(values[:, 0])) - XRMB_STEP_US) > 1:
        return None
    positions = np.where(values[:, 1:] == XRMB_MISSING, np.nan, values[:, 1:])
    return Measurement(
        "X-ray microbeam file", position_names(XRMB_PELLETS, "xy"), positions, values[:, 0] / 1e6, "um"
    )
