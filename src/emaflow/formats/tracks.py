"""Writing a track as CSV or EST."""

import csv
from pathlib import Path

import numpy as np

from emaflow.core.errors import InputError
from emaflow.core.files import atomic
from emaflow.core.track import Track
from emaflow.formats import est
from emaflow.formats.tables import as_cell

TRACK_SUFFIXES = (".csv", ".est", ".ema")


def write_track(path: Path, track: Track) -> None:
    """Write CSV with `time_s` first, or a binary EST track, as the suffix says."""
    if path.suffix.lower() not in TRACK_SUFFIXES:
        raise InputError(
            f"{path}: the name does not say a format. End it in .csv, or in .est or .ema for EST."
        )
    with atomic(path) as partial:
        if path.suffix.lower() == ".csv":
            _write_csv(partial, track)
        else:
            partial.write_bytes(est.encode(track))


def _write_csv(path: Path, track: Track) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(["time_s", *map(as_cell, track.channels)])
        formats = ["%.6f"] + ["%.4f"] * len(track.channels)
        np.savetxt(file, np.column_stack([track.times, track.positions]), fmt=formats, delimiter=",")
