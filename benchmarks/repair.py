"""How closely `emaflow repair` fills in sensors that are hidden from the test recordings, beside a ridge.

Each sensor is hidden in turn, and only the other recordings are learnt from. A score is the RMSE in mm over
the hidden samples, averaged over sensors and axes. Recordings with faults of their own are left out.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import Row
from emaflow.core.arrays import Array, Bools, Floats
from emaflow.core.channels import sensor_columns
from emaflow.corpus.settings import CorpusSettings
from emaflow.repair.filling import Filler
from emaflow.repair.losses import Losses, Take
from emaflow.repair.session import analyse, make_session

LAGS_S = (-0.1, -0.05, 0, 0.05, 0.1)


def middle(length_s: float) -> Callable[[Floats], Bools]:
    return lambda times: np.abs(times - times[-1] / 2) < length_s / 2


# When the sensors are hidden, and how many neighbours in the order of the channels at once.
LOSSES = {
    "lost throughout": (middle(np.inf), 1),
    "a gap of 0.4 s": (middle(0.4), 1),
    "a gap of 0.1 s": (middle(0.1), 1),
    "two lost throughout": (middle(np.inf), 2),
    "all lost for 0.4 s": (middle(0.4), 99),
}


def compare(corpus: Path, encoder: str | None) -> Iterator[Row]:
    """For a corpus of one speaker and session in the default layout, with a test.txt."""
    [takes] = Losses(CorpusSettings(root=corpus.absolute())).sessions()
    takes = [take for take in takes if np.isfinite(take.track.positions).all()]
    analyses = [analyse(take.recording.samples(), encoder) for take in takes]
    tested = (corpus / "test.txt").read_text().split()
    for name in LOSSES:
        yield {"work": name} | score(takes, analyses, tested, name)


def score(takes: Sequence[Take], analyses: Sequence[Array], tested: Collection[str], loss: str) -> Row:
    when, at_once = LOSSES[loss]
    columns = sensor_columns(takes[0].track.channels)
    teaching = [take.recording.id not in tested for take in takes]
    rows = []
    for first in range(len(columns) if at_once < len(columns) else 1):
        hidden = (list(columns) * 2)[first : first + min(at_once, len(columns))]
        lost = [column for sensor in hidden for column in columns[sensor]]
        damaged = [
            take if teaches else _without(take, when, lost)
            for take, teaches in zip(takes, teaching, strict=True)
        ]
        filler = Filler(make_session(damaged, analyses, teaching))
        fills = [
            (takes[n], fill)
            for n, take in enumerate(damaged)
            if not teaching[n]
            for fill in filler.fill(take, n)
        ]
        for sensor in hidden:
            own = [(take, fill) for take, fill in fills if fill.sensor == sensor]
            errors = np.vstack(
                [fill.positions - take.track.positions[fill.rows, columns[sensor]] for take, fill in own]
            )
            covered = np.abs(errors) <= np.vstack([fill.half_width for _, fill in own])
            expected = np.sqrt(np.mean([fill.expected_error_mm**2 for _, fill in own]))
            rows.append(
                [
                    _rmse(errors),
                    expected,
                    covered.mean(),
                    _ridge(takes, teaching, when, lost, columns[sensor]),
                ]
            )
    return dict(zip(("rmse_mm", "expected_mm", "coverage", "ridge_mm"), np.mean(rows, axis=0), strict=True))


def _without(take: Take, when: Callable[[Floats], Bools], columns: list[int]) -> Take:
    positions = take.track.positions.copy()
    positions[np.ix_(when(take.track.times), columns)] = np.nan
    return replace(take, track=replace(take.track, positions=positions))


def _ridge(
    takes: Sequence[Take],
    teaching: Sequence[bool],
    when: Callable[[Floats], Bools],
    lost: list[int],
    target: tuple[int, int],
) -> float:
    """Linear regression on the other sensors within 0.1 s, plus a line that makes it meet a gap's ends."""
    tracks = [take.track for take in takes]
    x = [
        np.hstack([np.delete(track.at(track.times + lag), lost, axis=1) for lag in LAGS_S])
        for track in tracks
    ]
    y = [track.positions[:, target] for track in tracks]
    inputs, outputs = (
        np.vstack([own for own, teaches in zip(side, teaching, strict=True) if teaches]) for side in (x, y)
    )
    centre = inputs.mean(axis=0)
    inputs -= centre
    weights = np.linalg.solve(inputs.T @ inputs + 0.1 * len(inputs) * np.eye(len(centre)), inputs.T @ outputs)
    errors = []
    for number in np.flatnonzero(np.logical_not(teaching)):
        times = tracks[number].times
        error, gap = (x[number] - centre) @ weights + outputs.mean(axis=0) - y[number], when(times)
        line = (
            0
            if gap.all()
            else np.column_stack([np.interp(times[gap], times[~gap], e[~gap]) for e in error.T])
        )
        errors.append(error[gap] - line)
    return _rmse(np.vstack(errors))


def _rmse(errors: Floats) -> float:
    return float(np.sqrt((errors**2).mean(axis=0)).mean())
