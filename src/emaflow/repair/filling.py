"""Filling in what a session's recordings have lost."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_cdt, uniform_filter1d

from emaflow.core.arrays import Floats, Ints
from emaflow.core.channels import sensor_columns
from emaflow.corpus.gaps import runs_of
from emaflow.repair.losses import Take
from emaflow.repair.regression import BLOCK_FRAMES, Regression, fit_regression
from emaflow.repair.residuals import SPEED_FRAMES, anchors_of, speed_of
from emaflow.repair.session import FRAME_S, REACH, Session

LEAST_S = 20.0  # of a sensor's measurements, to learn from

_REMOTE_FRAMES = 2 * BLOCK_FRAMES


@dataclass(frozen=True, eq=False)
class Filled:
    """One stretch of one sensor.

    Attributes:
        rows: Of the take's track.
        positions, half_width: (rows, 2), in mm; the interval holds `residuals.COVERAGE` of the true values.
        expected_error_mm: The root mean square error to expect, averaged over the two axes.
        inputs: The other sensors that it mostly follows.
        is_anchored: Whether it joins measurements at an end.
    """

    sensor: str
    rows: slice
    positions: Floats
    half_width: Floats
    expected_error_mm: float
    inputs: tuple[str, ...]
    is_anchored: bool


def lost_stretches(take: Take) -> dict[str, Ints]:
    """For each sensor that has any, the (stretches, 2) first rows and those after the last."""
    lost = np.isnan(take.track.positions) & take.usable[:, None]
    columns = sensor_columns(take.track.channels)
    return {sensor: runs_of(lost[:, x]) for sensor, (x, _) in columns.items() if lost[:, x].any()}


class Filler:
    """Learns a regression for each sensor and set of other sensors, when a gap first calls for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._regressions: dict[tuple[int, tuple[int, ...], bool], Regression] = {}
        self._distances = [distance_transform_cdt(~measured) for measured in session.measured.T]

    def measured_s(self, sensor: str) -> float:
        return float(self._session.measured[:, self._session.sensors.index(sensor)].sum()) * FRAME_S

    def fill(self, take: Take, number: int) -> Iterator[Filled]:
        """Fill the session's take of that number, but for sensors that were measured for under `LEAST_S`."""
        for sensor, stretches in lost_stretches(take).items():
            if self.measured_s(sensor) >= LEAST_S:
                values = take.track.positions[:, sensor_columns(take.track.channels)[sensor]]
                known = np.flatnonzero(np.isfinite(values[:, 0]) & take.usable)
                noise_mm = _noise_mm(values)
                for first, stop in stretches:
                    anchors = anchors_of(take.track.times, known, first, stop)
                    yield self._stretch(
                        number,
                        sensor,
                        take.track.times,
                        slice(first, stop),
                        anchors,
                        values[anchors],
                        noise_mm,
                    )

    def _stretch(
        self,
        number: int,
        name: str,
        times: Floats,
        rows: slice,
        anchors: Ints,
        measured: Floats,
        noise_mm: Floats,
    ) -> Filled:
        """The regression, plus as much of its error at the anchors as lasts into the gap."""
        session, sensor = self._session, self._session.sensors.index(name)
        start, end = session.starts[number : number + 2]
        times = np.r_[times[anchors], times[rows]]
        at = times / FRAME_S + start
        frames = np.arange(int(at.min()) - SPEED_FRAMES, int(at.max()) + SPEED_FRAMES)
        inside = frames.clip(start, end - 1)
        remote = bool(self._distances[sensor][inside].max() > _REMOTE_FRAMES)
        # Other sensors may come and go during the gap. One regression then fades into the next.
        patterns, pattern = np.unique(
            session.available[inside] & (np.arange(len(session.sensors)) != sensor),
            axis=0,
            return_inverse=True,
        )
        shares = uniform_filter1d(np.eye(len(patterns))[pattern], 2 * REACH + 1, axis=0, mode="nearest")
        regressions = [self._regression(sensor, tuple(np.flatnonzero(each)), remote) for each in patterns]
        curve = np.zeros((len(frames), 4))
        for regression, share in zip(regressions, shares.T, strict=True):
            used = share > 1e-6
            curve[used, :2] += share[used, None] * regression.predict(session, inside[used])
            curve[:, 2:] += share[:, None] * regression.residuals.rms_mm
        predicted, rms_mm = np.hsplit(PchipInterpolator(frames, curve)(at), 2)
        speed = np.interp(at, frames, speed_of(curve[:, :2]))
        own = slice(len(anchors), None)
        main = regressions[np.bincount(pattern[at[own].astype(int) - frames[0]]).argmax()]
        scale = rms_mm / main.residuals.rms_mm
        errors = (measured - predicted[: own.start]) / scale[: own.start]
        error, deviation = main.residuals.given(errors, noise_mm, times, speed) * scale[own]
        return Filled(
            name,
            rows,
            predicted[own] + error,
            deviation * main.residuals.quantile,
            float(np.sqrt((deviation**2).mean(axis=0)).mean()),
            tuple(session.sensors[other] for other in sorted(main.inputs)),
            len(anchors) > 0,
        )

    def _regression(self, sensor: int, inputs: tuple[int, ...], remote: bool) -> Regression:
        if (key := (sensor, inputs, remote)) not in self._regressions:
            self._regressions[key] = fit_regression(self._session, sensor, inputs, remote=remote)
        return self._regressions[key]


def _noise_mm(values: Floats) -> Floats:
    """The size of the white noise on each axis, from third differences, which movement hardly shows in."""
    differences = np.diff(values, 3, axis=0)
    differences = differences[np.isfinite(differences[:, 0])]
    return 1.4826 * np.median(np.abs(differences), axis=0) / 20**0.5 if len(differences) else np.zeros(2)
