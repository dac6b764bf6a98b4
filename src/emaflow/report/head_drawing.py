"""A schematic head in midsagittal section: upright, and in mm from where the shut lips meet.

A triple is a point's place forwards and upwards, and the share that it follows of an articulator's movement.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from emaflow.report.outlines import Knot, Points

# The articulators that move the drawing. The tongue's sensors follow, from its tip back.
UPPER, LOWER, JAW, VELUM, TIP = range(5)

# Fill and edge.
SKIN, LIP, TONGUE = ("#f7e3d7", "#a9806c"), ("#e3a099", None), ("#f4c3be", "#c47c77")
BONE, ENAMEL = ("#f1ecdc", "#cdbfa0"), ("#ffffff", "#a9806c")

TEETH_MM = -19.0  # the back of the upper incisors
USUAL_PALATE = np.array([-22 + 7j, -27 + 12j, -36 + 19j, -48 + 21j, -60 + 19j])
USUAL_TONGUE = np.array([-26 + 0j, -44 + 7j, -60 + 5j])

UPPER_LIP = ((3.2, 12, 0.9), (5, 6.5, 1), (3.8, 2.2, 1), (-0.8, 0, 1))
LOWER_LIP = ((-0.8, 0, 1), (2.6, -2.4, 1), (3, -6.5, 1), (0, -11, 1), (-3.2, -16, 0.9))
CHIN = ((-1.8, -31, 1), (-4.5, -39, 1), (-12.5, -44, 1), (-26, -45, 0.9), (-42, -47, 0.55), (-54, -54, 0.2))
# From the throat's wall and the end of the hard palate.
SOFT_PALATE = (
    (17, -3.5, 0.5),
    (11, -9, 1),
    (7.5, -17, 1),
    (4, -17.5, 1),
    (2.6, -8, 1),
    (5, 1, 1),
    (14, 6.5, 0.4),
)

UPPER_RED = (4.2 + 8j, 4.7 + 6j, 3.5 + 2.4j, -0.8 + 0.3j, -4.5 + 0.4j, -6.3 + 1.8j, -3.5 + 4.8j, 1 + 7j)
LOWER_RED = (-0.8 - 0.3j, 2.3 - 2.5j, 2.7 - 6.4j, 0.8 - 9.4j, -2 - 8.4j, -5.4 - 5j, -6.6 - 1.8j, -4.5 - 0.4j)
NOSE = (-4 + 150j, 1 + 86j, 0.5 + 74j, -2 + 64j, 3 + 53j, 11 + 41j, 17.5 + 30.5j, 17 + 23.5j, 11 + 19.8j)
NOSTRIL = (-10 + 24j, 1 + 23j, 7 + 23.5j, 6 + 27.5j, -4 + 32j)
UPPER_INCISOR = (-11.3 - 1.5j, -10.6 + 3j, -12.2 + 9.5j, -18.5 + 20j, -19.5 + 11j, -18.4 + 6.3j, -14.6 + 2.6j)
LOWER_INCISOR = (-14 - 3.2j, -13.2 - 7.5j, -14.5 - 13j, -18.5 - 22.5j, -20 - 14j, -18.8 - 9.6j, -16.2 - 6j)
MANDIBLE = (-14.5 - 16j, -13.5 - 24j, -10.5 - 32j, -14 - 38.5j, -21.5 - 37j, -24.5 - 28j, -21.5 - 16j)
# From the throat's wall.
LARYNX = (15 - 190j, 15 - 72j, 16 - 58j, 12 - 48j, 8 - 38j, 10.5 - 37.5j, 15.5 - 44j, 23 - 42.5j)


@dataclass(frozen=True, eq=False)
class Proportions:
    """What differs between speakers.

    Attributes:
        teeth: How far forwards of TEETH_MM the teeth are.
        nose: How much higher than usual the nose is.
        wall: How far forwards the back wall of the throat is.
        gum: The point of the lower gum that is furthest into the mouth.
        roof: The hard palate, from behind the teeth to the velum.
        tongue: The sensors at rest, from the tip back.
    """

    teeth: float
    nose: float
    wall: float
    gum: complex
    roof: Points
    tongue: Points


def draw_parts(size: Proportions) -> dict[str, tuple[list[Knot], tuple[str, str | None]]]:
    """Each closed shape and its colours, from the back of the picture to its front."""
    socket = np.array([-13 + 14j, -21 + 13j]) + size.teeth
    maxilla = [*socket, *size.roof[1:] + 2j, *_nasal_floor(size) - 2j, NOSTRIL[0] + 1j * (size.nose - 2)]
    return {
        "tongue-body": (_tongue_body(size), TONGUE),
        "chin": (_chin(size), SKIN),
        "lower-lip": (_rigid(LOWER_RED, LOWER), LIP),
        "mandible": (_rigid(np.add(MANDIBLE, size.teeth), JAW), BONE),
        "lower-teeth": (_rigid(np.add(LOWER_INCISOR, size.teeth), JAW), ENAMEL),
        "face": (_face(size), SKIN),
        "upper-lip": (_rigid(UPPER_RED, UPPER), LIP),
        "maxilla": (_rigid(maxilla), BONE),
        "upper-teeth": (_rigid(np.add(UPPER_INCISOR, size.teeth)), ENAMEL),
    }


def tongue_surface(size: Proportions) -> list[Knot]:
    return [(place, {TIP + number: 1.0}) for number, place in enumerate(size.tongue)]


def _face(size: Proportions) -> list[Knot]:
    """Down the nose, over the upper lip, along the palate, round the nasal cavity and down the throat."""
    teeth, floor, back = size.teeth, _nasal_floor(size), complex(size.wall, size.roof[-1].imag)
    inner_lip = ((teeth / 2 - 6, 0, 1), (teeth - 9.2, 2.6, 0.8), (teeth - 10.6, 8, 0.4))
    nasal_roof = [floor[-1] + 2 + 9j, floor[-1] - 22 + 9j, back + 15 + 16.5j, back + 3 + 8j]
    throat = [back - 8j, *np.add([-35j, -1 - 70j, -2 - 190j], size.wall), -260 - 190j, -260 + 150j]
    return [
        *_rigid(np.add(NOSE, 1j * size.nose)),
        *_following([(4.4, 17 + size.nose, 0.35), *UPPER_LIP, *inner_lip], UPPER),
        *_rigid([teeth - 12.5 + 9.5j, teeth - 18.6 + 6.4j, *size.roof]),
        *((back + place, shares) for place, shares in _following(SOFT_PALATE, VELUM)),
        *_rigid([*floor, *np.add(NOSTRIL, 1j * size.nose), *nasal_roof, *throat]),
    ]


def _nasal_floor(size: Proportions) -> Points:
    """From the back to the front."""
    level = 1j * max(size.roof.imag.max() + 8, 26 + size.nose)
    return np.array([size.roof[-1] + 8j, size.roof[len(size.roof) // 2].real + level, level - 24])


def _chin(size: Proportions) -> list[Knot]:
    """Over the lower lip, round the chin, up the windpipe and along the floor of the mouth."""
    teeth = size.teeth
    inner_lip = ((teeth - 11.4, -9, 0.4), (teeth - 9.6, -3, 0.8), (teeth / 2 - 6, 0, 1))
    lip = [*inner_lip, *LOWER_LIP, (-3, -23, 0.45)]
    gum = [min(teeth - 28, size.gum.real - 3) - 25j, size.gum, teeth - 19 - 10j, teeth - 13.6 - 11.5j]
    return [
        *((complex(x, y), {LOWER: share, JAW: 1 - share}) for x, y, share in lip),
        *_following(CHIN, JAW),
        *_rigid([-58 - 72j, -60 - 190j, *np.add(LARYNX, size.wall)]),
        *_following([(-50, -38, 0.4), (-38, -34, 0.8)], JAW),
        *_rigid(gum, JAW),
    ]


def _tongue_body(size: Proportions) -> list[Knot]:
    """From the tip over the sensors to the root. The chin hides its base."""
    surface = tongue_surface(size) or _rigid(USUAL_TONGUE)
    (front, tip), (rear, back) = surface[0], surface[-1]
    room = TEETH_MM + size.teeth - front.real
    apex = front + np.clip(room - 2, 2.5, max(6, room - 12)) - 3j
    to_root = complex(size.wall + 13, -24) - rear
    dorsum = [
        (rear + complex(to_root.real * across, to_root.imag * down), _shared(back, share))
        for across, down, share in ((0.5, 0.12, 0.85), (0.88, 0.5, 0.6), (1, 1, 0.3))
    ]
    base = [(size.wall + 16.5, -37, 0), (size.wall + 24, -46, 0), (-45, -42, 0.6), (size.teeth - 22, -31, 1)]
    underside = [
        (size.teeth - 27 - 18j, _shared(tip, 0.4, 0.6)),
        (apex - 2.5 - 6j, _shared(tip, 0.95, 0.05)),
    ]
    return [(apex, tip), *surface, *dorsum, *_following(base, JAW), *underside]


def _shared(sensor: Mapping[int, float], share: float, jaw: float = 0.0) -> dict[int, float]:
    return dict.fromkeys(sensor, share) | {JAW: jaw}


def _rigid(places: Iterable[complex], articulator: int | None = None) -> list[Knot]:
    return [(place, {} if articulator is None else {articulator: 1.0}) for place in places]


def _following(triples: Iterable[tuple[float, float, float]], articulator: int) -> list[Knot]:
    return [(complex(x, y), {articulator: share}) for x, y, share in triples]
