"""Any EMA file, told by its content."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.formats import carstens, delimited, est, matlab, ndi, ssff
from emaflow.formats.measurement import Measurement, position_names, position_of, time_scale
from emaflow.formats.reading import FileError, read_bytes, read_head, read_text

XRMB_PELLETS = ["UL", "LL", "T1", "T2", "T3", "T4", "MNI", "MNM"]
XRMB_STEP_US = 6866
XRMB_MISSING = 1_000_000
LINES_OF_TITLE = 100
_OUR_CSV = re.compile(r"time_s,.*\n-?\d+\.\d{6}(,(-?\d+\.\d{4}|nan))+[,\n]")


def read_ema(path: Path) -> Measurement:
    head = read_head(path)
    if est.is_binary(head):
        return est.read_binary(path, read_bytes(path))
    if head.startswith(ssff.MAGIC):
        return ssff.read(path, read_bytes(path))
    if matlab.is_matlab(head):
        return matlab.read_positions(path)
    if head.startswith(np.lib.format.MAGIC_PREFIX):
        return _read_npy(path, read_bytes(path))
    if carstens.is_carstens(path, head):
        return carstens.read(path, read_bytes(path))
    text = read_text(path)
    if text.lstrip().startswith(est.MAGIC):
        return est.read_ascii(path, text)
    rows = delimited.split_rows(path, text)
    first = list(islice(rows, LINES_OF_TITLE))
    for index, (_, cells) in enumerate(first, 1):
        if ndi.is_header(cells):
            return ndi.read(path, cells, delimited.batches(chain(first[index:], rows), first[:index]))
    return replace(_read_table(path, chain(first, rows)), is_ours=bool(_OUR_CSV.match(text)))


def read_recording(path: Path, beside: Sequence[Path] = ()) -> tuple[tuple[Path, ...], Measurement]:
    """The files read and their columns: `path`, or all the SSFF files that hold sensors (PAL is none)."""
    first = read_ema(path)
    if first.format != ssff.FORMAT:
        return (path,), first
    parts = {path: first} | {other: read_ema(other) for other in beside if is_ssff(other)}
    parts = {
        source: part
        for source, part in parts.items()
        if any(
            position and position.sensor.upper() != "PAL" for position in map(position_of, part.names or ())
        )
    } or {path: first}
    source, first = next(iter(parts.items()))
    for other, part in parts.items():
        if not np.array_equal(part.times, first.times):  # type: ignore[arg-type]
            raise FileError(other, f"has other frames than {source.name}", "Export the sensors together.")
    names = tuple(name for part in parts.values() for name in part.names or ())
    return tuple(parts), replace(
        first, names=names, values=np.hstack([part.values for part in parts.values()])
    )


def is_ssff(path: Path) -> bool:
    with suppress(FileError):
        return read_head(path).startswith(ssff.MAGIC)
    return False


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


def _read_table(path: Path, all_rows: Iterator[delimited.Row]) -> Measurement:
    heading, batches = delimited.split_heading(path, all_rows)
    if not (rows := next(batches, [])):
        raise FileError(path, "holds no rows of numbers but in comments")
    headers = [cells for _, cells in heading if sum(position_of(cell) is not None for cell in cells) > 1]
    if not headers:
        parts = [_unnamed_values(path, batch) for batch in chain([rows], batches)]
        width = max(part.shape[1] for part in parts)  # a sensor can be missing throughout a batch
        values = np.vstack(
            [np.pad(p, ((0, 0), (0, width - p.shape[1])), constant_values=np.nan) for p in parts]
        )
        return _as_xrmb(values) or Measurement("table", None, values)
    names = [
        cell.strip(" #%\N{NO-BREAK SPACE}") for cell in headers[-1][: delimited.filled_width(headers[-1])]
    ]
    if headers[-1][0] in ("#", "%"):  # numpy.savetxt's mark, split off at its space
        names = names[1:]
    elif all(delimited.filled_width(cells) == len(names) + 1 for _, cells in rows):
        if not all(cells[0].isdecimal() for _, cells in rows):
            raise FileError(
                path, f"has {len(names)} names over {len(names) + 1} columns", "Name every column."
            )
        names = ["", *names]  # R's row names
    values = np.vstack([_named_values(path, batch, names) for batch in chain([rows], batches)])
    return Measurement("table", tuple(names), values)


def _unnamed_values(path: Path, rows: list[delimited.Row]) -> Floats:
    columns = delimited.columns_of(path, rows, max(delimited.filled_width(cells) for _, cells in rows))
    return np.column_stack([delimited.numbers(path, column, rows) for column in columns])


def _named_values(path: Path, rows: list[delimited.Row], names: list[str]) -> Floats:
    """A column that is not needed may hold anything, and is then NaN."""
    values = np.full((len(rows), len(names)), np.nan)
    for index, column in enumerate(delimited.columns_of(path, rows, len(names))):
        is_needed = position_of(name := names[index]) or time_scale(name) or name.endswith("_filled")
        with suppress(*(() if is_needed else (FileError,))):
            values[:, index] = delimited.numbers(path, column, rows)
    return values


def _as_xrmb(values: np.ndarray) -> Measurement | None:
    if values.shape[1] != 1 + 2 * len(XRMB_PELLETS) or len(values) < 2:
        return None
    if abs(np.median(np.diff(values[:, 0])) - XRMB_STEP_US) > 1:
        return None
    positions = np.where(values[:, 1:] == XRMB_MISSING, np.nan, values[:, 1:])
    return Measurement(
        "X-ray microbeam file", position_names(XRMB_PELLETS, "xy"), positions, values[:, 0] / 1e6, "um"
    )
