"""Which articulator each sensor is on, from its name, and which way the speaker faces, from its place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats

# Matched against the whole name in lower case, without separators. The tongue's are from front to back.
TIP = r"t1|tt|(t|tongue)?(tip|apex|front)"
BLADE = r"t2|tl|tbl|(t|tongue)?blade"
MIDDLE = r"tm|tc|(t|tongue)?(mid|middle|cent(er|re))"
BODY = r"t3|tb|tbo|(t|tongue)?body|tongue\d*"
BACK = r"t[4-9]|td|tr|(t|tongue)?(dorsum|dors|back|bck|rear|root)"
UPPER_LIP = r"ul|upl|(u|up|upper|top)lip|lipupper"
LOWER_LIP = r"ll|lwl|(l|low|lower|bottom)lip|liplower"
JAW = r"li|lj|j|jw|mni|(lower)?jaw|mandible|chin|(l|lower)inc(isors?)?|lowerteeth"
VELUM = r"v|vl|ve|vel|velum|softpalate"
TELLING_MM = 5.0


@dataclass(frozen=True, eq=False)
class Sensors:
    """The sensor on each articulator, if there is one.

    Attributes:
        tongue: From the tip back.
        facing: The signs that turn (x, y) into (forwards, upwards).
    """

    tongue: tuple[str, ...]
    upper_lip: str | None
    lower_lip: str | None
    jaw: str | None
    velum: str | None
    facing: Floats

    @property
    def tongue_parts(self) -> tuple[str | None, str | None, str | None]:
        """The front, middle and rear sensor. Of fewer than three, their names tell which is missing."""
        if len(self.tongue) > 2:
            return self.tongue[0], self.tongue[len(self.tongue) // 2], self.tongue[-1]
        rest = list(self.tongue)
        front = rest.pop(0) if rest and _is(TIP, rest[0]) else None
        rear = rest.pop() if len(rest) == 2 or (rest and not _is(f"{BLADE}|{MIDDLE}", rest[0])) else None
        return front, next(iter(rest), None), rear

    @property
    def articulators(self) -> dict[str, str]:
        """The sensors on the critical articulators that phone sets name."""
        names = ("lower lip", "tongue tip", "tongue body", "tongue dorsum")
        found = zip(names, (self.lower_lip, *self.tongue_parts), strict=True)
        return {articulator: sensor for articulator, sensor in found if sensor}

    @property
    def meanings(self) -> dict[str, str]:
        """Where each recognised sensor is, in words."""
        others = {"upper lip": self.upper_lip, "jaw": self.jaw, "velum": self.velum}
        return dict.fromkeys(self.tongue, "tongue") | {
            sensor: place for place, sensor in (self.articulators | others).items() if sensor
        }


def recognise_sensors(centres: Mapping[str, Floats], palate: Floats | None = None) -> Sensors:
    """From each sensor's name and usual (x, y). Where nothing tells, x grows forwards and y upwards."""
    tongue = [
        sensor for part in (TIP, BLADE, MIDDLE, BODY, BACK) for sensor in sorted(centres) if _is(part, sensor)
    ]
    upper_lip, lower_lip, jaw, velum = (
        next((sensor for sensor in centres if _is(pattern, sensor)), None)
        for pattern in (UPPER_LIP, LOWER_LIP, JAW, VELUM)
    )
    ends = (tongue[0], tongue[-1]) if len(tongue) > 1 else (None, None)
    upper, lower, chin, tip, back = (
        centres[sensor] if sensor else None for sensor in (upper_lip, lower_lip, jaw, *ends)
    )
    body = np.mean([centres[sensor] for sensor in tongue], axis=0) if tongue else None
    roof = None if palate is None else np.median(palate, axis=0)
    forwards = _sign(0, (upper, body), (lower, body), (chin, body), (tip, back), (upper, chin), (lower, chin))
    upwards = _sign(1, (upper, lower), (upper, chin), (roof, body), (body, chin), (body, lower))
    tongue = _from_the_tip(tongue, {sensor: forwards * centres[sensor][0] for sensor in tongue})
    return Sensors(tuple(tongue), upper_lip, lower_lip, jaw, velum, np.array([forwards, upwards]))


def _sign(axis: int, *pairs: tuple[Floats | None, Floats | None]) -> float:
    """Whether the axis grows towards the first of two places, by the first pair far enough apart."""
    gaps = [one[axis] - other[axis] for one, other in pairs if one is not None and other is not None]
    return next((float(np.sign(gap)) for gap in gaps if abs(gap) > TELLING_MM), 1.0)


def _from_the_tip(tongue: list[str], forwardness: dict[str, float]) -> list[str]:
    """Places settle what names leave open: which end numbers start at, and whether TB is blade or back."""
    if not all(_is(r"(t|tongue)\d", sensor) for sensor in tongue):
        return sorted(tongue, key=forwardness.__getitem__, reverse=True)
    return tongue[::-1] if tongue and forwardness[tongue[0]] < forwardness[tongue[-1]] else tongue


def _is(pattern: str, sensor: str) -> bool:
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", sensor.lower())) is not None
