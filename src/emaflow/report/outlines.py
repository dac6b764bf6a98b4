"""Schematic outlines of the tongue, lips and jaw, each a fixed linear function of the sensors.

The page and the GIF only apply these functions, so both draw the same mouth. Points here are
(forwards, upwards), in mm.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.report.anatomy import Anatomy
from emaflow.report.palette import BONE, FLESH

STEPS = 8
LIP_REACH_MM = 8.0
TOOTH = ((0, 0), (0.3, 3.5), (-0.7, 6.5), (-2.5, 3.5), (-4.5, -1), (-9, -11), (-5, -16), (0, -14), (-1, -6))
# The rest of each lip, from its inner side round to its sensor: the share that it follows, and the offset.
UPPER_FACE = ((0.3, (-15, 9)), (0.0, (-13, 15)), (0.0, (-3, 15.5)), (0.3, (-3, 11)), (0.7, (-2.2, 5)))
CHIN = (
    (0.7, (-15, -9)),
    (0.7, (-19, -17)),
    (0.7, (-12, -19)),
    (0.7, (-6, -15)),
    (0.8, (-5.5, -8)),
    (1, (-2, -4)),
)

# A sensor, the share of its movement that the point follows, and the point's offset from the sensor.
Control = tuple[str, float, Sequence[float]]


@dataclass(frozen=True, eq=False)
class Outline:
    """The points `weights @ positions + offsets`, for the (sensors, 2) positions of `sensors`.

    Attributes:
        fill: The colour of a closed shape; None for a line.
    """

    sensors: tuple[str, ...]
    weights: Floats
    offsets: Floats
    fill: str | None


def draw_outlines(track: Track, anatomy: Anatomy) -> list[Outline]:
    shapes: list[tuple[list[Control], str | None]] = []
    if len(anatomy.tongue) > 1:
        surface: list[Control] = [(sensor, 1, (0, 0)) for sensor in anatomy.tongue]
        shapes += [(_tongue_body(anatomy, surface), FLESH), (surface, None)]
    reach = _lip_reach(track, anatomy)
    for lip, towards, face in ((anatomy.upper_lip, -reach, UPPER_FACE), (anatomy.lower_lip, reach, CHIN)):
        if lip:
            edge = [(0, 0), (-1.5, 0.65 * towards), (-6, towards), (-12, 0.7 * towards), (-14.5, 0)]
            shapes.append(([(lip, 1, by) for by in edge] + [(lip, share, by) for share, by in face], FLESH))
    if anatomy.jaw:
        shapes.append(([(anatomy.jaw, 1, offset) for offset in TOOTH], BONE))
    return [_outline(controls, fill, anatomy) for controls, fill in shapes]


def _tongue_body(anatomy: Anatomy, surface: list[Control]) -> list[Control]:
    tip, back = anatomy.tongue[0], anatomy.tongue[-1]
    drop = (anatomy.centres[back] - anatomy.centres[tip])[1] * anatomy.facing[1]
    root: list[Control] = [(back, 0.9, (-9, -7)), (back, 0.3, (-11, -20 - max(drop, 0)))]
    underside: list[Control] = [(tip, 0.1, (-14, -22)), (tip, 0.3, (-6, -13)), (tip, 0.8, (0, -7))]
    return [*surface, *root, *underside, (tip, 1, (3, -3))]


def _lip_reach(track: Track, anatomy: Anatomy) -> float:
    """How far each lip extends from its sensor towards the other, so that the two never overlap."""
    if not (anatomy.upper_lip and anatomy.lower_lip):
        return LIP_REACH_MM / 2
    upper, lower = (
        track.positions[:, anatomy.columns[lip][1]] for lip in (anatomy.upper_lip, anatomy.lower_lip)
    )
    return float(np.fmin.reduce(np.abs(upper - lower), initial=2 * LIP_REACH_MM)) / 2


def _outline(controls: list[Control], fill: str | None, anatomy: Anatomy) -> Outline:
    sensors = tuple(dict.fromkeys(sensor for sensor, _, _ in controls))
    weights = np.array([[share * (name == sensor) for name in sensors] for sensor, share, _ in controls])
    offsets = [(1 - share) * anatomy.centres[sensor] * anatomy.facing + by for sensor, share, by in controls]
    spline = _catmull_rom(len(controls), closed=fill is not None)
    return Outline(sensors, spline @ weights, spline @ np.array(offsets), fill)


def _catmull_rom(count: int, closed: bool) -> Floats:
    """The (points, count) weights of a smooth curve through `count` control points."""
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    blend = np.vander(np.linspace(0, 1, STEPS), 4, increasing=True) @ basis
    spans = np.arange(count if closed else count - 1)[:, None] + np.arange(-1, 3)
    neighbours = spans % count if closed else spans.clip(0, count - 1)
    return (blend @ np.eye(count)[neighbours]).reshape(-1, count)
