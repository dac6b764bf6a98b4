"""A corpus's repaired tracks, with their marks and intervals, and the table that lists the repairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Array
from emaflow.core.channels import Channel, sensor_columns
from emaflow.core.parallel import ordered_map
from emaflow.core.progress import progress
from emaflow.core.track import Track
from emaflow.corpus.tracks import FILLED, with_columns
from emaflow.repair.filling import LEAST_S, Filled, Filler, lost_stretches
from emaflow.repair.losses import Losses, Take
from emaflow.repair.session import analyse, make_session

COLUMNS = ("id", "sensor", "fault", "start_s", "end_s", "expected_error_mm", "filled_from", "not_repaired")

_DECIMALS = 4


@dataclass(frozen=True, eq=False)
class Repair:
    """One recording's rows of the table, and its track if anything was filled in."""

    id: str
    track: Track | None
    rows: list[dict[str, object]]


def repairs(losses: Losses, encoder: str | None, threads: int = 1) -> Iterator[Repair]:
    """One session is in memory at a time, and only one that has lost something is listened to."""
    for name, cause in losses.refusals.items():
        yield Repair(name, None, [{"id": name, "not_repaired": cause}])
    for takes in losses.sessions():
        damaged = [number for number, take in enumerate(takes) if lost_stretches(take)]
        if not damaged:
            continue
        of_session = f" of {placement}" if (placement := takes[0].recording.placement) else ""
        analyses = ordered_map(lambda take: analyse(take.recording.samples(), encoder), takes, threads)
        heard = list(progress(analyses, len(takes), f"Analysing the audio{of_session}"))
        filler = Filler(make_session(takes, heard, [True] * len(takes)))
        del heard
        for number in progress(damaged, len(damaged), f"Repairing the recordings{of_session}"):
            take = takes[number]
            fills = list(filler.fill(take, number))
            rows = [_row(take, fill) for fill in fills]
            for sensor, stretches in lost_stretches(take).items():
                # A sensor that only a few files have was never part of the others.
                measured_s = filler.measured_s(sensor)
                if measured_s < LEAST_S and Channel(sensor, "x").name in losses.channels:
                    cause = f"the session has {measured_s:.0f} s of {sensor}, and {LEAST_S:.0f} s are needed"
                    rows += [
                        _loss(take, sensor, slice(*each)) | {"not_repaired": cause} for each in stretches
                    ]
            yield Repair(take.recording.id, _marked(take.track, fills) if fills else None, rows)


def _row(take: Take, fill: Filled) -> dict[str, object]:
    sources = [*fill.inputs, "audio", *["ends"] * fill.is_anchored]
    return _loss(take, fill.sensor, fill.rows) | {
        "expected_error_mm": round(fill.expected_error_mm, 2),
        "filled_from": " ".join(sources),
    }


def _loss(take: Take, sensor: str, rows: slice) -> dict[str, object]:
    start_s, end_s = take.track.times[rows][[0, -1]].tolist()
    kinds = [
        kind for own, first, last, kind in take.faults if own == sensor and first <= end_s and start_s < last
    ]
    fault = ", ".join(dict.fromkeys(kinds)) or "missing"
    return {
        "id": take.recording.id,
        "sensor": sensor,
        "fault": fault,
        "start_s": round(start_s, 4),
        "end_s": round(end_s, 4),
    }


def _marked(track: Track, fills: Sequence[Filled]) -> Track:
    """The channels, then each repaired sensor's intervals (of no width where measured) and its mark."""
    columns = sensor_columns(track.channels)
    positions, half_width = track.positions.copy(), np.zeros_like(track.positions)
    marks = {fill.sensor: np.zeros(len(positions)) for fill in fills}
    for fill in fills:
        positions[fill.rows, columns[fill.sensor]] = fill.positions.round(_DECIMALS)
        half_width[fill.rows, columns[fill.sensor]] = fill.half_width
        marks[fill.sensor][fill.rows] = 1
    extra: dict[str, Array] = {}
    for sensor, mark in marks.items():
        for column in columns[sensor]:
            for end, sign in (("low", -1), ("high", 1)):
                values = positions[:, column] + sign * half_width[:, column]
                extra[f"{track.channels[column]}_{end}"] = np.where(mark, values.round(_DECIMALS), values)
        extra[Channel(sensor, FILLED).name] = mark
    kept = np.flatnonzero(np.isfinite(positions).any(axis=0))
    return with_columns(Track(track.times, tuple(track.channels[n] for n in kept), positions[:, kept]), extra)
