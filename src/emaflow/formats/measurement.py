"""An EMA file as it stands, before a unit, a plane and sensors are chosen."""

import re
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats

RATE_HZ = (10.0, 5000.0)
_TIME_WORDS = frozenset({"t", "time", "times", "timestamp", "in", "s", "sec", "secs", "seconds"})
_MILLISECONDS = frozenset({"ms", "msec", "milliseconds"})

# T1_x, Ch1_X, "TT y", T1_px (mngu0), TTx, TT_x (mm). Not phi, _ox (an orientation) or _y-vel.
_POSITION = re.compile(
    r"(?:(?P<sensor>.+?)[_. -]+(?i:pos|p)?(?P<axis>[xyzXYZ])"
    r"|(?P<tight>[A-Z][A-Z0-9]+)(?P<tight_axis>[xyzXYZ]))"
    r"(?:[_ ]*[\[(]?(?P<unit>mm|cm)[\])]?)?"
)


@dataclass(frozen=True, eq=False)
class Measurement:
    """The columns of an EMA file.

    Attributes:
        format: Its name, for messages.
        names: One per column; None if the file has no header.
        values: (frames, columns); NaN where the file marks a value as missing.
        times: (frames,), in seconds; None if the file gives neither times nor a rate.
        unit: The unit, if the format fixes it.
        is_ours: Whether the file is laid out just as emaflow writes it.
    """

    format: str
    names: tuple[str, ...] | None
    values: Floats
    times: Floats | None = None
    unit: str | None = None
    is_ours: bool = False


@dataclass(frozen=True)
class Position:
    """What a column's name says that it holds."""

    sensor: str
    axis: str
    unit: str | None


def position_of(name: str) -> Position | None:
    """Read a column's name; None for angles, errors, velocities and the like."""
    match = _POSITION.fullmatch(name.strip())
    if match is None:
        return None
    return Position(
        match["sensor"] or match["tight"], (match["axis"] or match["tight_axis"]).lower(), match["unit"]
    )


def position_names(sensors: list[str], axes: str = "xyz") -> tuple[str, ...]:
    return tuple(f"{sensor}_{axis}" for sensor in sensors for axis in axes)


def time_scale(name: str) -> float | None:
    """Seconds per unit of a column whose name says that it holds times; else None."""
    words = re.findall(r"[a-z]+", name.lower())
    if not words or not all(word in _TIME_WORDS or word in _MILLISECONDS for word in words):
        return None
    return 1e-3 if _MILLISECONDS.intersection(words) else 1.0


def has_likely_step(times: Floats) -> bool:
    steps = np.diff(times)
    steps = steps[np.isfinite(steps)]
    return bool(len(steps) and 0.999 / RATE_HZ[1] <= np.median(steps) <= 1.001 / RATE_HZ[0])


def frame_rate(times: Floats) -> float:
    """The rate of rising times, which may be rounded and may skip frames."""
    steps = np.diff(times)
    usual = steps[steps < 1.6 * np.median(steps)].mean()
    return float(np.round(steps / usual).sum() / steps.sum())
