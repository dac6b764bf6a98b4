"""The drawing of a head, fitted round a speaker's sensors and palate, and how a track moves it."""

from collections.abc import Mapping

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.features.measures import Anatomy
from emaflow.report import head_drawing as drawing
from emaflow.report.outlines import Outline, Points, as_points, spline

JAW_IN_LIP = 0.7  # the share of the lower lip's movement that is the jaw's, where the jaw has no sensor
JAW_OPEN_MM = 2.0  # at its median, beyond where it is when the lips shut
UPPER_SHARE = 0.42  # the share of the shut lips' aperture that lies above where they meet
LIPS_FLATTEN_MM = 1.2
STEEPEST_TILT = np.radians(25)
POUT = np.radians(7)  # so slight a tilt upwards is more likely a full lower lip
TEETH_LEEWAY_MM = (-3, 4)


class Head:
    """One speaker's head. It has no outlines if no sensor is recognised.

    Attributes:
        outlines: From the back of the picture to its front.
        extent: Points that the picture must hold.
    """

    def __init__(self, anatomy: Anatomy) -> None:
        self._sensors = sensors = anatomy.sensors
        self._medians = {name: complex(as_points(xy, sensors.facing)) for name, xy in anatomy.medians.items()}
        self._shut = self._shut_lips(anatomy.lips_shut_mm)
        self._origin, self._forwards = self._pose()
        palate = drawing.USUAL_PALATE
        if anatomy.palate is not None:
            palate = self._upright(as_points(anatomy.palate, sensors.facing))
        # The teeth stand in front of the palate. Where that leaves no room for the lips, the face gives way.
        crowding = max(palate.real.max() + 1.5 - drawing.TEETH_MM - TEETH_LEEWAY_MM[1], 0)
        self._origin += crowding * self._forwards
        size = self._proportions(anatomy, palate - crowding)
        corners = np.array([24 + 28j, 56j, -10 - 54j, size.wall - 5 + 20j, size.wall - 4 - 30j])
        self.outlines = self._outlines(size) if sensors.meanings else []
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
            jaw = moved(sensors.jaw, self._medians) - JAW_OPEN_MM * upwards
        # Lips that have met are squeezed, while their sensors move on.
        squeeze = (((lower - upper) / upwards).real - LIPS_FLATTEN_MM).clip(0) * upwards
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
            profile = np.array([*drawing.UPPER_LIP, *drawing.LOWER_LIP])[::-1]
            upper, lower = np.interp(heights, profile[:, 1], profile[:, 0]) + 1j * heights
            tilt = np.clip(np.angle(gap * np.conj(upper - lower)), -STEEPEST_TILT, STEEPEST_TILT)
            tilt -= np.clip(tilt, 0, POUT)
            return places[sensors.upper_lip] - upper * np.exp(1j * tilt), np.exp(1j * tilt)
        usual = [
            (sensors.upper_lip, 4.5 + 8j),
            (sensors.lower_lip, 2.5 - 8j),
            *zip(sensors.tongue_parts, drawing.USUAL_TONGUE, strict=True),
            (sensors.jaw, -13 - 14j),
            (sensors.velum, -74 + 10j),
        ]
        return next((places[sensor] - place for sensor, place in usual if sensor), 0j), 1

    def _upright(self, points: Points) -> Points:
        return (points - self._origin) / self._forwards

    def _placed(self, points: Points) -> Points:
        return self._origin + points * self._forwards

    def _proportions(self, anatomy: Anatomy, palate: Points) -> drawing.Proportions:
        sensors = self._sensors
        tongue = self._upright(np.array([self._medians[name] for name in sensors.tongue], complex))
        teeth = float(np.clip(palate.real.max() + 3 - drawing.TEETH_MM, *TEETH_LEEWAY_MM))
        wall = min(-86.0, tongue.real.min(initial=0) - 32)
        # The nose keeps clear of a sensor that is high on the lip, and the gum holds one behind the teeth.
        nose = float(np.clip(UPPER_SHARE * (anatomy.lips_shut_mm or 0) - 10.5, 0, 6))
        gum = teeth - 23 - 14j
        if sensors.jaw and (jaw := self._upright(np.array(self._medians[sensors.jaw]))).real < teeth - 19:
            gum = complex(np.clip(jaw.real - 3, -31, gum.real), np.clip(jaw.imag + 3, gum.imag, -9))
        forwards, palate = np.linspace(drawing.TEETH_MM + teeth - 4, wall + 26, 9), np.sort(palate)
        upwards = np.interp(forwards, palate.real, palate.imag)
        if anatomy.palate_estimated:  # at the back the hull falls with the tongue, but the palate does not
            top = upwards.argmax()
            upwards[top:] = np.maximum(upwards[top:], upwards[top] + 0.25 * (forwards[top:] - forwards[top]))
        return drawing.Proportions(teeth, nose, wall, gum, forwards + 1j * np.maximum(upwards, 5), tongue)

    def _outlines(self, size: drawing.Proportions) -> list[Outline]:
        sensors, outlines = self._sensors, []
        parts: dict[str, tuple] = drawing.draw_parts(size)
        if len(sensors.tongue) > 1:
            parts["tongue"] = (drawing.tongue_surface(size), (None, None))
        # No sensor is called "", so a part that has none counts as unmeasured throughout.
        needs = {"upper-lip": (sensors.upper_lip or "",), "lower-lip": (sensors.lower_lip or "",)}
        needs_tongue = dict.fromkeys(("tongue", "tongue-body"), sensors.tongue or ("",))
        for name, (knots, (fill, edge)) in parts.items():
            rest, weights = spline(knots, drawing.TIP + len(sensors.tongue), closed=fill is not None)
            needed = (needs_tongue | needs).get(name, ())
            outlines.append(Outline(name, self._placed(rest), weights, fill, edge, needed))
        return outlines
