"""Sensors that moved, jumped, stuck or drifted, against what is usual in the training tracks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.core.channels import sensor_columns
from emaflow.core.track import Track
from emaflow.corpus.findings import Findings
from emaflow.corpus.gaps import by_sensor
from emaflow.corpus.units import SPAN_MM

MIN_RECORDINGS = 8
MAD_TO_SD = 1.4826
DISPLACED_MM = 6.0
MISFIT_MM, MISFIT_SDS = 5.0, 5.0
OUT_OF_PLACE_MM, OUT_OF_PLACE_SDS = 10.0, 6.0
JUMP_MM, JUMP_RATIO = 7.0, 5.0
STUCK_RATIO, WILD_RATIO = 0.1, 4.0
STILL_MM = 0.5
DRIFT_MM, DRIFT_ERRORS = 2.0, 5.0
UNIT_RATIO = 6.0
RIDGE_MM = 0.5
REGLUED = (
    "Check whether the sensor came loose or was glued again. Correct its positions, or record this again."
)


@dataclass(frozen=True)
class Fault:
    """One kind of fault in one track, and the sensors that have it."""

    kind: str
    sensors: tuple[str, ...]
    cause: str
    remedy: str = REGLUED


@dataclass(frozen=True, eq=False)
class SensorStatistics:
    """How the sensors of one track behave; NaN for one that was never measured.

    Attributes:
        centre: (sensors, 2), the mean position; NaN too if most frames lack it, as a few tell little.
        movement: (sensors,), the standard deviation along the livelier axis.
        jump: (sensors,), the largest step that the steps around it do not explain.
        jump_s: (sensors,), when that was.
    """

    sensors: tuple[str, ...]
    centre: Floats
    movement: Floats
    jump: Floats
    jump_s: Floats

    @property
    def measured(self) -> list[str]:
        return [sensor for sensor, spread in zip(self.sensors, self.movement, strict=True) if spread >= 0]

    @property
    def located(self) -> list[str]:
        return [
            sensor for sensor, centre in zip(self.sensors, self.centre, strict=True) if np.isfinite(centre[0])
        ]

    def of(self, sensors: tuple[str, ...]) -> "SensorStatistics":
        rows = [self.sensors.index(sensor) for sensor in sensors]
        columns = (self.centre, self.movement, self.jump, self.jump_s)
        return SensorStatistics(sensors, *(column[rows] for column in columns))


def sensor_statistics(track: Track) -> SensorStatistics:
    rows = []
    for points in by_sensor(track).transpose(1, 0, 2):
        present = points[np.isfinite(points[:, 0])]
        if len(present) < 4:
            rows.append([np.nan] * 5)
            continue
        velocity = np.diff(points, axis=0) / np.diff(track.times)[:, None]
        surprise = (velocity[1:-1] - (velocity[:-2] + velocity[2:]) / 2) * np.diff(track.times)[1:-1, None]
        jumps = np.nan_to_num(np.hypot(*surprise.T))
        centre = present.mean(axis=0) if 2 * len(present) >= len(points) else np.full(2, np.nan)
        rows.append([*centre, present.std(axis=0).max(), jumps.max(), track.times[jumps.argmax() + 2]])
    table = np.array(rows)
    return SensorStatistics(
        tuple(sensor_columns(track.channels)), table[:, :2], table[:, 2], table[:, 3], table[:, 4]
    )


class ReferenceStatistics:
    """What is usual for the sensors of one placement.

    Sentences and styles of speech move the whole tongue by several mm. A sensor that is glued again moves
    alone, so it is judged by its distance from where the other sensors say that it should be.
    """

    def __init__(self, by_id: Mapping[str, SensorStatistics]) -> None:
        self._ids, training = list(by_id), list(by_id.values())
        self.sensors = training[0].sensors
        self._centres = np.array([own.centre for own in training])
        self._centre = np.median(self._centres, axis=0)
        self._movement = np.median([own.movement for own in training], axis=0)
        self._jump = np.median([own.jump for own in training], axis=0)
        offsets = self._centres - self._centre
        self._spread = _robust_sd(offsets)
        self._precision = _robust_precision(offsets.reshape(len(offsets), -1))
        self._misfit_spread = _robust_sd(np.array([self._misfits(offset) for offset in offsets]))

    @staticmethod
    def of(by_id: Mapping[str, SensorStatistics]) -> "ReferenceStatistics | None":
        """For the sensors that most of the tracks have, from the tracks that have them all."""
        counts = Counter(sensor for own in by_id.values() for sensor in own.located)
        sensors = tuple(sensor for sensor, count in counts.items() if 2 * count > len(by_id))
        whole = {name: own.of(sensors) for name, own in by_id.items() if set(sensors) <= set(own.located)}
        return ReferenceStatistics(whole) if sensors and whole else None

    def faults(self, statistics: SensorStatistics) -> list[Fault]:
        own = statistics.of(self.sensors)
        # The distances between sensors tell a change of unit from a displacement.
        present = np.isfinite(own.centre[:, 0])
        size, usual_size = (
            np.ptp(centre[present], axis=0).max() if present.any() else 0.0
            for centre in (own.centre, self._centre)
        )
        if usual_size > SPAN_MM[0] and (size < usual_size / UNIT_RATIO or size > usual_size * UNIT_RATIO):
            cause = f"its sensors lie up to {size:.3g} mm apart, where {usual_size:.0f} mm is usual"
            return [Fault("units", statistics.sensors, cause, "Export it in the same unit as the others.")]
        causes: dict[str, dict[str, str]] = {"jump": {}, "detached": {}}
        for index, sensor in enumerate(self.sensors):
            movement, usual = own.movement[index], self._movement[index]
            if own.jump[index] > max(JUMP_MM, JUMP_RATIO * self._jump[index]):
                causes["jump"][sensor] = f"jumps by {own.jump[index]:.0f} mm at {own.jump_s[index]:.2f} s"
            is_stuck = present[index] and usual > STILL_MM and movement < STUCK_RATIO * usual
            if is_stuck or movement > WILD_RATIO * max(usual, 2):
                causes["detached"][sensor] = (
                    f"moves by {movement:.2g} mm (standard deviation), where {usual:.2g} mm is usual"
                )
        if len(self._centres) >= MIN_RECORDINGS:
            causes["displaced"] = self._displaced(own)
        return [
            Fault(kind, tuple(found), "; ".join(f"{sensor} {cause}" for sensor, cause in found.items()))
            for kind, found in causes.items()
            if found
        ]

    def check_still(self, findings: Findings, where: str, *files: Path) -> None:
        for sensor, movement in zip(self.sensors, self._movement, strict=True):
            if movement < STILL_MM:
                others = ", ".join(other for other in self.sensors if other != sensor)
                cause = f"{sensor} hardly moves{where} (standard deviation {movement:.2f} mm)"
                remedy = (
                    "An upper lip can be this still. If it is faulty or a reference sensor, "
                    f"drop it from corpus.sensors, which leaves [{others}]."
                )
                findings.add("note", "still", cause, remedy, *files)

    def check_drift(self, findings: Findings, *files: Path) -> None:
        """Seek the point in the order of the ids at which each sensor's place changes most."""
        ids, count = self._ids, len(self._ids)
        if count < 2 * MIN_RECORDINGS:
            return
        before = np.arange(1, count)[:, None]
        sums = np.cumsum(self._centres - self._centres.mean(axis=0), axis=0)[:-1]
        evidence = np.linalg.norm(sums, axis=2) / np.sqrt(before * (count - before))
        cuts = evidence[MIN_RECORDINGS - 1 : count - MIN_RECORDINGS].argmax(axis=0) + MIN_RECORDINGS
        for sensor, cut, centres in zip(self.sensors, cuts, self._centres.transpose(1, 0, 2), strict=True):
            early, late = np.median(centres[:cut], axis=0), np.median(centres[cut:], axis=0)
            shift = np.linalg.norm(late - early)
            within = np.linalg.norm(_robust_sd(np.vstack([centres[:cut] - early, centres[cut:] - late])))
            if shift > max(DRIFT_MM, DRIFT_ERRORS * within * np.sqrt(1 / cut + 1 / (count - cut))):
                cause = f"{sensor} sits {shift:.1f} mm away from its earlier place from about {ids[cut]} on"
                remedy = "If it drifted or was glued again, make each part a session in recordings.tsv."
                findings.add("note", "drift", cause, remedy, *files)

    def _displaced(self, own: SensorStatistics) -> dict[str, str]:
        offsets = np.nan_to_num(own.centre - self._centre)
        far = _beyond(offsets, self._spread, OUT_OF_PLACE_MM, OUT_OF_PLACE_SDS)
        distances = np.linalg.norm(offsets, axis=1)
        misfits = self._misfits(offsets)
        suspects = (distances > DISPLACED_MM) & _beyond(misfits, self._misfit_spread, MISFIT_MM, MISFIT_SDS)
        if suspects.any() and not far.any():
            # One displaced sensor makes its neighbours look out of place too, so only the worst is named.
            far[np.argmax(suspects * np.linalg.norm(misfits / self._misfit_spread, axis=1))] = True
        return {
            self.sensors[index]: f"sits {distances[index]:.1f} mm from its usual place"
            for index in np.flatnonzero(far)
        }

    def _misfits(self, offsets: Floats) -> Floats:
        """(sensors, 2): each offset, less its regression on the other sensors' offsets."""
        count = len(offsets)
        blocks = self._precision.reshape(count, 2, count, 2)[range(count), :, range(count)]
        pulls = (self._precision @ offsets.ravel()).reshape(count, 2, 1)
        return np.linalg.solve(blocks, pulls)[:, :, 0].astype(np.float64)


def _beyond(offsets: Floats, spread: Floats, least_mm: float, least_sds: float) -> Bools:
    return (np.linalg.norm(offsets, axis=1) > least_mm) & (
        np.linalg.norm(offsets / spread, axis=1) > least_sds
    )


def _robust_sd(deviations: Floats) -> Floats:
    return np.maximum(MAD_TO_SD * np.median(np.abs(deviations), axis=0), 0.1)


def _robust_precision(offsets: Floats) -> Floats:
    """The inverse covariance of the three quarters of the rows that fit it best."""
    precision = np.diag(_robust_sd(offsets) ** -2.0)
    for _ in range(5):
        distances = np.einsum("ni,ij,nj->n", offsets, precision, offsets)
        kept = offsets[distances <= np.percentile(distances, 75)]
        precision = np.linalg.inv(kept.T @ kept / len(kept) + RIDGE_MM**2 * np.eye(offsets.shape[1]))
    return precision
