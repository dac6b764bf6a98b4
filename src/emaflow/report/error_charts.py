"""Figures of errors by condition, iteration and amount of training."""

from collections.abc import Sequence
from itertools import cycle, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from emaflow.evaluate import breakdowns
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import learning_curves, summary_row
from emaflow.evaluate.significance import ALPHA, p_value
from emaflow.report.chart import Chart, add_legend, folded, new_figure
from emaflow.report.comparisons import Comparison
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.palette import INK
from emaflow.report.table import cell

RMSE = "RMSE (mm)"
STAR = (6, 2, 0)  # an asterisk with six spokes
CLEARING = {"color": "white", "pad": 0.5}
LINES = ("o-", "s--", "^:", "D-.", "v-", "P--", "X:")
BARS = (
    "Whiskers are 95% intervals. Between neighbours, * marks a significant difference and × one that is not "
    f"(paired t-test by sentence, p < {ALPHA})."
)


def ranking(lineup: Lineup) -> Chart:
    baseline = summary_row(lineup.best)["mean_baseline_rmse_mm"]
    figure, axes = _bars(lineup.ranked + lineup.unranked, lineup, len(lineup.ranked), clear_to=baseline)
    add_legend(axes, [(axes.axvline(baseline, color=INK, linestyle=":", linewidth=1), "training mean")])
    hatched = " Hatched bars are not ranked." * bool(lineup.unranked)
    return Chart("ranking", f"RMSE on the test set's speech: shorter is better. {BARS}{hatched}", figure)


def comparison(found: Comparison, lineup: Lineup) -> Chart:
    figure, _ = _bars(found.members, lineup, len(found.members))
    return Chart(found.name, f"{found.caption} Marks are as in the ranking.", figure)


def _bars(
    conditions: Sequence[Scores], lineup: Lineup, marked: int, clear_to: float = 0.0
) -> tuple[Figure, Axes]:
    """The first `marked` conditions get significance marks, to the right of the bars and of `clear_to`."""
    labels = [folded(lineup.label(scores)) for scores in conditions]
    figure, (axes,) = new_figure(0.5 + (0.3 if "\n" in "".join(labels) else 0.22) * len(conditions))
    rows = [summary_row(scores) for scores in conditions]
    ends = [float(np.fmax(row["rmse_mm"], row["rmse_high_mm"])) for row in rows]
    unit = max(*ends, clear_to, 0.01) / 50
    left = max(max(ends) + 14 * unit, clear_to + 2 * unit)
    for place, (scores, row) in enumerate(zip(conditions, rows, strict=True)):
        hatch = None if scores in lineup.ranked else "////"
        axes.barh(place, row["rmse_mm"], 0.7, color=lineup.colour(scores), ec="white", hatch=hatch)
        axes.text(ends[place] + unit, place, cell(row, "rmse_mm"), va="center", size=7, bbox=CLEARING)
    low, high = ([row[column] for row in rows] for column in ("rmse_low_mm", "rmse_high_mm"))
    axes.hlines(range(len(rows)), low, high, INK)
    for place, pair in enumerate(pairwise(conditions[:marked])):
        if not np.isnan(p := p_value(*pair)):
            bracket = left + unit * np.array([0, 1, 1, 0]), place + np.array([0.1, 0.1, 0.9, 0.9])
            axes.plot(*bracket, color=INK, linewidth=0.6)
            marker, size = (STAR, 5) if p < ALPHA else ("x", 3)
            axes.plot(left + 3.5 * unit, place + 0.5, marker=marker, color=INK, ms=size, mew=0.7)
    axes.set_yticks(range(len(rows)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, left + 6 * unit), ylim=(len(rows) - 0.4, -0.6), xlabel=RMSE)
    return figure, axes


def iterations(lineup: Lineup) -> Chart | None:
    curves = {scores: rows for scores in lineup.shown if (rows := list(breakdowns.iteration_rows(scores)))}
    if not curves:
        return None
    figure, (axes,) = new_figure(2.0 + 0.06 * len(curves))
    entries = []
    for (scores, rows), style in zip(curves.items(), cycle(LINES)):
        points = ([row[column] for row in rows] for column in ("iteration", "rmse_mm"))
        entries.append((axes.plot(*points, style, color=lineup.colour(scores))[0], labelled(scores)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Iteration", ylabel=RMSE)
    add_legend(axes, entries)
    caption = "RMSE after each round of generation and realignment (as Ling et al., Fig. 4)."
    return Chart("iterations", caption, figure)


def learning_curve(run: Sequence[Scores], lineup: Lineup) -> Chart | None:
    if not (families := learning_curves(run)):
        return None
    figure, (axes,) = new_figure(2.4)
    entries = []
    for family, style in zip(families, cycle(LINES)):
        minutes, rows = [scores.model.training_minutes for scores in family], [*map(summary_row, family)]
        middle, low, high = ([row[f"rmse{end}_mm"] for row in rows] for end in ("", "_low", "_high"))
        colour = lineup.colour(family[-1])
        axes.fill_between(minutes, low, high, color=colour, alpha=0.15, linewidth=0)
        entries.append((axes.plot(minutes, middle, style, color=colour)[0], labelled(family[-1])))
    axes.set(xlabel="Training recordings (minutes)", ylabel=RMSE, xlim=(0, None))
    add_legend(axes, entries)
    return Chart("learning_curve", "RMSE by the amount of training data, with 95% intervals.", figure)
