"""Which articulator each sensor is on, from its name, and which way the speaker faces, from its place."""

import re
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.channels import sensor_columns
from emaflow.core.track import Track

# Matched against the whole name in lower case, without separators. The tongue's are from front to back.
TONGUE = (
    r"t1|tt|(t|tongue)?(tip|apex|front)",
    r"t2|tb|tbl|(t|tongue)?blade",
    r"t3|tm|tbo|tc|(t|tongue)?(body|mid|middle|cent(er|re))|tongue\d*",
    r"t[4-9]|td|tr|(t|tongue)?(dorsum|dors|back|bck|rear|root)",
)
UPPER_LIP = r"ul|upl|(u|up|upper|top)lip|lipupper"
LOWER_LIP = r"ll|lwl|(l|low|lower|bottom)lip|liplower"
JAW = r"li|lj|j|jw|mni|(lower)?jaw|mandible|chin|(l|lower)inc(isors?)?|lowerteeth"


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The sensors of a track that were measured at some time.

    Attributes:
        columns: Each sensor's x and y columns.
        centres: Each sensor's median (x, y), in mm.
        tongue: From the tip back.
        facing: The signs that turn (x, y) into (forwards, upwards).
    """

    columns: dict[str, tuple[int, int]]
    centres: dict[str, Floats]
    tongue: tuple[str, ...]
    upper_lip: str | None
    lower_lip: str | None
    jaw: str | None
    facing: Floats

    @property
    def articulators(self) -> dict[str, str]:
        """The sensors on the critical articulators that phone sets name."""
        count = len(self.tongue)
        found = {
            "lower lip": self.lower_lip,
            "tongue tip": self.tongue[0] if count > 2 or (count and _is(TONGUE[0], self.tongue[0])) else None,
            "tongue body": self.tongue[count // 2] if count > 2 else None,
            "tongue dorsum": self.tongue[-1] if count > 1 else None,
        }
        return {articulator: sensor for articulator, sensor in found.items() if sensor}


def find_anatomy(track: Track) -> Anatomy:
    columns, centres = {}, {}
    for sensor, pair in sensor_columns(track.channels).items():
        points = track.positions[:, pair]
        if len(points := points[np.isfinite(points).all(axis=1)]):
            columns[sensor], centres[sensor] = pair, np.median(points, axis=0)
    tongue = [sensor for pattern in TONGUE for sensor in sorted(centres) if _is(pattern, sensor)]
    upper_lip, lower_lip, jaw = (
        next((sensor for sensor in centres if _is(pattern, sensor)), None)
        for pattern in (UPPER_LIP, LOWER_LIP, JAW)
    )

    def sign(axis: int, *pairs: tuple[str | None, str | None]) -> float:
        """Whether the axis grows towards the first of two sensors, by the first pair that exists."""
        gaps = [
            centres[one][axis] - centres[other][axis]
            for one, other in pairs
            if one and other != one and other
        ]
        return -1.0 if gaps and gaps[0] < 0 else 1.0

    tip, back = (tongue[0], tongue[-1]) if tongue else (None, None)
    lip = upper_lip or lower_lip
    forwards = sign(0, (lip, back), (jaw, back), (tip, back), (lip, jaw))
    upwards = sign(1, (upper_lip, lower_lip), (upper_lip, jaw), (back, jaw), (back, lower_lip))
    tongue = _from_the_tip(tongue, {sensor: forwards * centres[sensor][0] for sensor in tongue})
    return Anatomy(columns, centres, tuple(tongue), upper_lip, lower_lip, jaw, np.array([forwards, upwards]))


def _from_the_tip(tongue: list[str], forwardness: dict[str, float]) -> list[str]:
    """Places settle what names leave open: which end numbers start at, and whether TB is blade or back."""
    if any(_is("tb", sensor) for sensor in tongue):
        return sorted(tongue, key=forwardness.__getitem__, reverse=True)
    return tongue[::-1] if tongue and forwardness[tongue[0]] < forwardness[tongue[-1]] else tongue


def _is(pattern: str, sensor: str) -> bool:
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", sensor.lower())) is not None
