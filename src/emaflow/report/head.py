"""A schematic head in midsagittal section, fitted round a speaker's sensors and palate.

It is drawn upright, in mm from where the shut lips meet, and then moved and tilted onto the sensors.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.features.measures import Anatomy
from emaflow.report.outlines import Knot, Outline, Points, as_points, spline

# The articulators that move the drawing. The tongue's sensors follow, from its tip back.
UPPER, LOWER, JAW, VELUM, TIP = range(5)

SKIN, LIP, TONGUE, BONE, ENAMEL = "#f7e3d7", "#e3a099", "#efb0ab", "#f1ecdc", "#ffffff"
SKIN_EDGE, TONGUE_EDGE, BONE_EDGE = "#a9806c", "#c47c77", "#cdbfa0"

JAW_IN_LIP = 0.7  # the share of the lower lip's movement that is the jaw's, where the jaw has no sensor
UPPER_SHARE = 0.42  # the share of the shut lips' aperture that lies above where they meet
STEEPEST_TILT = np.radians(25)
TEETH_MM = -19.0  # the back of the upper incisors, before they are moved to the front of the palate
PALATE = np.array([-22 + 7j, -27 + 12j, -36 + 19j, -48 + 21j, -60 + 19j])
TONGUE_AT_REST = np.array([-26 + 0j, -44 + 7j, -60 + 5j])

# Forwards, upwards, and the share of the lip's movement.
UPPER_LIP = ((3.2, 12, 0.9), (5, 6.5, 1), (3.8, 2.2, 1), (-0.8, 0, 1))
LOWER_LIP = ((-0.8, 0, 1), (2.6, -2.4, 1), (3, -6.5, 1), (0, -11, 1), (-3.2, -16, 0.9))
UPPER_VERMILION = (4.2 + 8j, 4.7 + 6j, 3.5 + 2.4j, -0.8 + 0.3j, -4.5 + 0.4j, -6.3 + 1.8j, -3.5 + 4.8j, 1 + 7j)
LOWER_VERMILION = (
    -0.8 - 0.3j,
    2.3 - 2.5j,
    2.7 - 6.4j,
    0.8 - 9.4j,
    -2 - 8.4j,
    -5.4 - 5j,
    -6.6 - 1.8j,
    -4.5 - 0.4j,
)
NOSE = (-4 + 150j, 1 + 86j, 0.5 + 74j, -2 + 64j, 3 + 53j, 11 + 41j, 17.5 + 30.5j, 17 + 23.5j, 11 + 19.8j)
UPPER_INCISOR = (-11.3 - 1.5j, -10.6 + 3j, -12.2 + 9.5j, -18.5 + 20j, -19.5 + 11j, -18.4 + 6.3j, -14.6 + 2.6j)
LOWER_INCISOR = (-14 - 3.2j, -13.2 - 7.5j, -14.5 - 13j, -18.5 - 22.5j, -20 - 14j, -18.8 - 9.6j, -16.2 - 6j)
MANDIBLE = (-14.5 - 16j, -13.5 - 24j, -10.5 - 32j, -14 - 38.5j, -21.5 - 37j, -24.5 - 28j, -21.5 - 16j)


class Head:
    """Attributes:
    outlines: From the back of the picture to its front.
    extent: Points that the picture must hold.
    """

    def __init__(self, anatomy: Anatomy) -> None:
        self._sensors = sensors = anatomy.sensors
        self._medians = {name: complex(as_points(xy, sensors.facing)) for name, xy in anatomy.medians.items()}
        self._shut = self._shut_lips(anatomy.lips_shut_mm)
        self._origin, self._forwards = self._pose()
        self._count = TIP + len(sensors.tongue)
        palate = (
            PALATE if anatomy.palate is None else self._upright(as_points(anatomy.palate, sensors.facing))
        )
        # The teeth stand in front of the palate. Where that leaves no room for the lips, the face gives way.
        crowding = max(palate.real.max() + 1.5 - (TEETH_MM + 4), 0)
        self._origin += crowding * self._forwards
        palate = palate - crowding
        self._teeth = float(np.clip(palate.real.max() + 3 - TEETH_MM, -3, 4))
        self._tongue = self._upright(np.array([self._medians[name] for name in sensors.tongue], complex))
        self._wall = min(-86.0, self._tongue.real.min(initial=0) - 28)
        self._roof = self._hard_palate(palate, anatomy.palate_estimated)
        # The nose keeps clear of a sensor that is high on the lip.
        self._nose = 1j * np.clip(UPPER_SHARE * (anatomy.lips_shut_mm or 0) - 10.5, 0, 6)
        self.outlines = self._draw() if sensors.meanings else []
        corners = np.array([24 + 28j, 60j, -10 - 54j, self._wall - 5 + 20j, self._wall - 4 - 30j])
        self.extent = self._placed(corners if self.outlines else corners[:0])

    def movement(self, times: Floats, paths: Mapping[str, Points]) -> Points:
        """(frames, articulators): how far each is from the drawing at rest. Gaps are bridged."""

        def moved(sensor: str | None, rest: Mapping[str, complex]) -> Points:
            if sensor is None or sensor not in paths or not (seen := np.isfinite(paths[sensor])).any():
                return np.zeros(len(times), complex)
            return np.interp(times, times[seen], paths[sensor][seen]) - rest[sensor]

        sensors, upwards = self._sensors, 1j * self._forwards
        upper, lower = moved(sensors.upper_lip, self._shut), moved(sensors.lower_lip, self._shut)
        jaw = JAW_IN_LIP * lower
        if sensors.jaw in paths:
            jaw = moved(sensors.jaw, self._medians) - 2 * upwards
        # Lips that have met are squeezed, while their sensors move on.
        squeeze = ((lower - upper) / upwards).real.clip(0) * upwards
        others = [moved(sensor, self._medians) for sensor in (sensors.velum, *sensors.tongue)]
        return np.column_stack([upper + 0.4 * squeeze, lower - 0.6 * squeeze, jaw, *others])

    def _shut_lips(self, aperture: float | None) -> dict[str, complex]:
        """Where the lip sensors are when the lips just touch."""
        upper, lower = self._sensors.upper_lip, self._sensors.lower_lip
        if not (upper and lower and aperture):
            lifts = ((upper, -1j), (lower, 4j))
            return {lip: self._medians[lip] + lift for lip, lift in lifts if lip}
        gap = self._medians[upper] - self._medians[lower]
        opening = gap - aperture * np.exp(1j * np.angle(gap))
        return {upper: self._medians[upper] - 0.25 * opening, lower: self._medians[lower] + 0.75 * opening}

    def _pose(self) -> tuple[complex, complex]:
        """Where the lips meet, and the way that the face looks."""
        sensors, places = self._sensors, self._medians | self._shut
        if sensors.upper_lip and sensors.lower_lip:
            gap = places[sensors.upper_lip] - places[sensors.lower_lip]
            heights = np.array([UPPER_SHARE, UPPER_SHARE - 1]) * abs(gap)
            profile = np.array([*UPPER_LIP, *LOWER_LIP])[::-1]
            upper, lower = np.interp(heights, profile[:, 1], profile[:, 0]) + 1j * heights
            tilt = np.clip(np.angle(gap * np.conj(upper - lower)), -STEEPEST_TILT, STEEPEST_TILT)
            return places[sensors.upper_lip] - upper * np.exp(1j * tilt), np.exp(1j * tilt)
        usual = [
            (sensors.upper_lip, 4.5 + 8j),
            (sensors.lower_lip, 2.5 - 8j),
            *zip(sensors.tongue_parts, TONGUE_AT_REST, strict=True),
            (sensors.jaw, -13 - 14j),
            (sensors.velum, -74 + 10j),
        ]
        return next((places[sensor] - place for sensor, place in usual if sensor), 0j), 1

    def _upright(self, points: Points) -> Points:
        return (points - self._origin) / self._forwards

    def _placed(self, points: Points) -> Points:
        return self._origin + points * self._forwards

    def _hard_palate(self, palate: Points, estimated: bool) -> Points:
        """From behind the teeth to where the velum starts."""
        palate = np.sort(palate)
        forwards = np.linspace(TEETH_MM + self._teeth - 4, self._wall + 26, 9)
        upwards = np.interp(forwards, palate.real, palate.imag)
        if estimated:  # at the back the hull falls with the tongue, but the palate does not
            top = upwards.argmax()
            upwards[top:] = np.maximum(upwards[top:], upwards[top] + 0.25 * (forwards[top:] - forwards[top]))
            upwards += 0.8
        return forwards + 1j * np.maximum(upwards, 5)

    def _draw(self) -> list[Outline]:
        sensors, teeth = self._sensors, self._teeth
        surface = [(place, {TIP + number: 1.0}) for number, place in enumerate(self._tongue)]
        vault = self._roof[1:] + 2j
        return [
            self._outline("tongue-body", self._tongue_body(surface), TONGUE, TONGUE_EDGE, sensors.tongue),
            self._outline("chin", self._chin(), SKIN, SKIN_EDGE),
            self._outline("mandible", _rigid(np.add(MANDIBLE, teeth), JAW), BONE, BONE_EDGE),
            self._outline("lower-teeth", _rigid(np.add(LOWER_INCISOR, teeth), JAW), ENAMEL, SKIN_EDGE),
            self._outline("face", self._face(), SKIN, SKIN_EDGE),
            self._outline(
                "maxilla",
                _rigid([teeth - 13 + 14j, teeth - 21 + 13j, *vault, *self._nasal_floor() - 2j]),
                BONE,
                BONE_EDGE,
            ),
            self._outline("upper-teeth", _rigid(np.add(UPPER_INCISOR, teeth)), ENAMEL, SKIN_EDGE),
            self._outline("lower-lip", _rigid(LOWER_VERMILION, LOWER), LIP, None, [sensors.lower_lip]),
            self._outline("upper-lip", _rigid(UPPER_VERMILION, UPPER), LIP, None, [sensors.upper_lip]),
            *([self._outline("tongue", surface, None, None, sensors.tongue)] if len(surface) > 1 else []),
        ]

    def _outline(
        self,
        name: str,
        knots: Sequence[Knot],
        fill: str | None,
        edge: str | None,
        sensors: Sequence[str | None] | None = None,
    ) -> Outline:
        rest, weights = spline(knots, self._count, closed=fill is not None)
        # No sensor is called "", so a part that never had one counts as unmeasured throughout.
        needed = () if sensors is None else tuple(sensor or "" for sensor in sensors or [None])
        return Outline(name, self._placed(rest), weights, fill, edge, needed)

    def _nasal_floor(self) -> Points:
        """From the back to the front."""
        level = max(self._roof.imag.max() + 8, 26 + self._nose.imag)
        return np.array(
            [self._roof[-1] + 8j, self._roof[4].real + 1j * level, -24 + 1j * level, -10 + 24j + self._nose]
        )

    def _face(self) -> list[Knot]:
        """Down the nose, over the upper lip, along the palate, round the nasal cavity and down the throat."""
        teeth, wall, end, floor = self._teeth, self._wall, self._roof[-1].imag, self._nasal_floor()
        inner_lip = ((-6 + teeth / 2, 0, 1), (-9.2 + teeth, 2.6, 0.8), (-10.6 + teeth, 8, 0.4))
        velum = (
            (17, -3.5, 0.5),
            (11, -9, 0.9),
            (7.5, -17, 1),
            (4, -17.5, 1),
            (2.6, -8, 1),
            (5, 1, 0.9),
            (14, 6.5, 0.4),
        )
        top = floor.imag.max()
        nostril = np.add([1 + 23j, 7 + 23.5j, 6 + 27.5j, -4 + 32j], self._nose)
        nasal_roof = [*nostril, -22 + 1j * (top + 9), -46 + 1j * (top + 9), wall + 15 + 1j * (end + 16.5)]
        throat = [
            wall + 3 + 1j * (end + 8),
            wall + 1j * (end - 8),
            wall - 35j,
            wall - 1 - 70j,
            wall - 2 - 190j,
        ]
        return [
            *_rigid(np.add(NOSE, self._nose)),
            *_following([(4.4, 17 + self._nose.imag, 0.35), *UPPER_LIP, *inner_lip], UPPER),
            *_rigid([teeth - 12.5 + 9.5j, teeth - 18.6 + 6.4j, *self._roof]),
            *_following([(wall + back, end + down, share) for back, down, share in velum], VELUM),
            *_rigid([*floor, *nasal_roof, *throat, -260 - 190j, -260 + 150j]),
        ]

    def _chin(self) -> list[Knot]:
        """Over the lower lip, round the chin, up the windpipe and along the floor of the mouth."""
        teeth, wall = self._teeth, self._wall
        chin = (
            (-1.8, -31, 1),
            (-4.5, -39, 1),
            (-12.5, -44.5, 1),
            (-26, -46, 0.9),
            (-42, -48, 0.55),
            (-54, -55, 0.2),
        )
        windpipe = [-58 - 72j, -60 - 190j, wall + 15 - 190j, wall + 15 - 72j, wall + 16 - 60j]
        epiglottis = [wall + 12 - 50j, wall + 8 - 40j, wall + 10.5 - 39.5j, wall + 15.5 - 46.5j]
        jaw = self._upright(np.array(self._medians[self._sensors.jaw])).real if self._sensors.jaw else 0
        gum = float(np.clip(jaw - 2.5, -30, teeth - 23))  # it holds a sensor that lies behind the teeth
        floor = ((wall + 23, -45.5, 0), (-50, -41, 0.4), (-37, -36, 0.8), (min(teeth - 28, gum - 3), -26, 1))
        gums = ((gum, -14, 1), (teeth - 19, -10, 1), (teeth - 13.6, -11.5, 1))
        inner_lip = ((teeth - 11.4, -9, 0.4), (teeth - 9.6, -3, 0.8), (teeth / 2 - 6, 0, 1))
        lip = [*inner_lip, *LOWER_LIP, (-3, -23, 0.45)]
        return [
            *((complex(x, y), {LOWER: share, JAW: 1 - share}) for x, y, share in lip),
            *_following(chin, JAW),
            *_rigid([*windpipe, *epiglottis]),
            *_following([*floor, *gums], JAW),
        ]

    def _tongue_body(self, surface: Sequence[Knot]) -> list[Knot]:
        """From the tip over the sensors to the root. The chin hides its base."""
        surface = surface or _rigid(TONGUE_AT_REST)
        (front, tip), (rear, back) = surface[0], surface[-1]
        teeth = TEETH_MM + self._teeth
        apex = complex(
            np.clip(teeth - 2, front.real + 2.5, max(front.real + 6, teeth - 12)), front.imag - 3.5
        )
        root = complex(self._wall + 13, -24)

        def share(of: Mapping[int, float], part: float, jaw: float = 0.0) -> dict[int, float]:
            return dict.fromkeys(of, part) | {JAW: jaw}

        dorsum = [
            (
                complex(rear.real + (root - rear).real * across, rear.imag + (root - rear).imag * down),
                share(back, part),
            )
            for across, down, part in ((0.5, 0.12, 0.85), (0.88, 0.5, 0.6), (1, 1, 0.3))
        ]
        base = _following(
            [
                (self._wall + 16.5, -39, 0),
                (self._wall + 24, -49, 0),
                (-45, -44, 0.6),
                (self._teeth - 22, -31, 1),
            ],
            JAW,
        )
        underside = [
            (self._teeth - 25 - 19j, share(tip, 0.25, 0.75)),
            (apex - 3 - 6.5j, share(tip, 0.85, 0.15)),
        ]
        return [(apex, tip), *surface, *dorsum, *base, *underside]


def _rigid(places: Sequence[complex] | Points, articulator: int | None = None) -> list[Knot]:
    return [(place, {} if articulator is None else {articulator: 1.0}) for place in places]


def _following(points: Sequence[tuple[float, float, float]], articulator: int) -> list[Knot]:
    return [(complex(x, y), {articulator: share}) for x, y, share in points]
