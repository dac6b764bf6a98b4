"""Writing a track as CSV, EST, MVIEW or SSFF."""

import csv
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Array
from emaflow.core.errors import InputError
from emaflow.core.files import atomic
from emaflow.core.track import Track
from emaflow.formats import est, mview, ssff
from emaflow.formats.audio import SPEECH_RATE_HZ
from emaflow.formats.measurement import frame_rate
from emaflow.formats.tables import as_cell

TRACK_SUFFIXES = (".csv", ".est", ".ema", ".mat", ".ssff")
ON_TIME = 0.02  # of a frame: times as close as this were only rounded
LONGEST_BRIDGE = 2.5  # frames, so that one dropped frame is bridged
MOST_FRAMES = 5_000_000


def write_track(
    path: Path,
    track: Track,
    samples: Array | None = None,
    rate_hz: float = SPEECH_RATE_HZ,
    *,
    exact: bool = False,
) -> None:
    """Write the format that the suffix names.

    Args:
        samples: One channel of sound, which only MVIEW's .mat holds.
        exact: In CSV, write every digit that a number needs to read back the same.
    """
    suffix = path.suffix.lower()
    if suffix not in TRACK_SUFFIXES:
        raise InputError(
            f"{path}: the name does not say a format. End it in .csv, in .est or .ema for EST, "
            "in .mat for MVIEW, or in .ssff for emuR."
        )
    with atomic(path) as partial:
        if suffix == ".csv":
            _write_csv(partial, track, exact)
        elif suffix == ".mat":
            partial.write_bytes(mview.encode(path.stem, *_evenly(path, track, 0.0), samples, rate_hz))
        elif suffix == ".ssff":
            partial.write_bytes(ssff.encode(*_evenly(path, track, max(0.0, track.times[0]))))
        else:
            partial.write_bytes(est.encode(track))


def _write_csv(path: Path, track: Track, exact: bool) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(["time_s", *map(as_cell, track.channels)])
        formats = "%s" if exact else ["%.6f"] + ["%.4f"] * len(track.channels)
        np.savetxt(file, np.column_stack([track.times, track.positions]), fmt=formats, delimiter=",")


def _evenly(path: Path, track: Track, start_s: float) -> tuple[Track, float]:
    """The track on even frames from `start_s`, and their rate, for the formats that store no times.

    A frame that the track has keeps its values. Others are interpolated, or NaN if no frame is near.
    """
    times = track.times
    if len(times) < 2:
        raise InputError(f"{path}: one frame has no rate, which this format needs. Write a .csv file.")
    steps = np.diff(times)
    rate_hz = frame_rate(times)
    if abs(round(rate_hz) - rate_hz) * (times[-1] - times[0]) < ON_TIME:
        rate_hz = round(rate_hz)
    frames = int((times[-1] - start_s) * rate_hz + ON_TIME) + 1
    if not 0 < frames <= MOST_FRAMES:
        raise InputError(
            f"{path}: this format cannot hold times from {times[0]:g} to {times[-1]:g} s. Write a .csv file."
        )
    even = start_s + np.arange(frames) / rate_hz
    after = np.searchsorted(times, even - ON_TIME / rate_hz).clip(max=len(times) - 1)
    ahead = (times[after] - even) * rate_hz
    positions = np.where(abs(ahead[:, None]) <= ON_TIME, track.positions[after], track.at(even))
    span = np.where(after > 0, steps[after - 1] * rate_hz, ahead)
    positions[(ahead > ON_TIME) & (span > LONGEST_BRIDGE)] = np.nan
    return Track(even, track.channels, positions), float(rate_hz)
