"""Figures of errors: by condition, iteration, channel, phone class and amount of training."""

from collections.abc import Sequence
from itertools import cycle, pairwise, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from emaflow.evaluate import breakdowns
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import headline, learning_curves, mean_rmse
from emaflow.evaluate.significance import ALPHA, p_value
from emaflow.report.chart import Chart, add_legend, grouped_bars, new_figure
from emaflow.report.lineup import INPUT_NAMES, Lineup, labelled
from emaflow.report.palette import GREY, INK, INPUTS, SERIES
from emaflow.report.table import cell

RMSE = "RMSE (mm)"
STAR = (6, 2, 0)  # an asterisk with six spokes
CLEARING = {"color": "white", "pad": 0.5}
BARS = (
    "Whiskers are 95% intervals. Between neighbours, * marks a significant difference and × one that is not "
    f"(paired t-test by sentence, p < {ALPHA})."
)


def ranking(lineup: Lineup) -> Chart:
    conditions = lineup.ranked + lineup.unranked
    figure, (axes,) = new_figure(0.9 + 0.22 * len(conditions))
    baseline = mean_rmse(lineup.best.placements.pool(lineup.best.baseline))
    _bars(axes, conditions, lineup, marked=len(lineup.ranked), clear_to=baseline)
    inputs = {scores.condition.input for scores in conditions}
    entries: list[tuple[object, str]] = [
        (Patch(color=colour), f"from {INPUT_NAMES[kind]}")
        for kind, colour in INPUTS.items()
        if kind in inputs
    ]
    entries.append((axes.axvline(baseline, color=GREY, linestyle="--", linewidth=0.9), "training mean"))
    add_legend(axes, entries)
    hatched = " Hatched bars are not ranked." if lineup.unranked else ""
    return Chart("ranking", f"RMSE on the test set's speech frames. {BARS}{hatched}", figure)


def comparison(number: int, group: Sequence[Scores], lineup: Lineup) -> Chart:
    figure, (axes,) = new_figure(0.6 + 0.22 * len(group))
    _bars(axes, group, lineup, marked=len(group))
    source = INPUT_NAMES[group[0].condition.input]
    return Chart(
        f"comparison_{number}", f"Systems that predict from {source}, marked as in the ranking.", figure
    )


def _bars(
    axes: Axes, conditions: Sequence[Scores], lineup: Lineup, marked: int, clear_to: float = 0.0
) -> None:
    """The first `marked` conditions get significance marks, to the right of the bars and of `clear_to`."""
    rows = [headline(scores) for scores in conditions]
    ends = [float(np.fmax(row["rmse_mm"], row["rmse_high_mm"])) for row in rows]
    unit = max(*ends, clear_to, 0.01) / 100
    left = max(max(ends) + 13 * unit, clear_to + 3 * unit)
    for place, (scores, row) in enumerate(zip(conditions, rows, strict=True)):
        hatch = None if scores in lineup.ranked else "////"
        axes.barh(place, row["rmse_mm"], 0.7, color=INPUTS[scores.condition.input], ec="white", hatch=hatch)
        axes.text(ends[place] + 1.2 * unit, place, cell(row, "rmse_mm"), va="center", size=7, bbox=CLEARING)
    low, high = ([row[column] for row in rows] for column in ("rmse_low_mm", "rmse_high_mm"))
    axes.hlines(range(len(rows)), low, high, INK)
    for place, pair in enumerate(pairwise(conditions[:marked])):
        if not np.isnan(p := p_value(*pair)):
            bracket = left + unit * np.array([0, 1, 1, 0]), place + np.array([0.1, 0.1, 0.9, 0.9])
            axes.plot(*bracket, color=INK, linewidth=0.6)
            marker, size = (STAR, 5) if p < ALPHA else ("x", 3)
            axes.plot(left + 3 * unit, place + 0.5, marker=marker, color=INK, ms=size, mew=0.7)
    axes.set_yticks(range(len(rows)), [lineup.label(scores) for scores in conditions])
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, left + 6 * unit), ylim=(len(rows) - 0.4, -0.6), xlabel=RMSE)


def iterations(lineup: Lineup) -> Chart | None:
    curves = {scores: rows for scores in lineup.shown if (rows := list(breakdowns.iteration_rows(scores)))}
    if not curves:
        return None
    figure, (axes,) = new_figure(max(2.4, 0.3 + 0.17 * len(curves)))
    entries = []
    for (scores, rows), (style, colour) in zip(curves.items(), cycle(product(("o-", "s--", "^:"), SERIES))):
        points = ([row[column] for row in rows] for column in ("iteration", "rmse_mm"))
        entries.append((axes.plot(*points, style, color=colour)[0], labelled(scores)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Iteration", ylabel=RMSE)
    add_legend(axes, entries, beside=True)
    caption = "RMSE after each round of generation and realignment (as Ling et al., Fig. 4)."
    return Chart("iterations", caption, figure)


def channels(lineup: Lineup) -> Chart:
    figure, (axes,) = new_figure(2.4)
    series = [
        (labelled(scores), colour, scores.pooled.rmse.tolist()) for scores, colour in lineup.featured.items()
    ]
    series.append(
        ("training mean", "#c8c8c8", lineup.best.placements.pool(lineup.best.baseline).rmse.tolist())
    )
    grouped_bars(axes, lineup.best.channels, series, RMSE)
    return Chart("channels", "RMSE by channel, beside that of predicting the training mean.", figure)


def phone_classes(lineup: Lineup) -> Chart | None:
    errors = {
        scores: {k: v["rmse_mm"] for k, v in breakdowns.class_means(scores).items()}
        for scores in lineup.featured
    }
    if not (classes := list(errors[lineup.best])):
        return None
    figure, (axes,) = new_figure(2.6)
    series = [
        (labelled(scores), colour, [errors[scores][name] for name in classes])
        for scores, colour in lineup.featured.items()
    ]
    grouped_bars(axes, classes, series, RMSE)
    return Chart("phone_classes", "RMSE by phone class, over all channels (as Ling et al., Fig. 12).", figure)


def learning_curve(run: Sequence[Scores]) -> Chart | None:
    if not (families := learning_curves(run)):
        return None
    figure, (axes,) = new_figure(max(2.6, 0.3 + 0.17 * len(families)))
    entries = []
    for family, (style, colour) in zip(families, cycle(product(("o-", "s--", "^:"), SERIES))):
        minutes, rows = [scores.model.training_minutes for scores in family], [*map(headline, family)]
        middle, low, high = ([row[f"rmse{end}_mm"] for row in rows] for end in ("", "_low", "_high"))
        axes.fill_between(minutes, low, high, color=colour, alpha=0.15, linewidth=0)
        entries.append((axes.plot(minutes, middle, style, color=colour)[0], labelled(family[-1])))
    axes.set(xlabel="Training recordings (minutes)", ylabel=RMSE, xlim=(0, None))
    add_legend(axes, entries, beside=True)
    return Chart("learning_curve", "RMSE by the amount of training data, with 95% intervals.", figure)
