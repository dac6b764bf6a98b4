"""A session whose recordings fall into two large groups, with the sensors in different places."""

from itertools import combinations

import numpy as np

from emaflow.core.arrays import Bools, Floats
from emaflow.core.channels import sensor_columns
from emaflow.corpus.consistency.session import Session
from emaflow.corpus.records import Finding

LEAST_SHARE, LEAST_RECORDINGS = 0.25, 3  # a smaller group is excluded recording by recording
ONE_SENSOR_MM, ALL_SENSORS_MM = 9.0, 4.0
APART_SDS, JITTER_MM = 6.0, 0.5
SCALE_RATIO = 2.0
LARGEST_MOUTH_MM = 100.0


def check_halves(session: Session) -> list[Finding]:
    tracks = {each.id: each.track for each in session.train if each.track}
    tracks = {name: track for name, track in tracks.items() if np.isfinite(track.positions).any(axis=0).all()}
    if len(tracks) < 2 * LEAST_RECORDINGS:
        return []
    columns = sensor_columns(next(iter(tracks.values())).channels)
    centres = np.array([np.nanmean(track.positions, axis=0) for track in tracks.values()])
    centres = centres[:, list(columns.values())]
    # In a unit smaller than mm, ordinary differences would look like shifts.
    scale = max(np.percentile(np.ptp(centres, axis=1).max(axis=1), 10) / LARGEST_MOUTH_MM, 1)
    if (second := _second_group(centres / scale)) is None:
        return []
    difference, remedy = _difference(
        list(columns), *(np.median(centres[rows], axis=0) for rows in (~second, second))
    )
    names = [_named(list(tracks), rows) for rows in (~second, second)]
    cause = f"the recordings fall into two groups, {names[0]} and {names[1]}. In the second, {difference}"
    return [session.overall("error", "two-groups", cause, remedy)]


def _second_group(centres: Floats) -> Bools | None:
    """Start from a cut along the main direction of each sensor, and of all at once.

    Args:
        centres: (recordings, sensors, 2).
    """
    count = len(centres)
    least = max(LEAST_RECORDINGS, int(LEAST_SHARE * count))
    flat = centres.reshape(count, -1)
    for places in (flat, *centres.transpose(1, 0, 2)):
        # Clipped, so that one wild recording cannot set the direction.
        clipped = places.clip(*np.percentile(places, [15, 85], axis=0))
        clipped -= clipped.mean(axis=0)
        second = clipped @ np.linalg.svd(clipped, full_matrices=False)[2][0] > 0
        for _ in range(6):
            if min(second.sum(), (~second).sum()) < least:
                break
            before, (second, shift, apart_sds) = second, _regrouped(flat, second)
            distances = np.linalg.norm(shift.reshape(-1, 2), axis=1)
            is_far = distances.max() > ONE_SENSOR_MM or distances.min() > ALL_SENSORS_MM
            # Few recordings make a narrow spread by chance.
            if (second == before).all() and is_far and apart_sds > APART_SDS * (1 + 10 / count):
                return second != second[0]
    return None


def _regrouped(places: Floats, second: Bools) -> tuple[Bools, Floats, float]:
    """One step of linear discriminant analysis. Also the shift between the groups, and its size in SDs.

    Styles of speech move sensors together, so a shift stands out most against their covariance.
    """
    middles = np.array([np.median(places[rows], axis=0) for rows in (~second, second)])
    within = places - middles[second.astype(int)]
    sizes = np.linalg.norm(within, axis=1)
    within = within[sizes <= np.percentile(sizes, 90)]
    covariance = within.T @ within / len(within) + JITTER_MM**2 * np.eye(places.shape[1])
    shift = middles[1] - middles[0]
    direction = np.linalg.solve(covariance, shift)
    return (places - middles.mean(axis=0)) @ direction > 0, shift, float(np.sqrt(shift @ direction))


def _difference(sensors: list[str], first: Floats, second: Floats) -> tuple[str, str]:
    """What sets the second group's (sensors, 2) places apart, and the remedy."""
    distances = np.linalg.norm(second - first, axis=1)
    sizes = [
        np.ptp(places, axis=0).max() if len(places) > 1 else np.abs(places).max()
        for places in (first, second)
    ]
    if max(sizes) > SCALE_RATIO * min(sizes):
        difference = f"the sensors lie up to {sizes[1]:.3g} apart, and in the first {sizes[0]:.3g}"
        return f"{difference}, as if in another unit", "Export all the files in one unit."
    for one, other in combinations(range(len(sensors)), 2):
        crossed = np.linalg.norm(second[[other, one]] - first[[one, other]], axis=1)
        if crossed.max() < 0.4 * distances[[one, other]].min():
            difference = f"{sensors[one]} and {sensors[other]} have changed places"
            return difference, "Give each sensor the same name or column in every file."
    moved = [
        f"{sensors[n]} by {distances[n]:.0f} mm" for n in np.flatnonzero(distances > distances.max() / 3)
    ]
    remedy = (
        "If they are two speakers or sessions, say so by a column `speaker` or `session` in recordings.tsv, "
        "or such a group in corpus.id_pattern. Otherwise export them with one origin and the same axes."
    )
    return f"sensors have moved: {', '.join(moved)}", remedy


def _named(ids: list[str], rows: Bools) -> str:
    """A group by its runs of ids."""
    runs = np.flatnonzero(np.diff(rows, prepend=False, append=False)).reshape(-1, 2)
    parts = [ids[start] if end - start == 1 else f"{ids[start]} to {ids[end - 1]}" for start, end in runs]
    return f"one of {rows.sum()} ({', '.join(parts[:6])}{', ...' * (len(parts) > 6)})"
