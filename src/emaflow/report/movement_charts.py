"""Figures of positions: scatter plots, trajectories, dispersion ellipses and dendrograms."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse
from scipy.cluster.hierarchy import dendrogram

from emaflow.core.arrays import Floats
from emaflow.core.transcript import Transcript
from emaflow.evaluate.breakdowns import channel_rows, ellipse_rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.evaluate.utterances import Utterance
from emaflow.report.anatomy import Anatomy
from emaflow.report.chart import WIDTH_IN, Chart, add_legend, new_figure
from emaflow.report.lineup import Lineup, Tested, labelled
from emaflow.report.palette import GREY, INK
from emaflow.report.table import cell

MOST_POINTS = 8000
LONGEST_TRAJECTORY_S = 3.0
ELLIPSE_CLASSES = ("alveolar", "velar", "labial")


def scatter(lineup: Lineup, trials: Tested, anatomy: Anatomy) -> Chart:
    channels, spread = lineup.best.channels, lineup.best.pooled.measured_sd
    column = anatomy.columns[anatomy.tongue[-1]][0] if anatomy.tongue else int(np.nanargmax(spread))
    figure, panels = new_figure(2.75, columns=len(trials), sharex=True, sharey=True)
    share = 0.1 + 0.3 * len(panels)  # near-square panels; a fixed aspect would push titles off the figure
    figure.set_layout_engine("constrained", rect=((1 - share) / 2, 0, share, 1))
    for axes, (scores, colour) in zip(panels, lineup.featured.items(), strict=True):
        points = np.vstack([_speech_points(trial, column) for trial in trials[scores].values()])
        points = points[:: len(points) // MOST_POINTS + 1]
        axes.plot(*points.T, ".", color=colour, markersize=2, markeredgewidth=0, alpha=0.35, rasterized=True)
        title = f"{labelled(scores)}\nr = {cell(list(channel_rows(scores))[column], 'r')}"
        axes.set(title=title, xlabel=f"Measured {channels[column]} (mm)")
    both = (*panels[0].get_xlim(), *panels[0].get_ylim())
    limits = min(both), max(both)
    for axes in panels:
        axes.plot(limits, limits, color=INK, linewidth=0.6)
    panels[0].set(xlim=limits, ylim=limits, ylabel=f"Predicted {channels[column]} (mm)")
    caption = (
        "Predicted against measured positions on the test set's speech frames (as Ling et al., Fig. 10)."
    )
    return Chart("scatter", caption, figure)


def _speech_points(trial: Utterance, column: int) -> Floats:
    predicted = trial.predicted.positions
    return np.c_[trial.measured.positions[:, column], predicted[:, column]][trial.speech]


def trajectories(
    lineup: Lineup, trials: Tested, anatomy: Anatomy, utterance: str, alignment: Transcript | None
) -> Chart:
    best = trials[lineup.best][utterance]
    measured, spoken = best.measured, best.measured.times[best.speech]
    start, end = spoken[0] - 0.05, min(spoken[-1] + 0.05, spoken[0] + LONGEST_TRAJECTORY_S)
    shown = (measured.times >= start) & (measured.times <= end)
    times = measured.times[shown]
    columns = [anatomy.columns[sensor][1] for sensor in anatomy.articulators.values()]
    columns = columns or sorted(np.argsort(-lineup.best.pooled.measured_sd)[:4].tolist())
    figure, panels = new_figure(0.9 + 0.95 * len(columns), rows=len(columns), sharex=True)
    for axes, column in zip(panels, columns, strict=True):
        (line,) = axes.plot(times, measured.positions[shown, column], color=INK, lw=1.6)
        entries: list[tuple[object, str]] = [(line, "measured")]
        for scores, colour in lineup.featured.items():
            trial = trials[scores][utterance]
            values = trial.predicted.positions[shown, column]
            entries.append((axes.plot(times, values, color=colour, lw=1)[0], labelled(scores)))
            if scores is lineup.best and trial.prediction.half_width is not None:
                half = trial.half_width[shown, column]
                band = axes.fill_between(times, values - half, values + half, color=colour, alpha=0.18, lw=0)
                entries.append((band, "its 90% interval"))
        axes.set(ylabel=f"{measured.channels[column]} (mm)", xlim=(start, end))
    panels[-1].set_xlabel("Time (s)")
    figure.align_ylabels()
    add_legend(panels[0], entries)
    if alignment:
        _mark_phones(panels, alignment, start, end)
    caption = (
        f"{utterance}, the test utterance with the median error (as Ling et al., Fig. 11, and "
        "Ben Youssef et al., Fig. 2)."
    )
    own = best.prediction.alignment
    if own and own.boundaries is not None:
        panels[-1].vlines(
            own.boundaries,
            0,
            0.1,
            lineup.featured[lineup.best],
            lw=0.8,
            transform=panels[-1].get_xaxis_transform(),
        )
        caption += f" The ticks below are the phone boundaries of {lineup.best.name}."
    return Chart("trajectories", caption, figure)


def _mark_phones(panels: Sequence[Axes], alignment: Transcript, start: float, end: float) -> None:
    assert alignment.boundaries is not None
    edges = alignment.boundaries
    for axes in panels:
        axes.vlines(edges, 0, 1, "#d9d9d9", lw=0.5, zorder=0, transform=axes.get_xaxis_transform())
    middles = zip(alignment.phones, (edges[:-1] + edges[1:]) / 2, strict=True)
    visible = [(phone, middle) for phone, middle in middles if start < middle < end]
    for index, (phone, middle) in enumerate(visible):
        level = 1.03 + 0.12 * (index % 2) * (len(visible) > 20)
        panels[0].text(middle, level, phone, ha="center", size=6.5, transform=panels[0].get_xaxis_transform())


def ellipses(lineup: Lineup, anatomy: Anatomy, palate: Floats | None) -> Chart | None:
    found = {scores: list(ellipse_rows(scores)) for scores in lineup.featured}
    if not found[lineup.best]:
        return None
    phones = _typical_phones(lineup.best)
    points = np.array([(row["x_mm"], row["y_mm"]) for row in found[lineup.best] if row["phone"] in phones])
    points = points if palate is None else np.vstack([points, palate])
    limits = np.array([points.min(axis=0) - 8, points.max(axis=0) + 8])
    width, height = np.ptp(limits, axis=0)
    panel_in = min((WIDTH_IN - 0.8) / len(phones) * height / width, 2.2)
    figure, panels = new_figure(
        0.8 + (panel_in + 0.3) * len(found), len(found), len(phones), sharex=True, sharey=True
    )
    cells = [(scores, colour, phone) for scores, colour in lineup.featured.items() for phone in phones]
    for axes, (scores, colour, phone) in zip(panels, cells, strict=True):
        if palate is not None:
            axes.plot(*palate.T, color=GREY)
        for row in (row for row in found[scores] if row["phone"] == phone):
            _draw_ellipse(axes, row, colour, anatomy.facing[1], named=axes is panels[0])
        axes.set(title=f"/{phone}/, {labelled(scores)}", aspect="equal", xlabel="x (mm)", ylabel="y (mm)")
        axes.label_outer(remove_inner_ticks=True)
    # The lips go on the left, as in the viewer.
    panels[0].set(xlim=limits[:: -int(anatomy.facing[0]), 0], ylim=limits[:: int(anatomy.facing[1]), 1])
    lines = [(INK, "measured"), *((colour, scores.name) for scores, colour in lineup.featured.items())]
    lines += [] if palate is None else [(GREY, "palate")]
    add_legend(panels[0], [(Line2D([], [], color=colour), label) for colour, label in lines])
    caption = (
        "Where each sensor is at the midpoints of a phone in the test set, as an ellipse of one standard "
        "deviation (as Ben Youssef et al., Fig. 1)."
    )
    return Chart("ellipses", caption, figure)


def _typical_phones(scores: Scores) -> list[str]:
    """The commonest consonant at three places, or else the commonest phones."""
    counts = Counter(
        {
            phone: phone.dispersions[0].instances
            for phone in scores.phones
            if phone.dispersions[0].instances > 1
        }
    )
    ranked = [phone for phone, _ in counts.most_common()]
    commonest = {phone.type: phone for phone in reversed(ranked)}
    chosen = [commonest[name] for name in ELLIPSE_CLASSES if name in commonest]
    return [phone.phone for phone in dict.fromkeys(chosen + ranked)][: len(ELLIPSE_CLASSES)]


def _draw_ellipse(axes: Axes, row: Row, colour: str, upwards: float, named: bool) -> None:
    centre, measured = (row["x_mm"], row["y_mm"]), row["source"] == "measured"
    shape = Ellipse(centre, 2 * row["major_mm"], 2 * row["minor_mm"], angle=row["angle_deg"], fill=False)
    shape.set(edgecolor=INK if measured else colour, linewidth=1.1 if measured else 0.8)
    axes.add_artist(shape)
    if named and measured:
        reach = np.sqrt(row["major_mm"] * row["minor_mm"]) + 1.5
        axes.text(centre[0], centre[1] - upwards * reach, row["sensor"], ha="center", va="top", size=6)


def dendrograms(scores: Scores | None) -> Chart | None:
    trees = [tree for tree in scores.model.dendrograms if len(tree.phones) > 1] if scores else []
    if not trees:
        return None
    tallest = max(len(tree.phones) for tree in trees)
    figure, panels = new_figure(0.9 + 0.13 * tallest, columns=len(trees))
    for axes, tree in zip(panels, trees, strict=True):
        layout = dendrogram(tree.linkage, labels=list(tree.phones), no_plot=True)
        axes.plot(np.transpose(layout["dcoord"]), np.transpose(layout["icoord"]), color=INK, linewidth=0.8)
        axes.set_yticks(5 + 10 * np.arange(len(tree.phones)), layout["ivl"])
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
        axes.set(title=tree.group.capitalize(), xlabel="Distance (mm)", xlim=(0, None))
    caption = "Training phones clustered by their mean sensor positions (as Ben Youssef et al., section 3.4)."
    return Chart("dendrograms", caption, figure)
