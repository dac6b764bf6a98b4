"""Figures of positions: scatter plots, trajectories, dispersion ellipses and dendrograms."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse

from emaflow.core.arrays import Floats
from emaflow.core.channels import Channel, sensor_columns
from emaflow.core.transcript import Transcript
from emaflow.evaluate import breakdowns
from emaflow.evaluate.records import PhoneScores, Scores
from emaflow.evaluate.rows import Row
from emaflow.evaluate.utterances import Utterance
from emaflow.features.measures import Anatomy
from emaflow.features.sensors import Sensors
from emaflow.report.chart import PAGE_IN, Chart, add_legend, folded, new_figure
from emaflow.report.descriptions import counted, describe_channel
from emaflow.report.lineup import Lineup, Utterances, labelled
from emaflow.report.palette import GREY, INK, MEASURED
from emaflow.report.table import cell

MOST_POINTS = 8000
LONGEST_TRAJECTORY_S = 3.0
ELLIPSE_CLASSES = ("alveolar", "velar", "labial")


def scatter(lineup: Lineup, utterances: Utterances, sensors: Sensors, placement: str) -> Chart:
    channels, number = lineup.best.channels, lineup.best.placements.names.index(placement)
    spread = np.nan_to_num(lineup.best.pooled.parts.measured_sd[number])
    column = sensor_columns(channels)[sensors.tongue[-1]][0] if sensors.tongue else 0
    column = column if sensors.tongue and spread[column] else int(spread.argmax())
    across = min(len(utterances), 2)
    down = -(-len(utterances) // across)
    figure, panels = new_figure(
        0.3 + down * (3.0 if across == 1 else 1.75), down, across, sharex=True, sharey=True
    )
    for axes, (scores, own) in zip(panels, utterances.items(), strict=False):
        chosen = (found for found in own.values() if found.recording.placement == placement)
        points = np.vstack([_speech_points(found, column) for found in chosen])
        points = points[:: len(points) // MOST_POINTS + 1]
        colour = lineup.colour(scores)
        axes.plot(
            *points.T, ".", color=colour, markersize=1.5, markeredgewidth=0, alpha=0.35, rasterized=True
        )
        r = cell({"r": scores.pooled.parts.r[number, column]}, "r")
        axes.set(title=f"{folded(labelled(scores))}\nr = {r}", xlabel="Measured (mm)")
        axes.tick_params(labelbottom=True)
    both = (*panels[0].get_xlim(), *panels[0].get_ylim())
    limits = min(both), max(both)
    for axes in panels[: len(utterances)]:
        axes.plot(limits, limits, color=INK, linewidth=0.6)
    for axes in panels[len(utterances) :]:
        axes.set_visible(False)
    for axes in panels[::across]:
        axes.set(xlim=limits, ylim=limits, ylabel="Predicted (mm)")
    caption = (
        f"{channels[column]} ({describe_channel(channels[column], sensors.meanings)}){_of(placement)}, "
        "predicted against measured. Each dot is a frame of speech, and a perfect one is on the line (as "
        "Ling et al., Fig. 10)."
    )
    return Chart("scatter", caption, figure)


def _of(placement: str) -> str:
    return f" of {placement}" if placement else ""


def _speech_points(found: Utterance, column: int) -> Floats:
    return np.c_[found.measured.positions[:, column], found.predicted.positions[:, column]][found.speech]


def trajectories(
    lineup: Lineup, utterances: Utterances, sensors: Sensors, name: str, alignment: Transcript | None
) -> Chart:
    best = utterances[lineup.best][name]
    measured, spoken = best.measured, best.measured.times[best.speech]
    start, end = spoken[0] - 0.05, min(spoken[-1] + 0.05, spoken[0] + LONGEST_TRAJECTORY_S)
    shown = (measured.times >= start) & (measured.times <= end)
    times = measured.times[shown]
    columns = [sensor_columns(measured.channels)[sensor][1] for sensor in sensors.articulators.values()]
    columns = columns or sorted(np.argsort(-lineup.best.pooled.measured_sd)[:4].tolist())
    figure, panels = new_figure(0.65 + 0.95 * len(columns), len(columns), width_in=PAGE_IN, sharex=True)
    for axes, column in zip(panels, columns, strict=True):
        (line,) = axes.plot(times, measured.positions[shown, column], color=INK, lw=1.6)
        entries: list[tuple[object, str]] = [(line, MEASURED)]
        for scores, own in utterances.items():
            values, colour = own[name].predicted.positions[shown, column], lineup.colour(scores)
            entries.append((axes.plot(times, values, color=colour, lw=1)[0], labelled(scores)))
            if scores is lineup.best and best.half_width is not None:
                half = best.half_width[shown, column]
                band = axes.fill_between(times, values - half, values + half, color=colour, alpha=0.18, lw=0)
                entries.append((band, "its 90% interval"))
        channel = measured.channels[column]
        place = sensors.meanings.get(Channel.named(channel).sensor, "")
        axes.set(ylabel=f"{place}\n{channel} (mm)".strip(), xlim=(start, end))
        axes.yaxis.set_inverted(bool(sensors.facing[1] < 0))
    panels[-1].set_xlabel("Time (s)")
    figure.align_ylabels()
    add_legend(panels[0], entries)
    if alignment:
        _mark_phones(panels, alignment, start, end)
    caption = (
        f"Movement in {name}, the test utterance with the median error (as Ling et al., Fig. 11, and "
        "Ben Youssef et al., Fig. 2)."
    )
    own_phones = best.prediction.alignment
    if own_phones and own_phones.boundaries is not None:
        along = panels[-1].get_xaxis_transform()
        panels[-1].vlines(own_phones.boundaries, 0, 0.1, lineup.colour(lineup.best), lw=0.8, transform=along)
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
        panels[0].text(middle, level, phone, ha="center", size=7, transform=panels[0].get_xaxis_transform())


def ellipses(lineup: Lineup, anatomy: Anatomy, placement: str) -> Chart | None:
    number, channels = lineup.best.placements.names.index(placement), lineup.best.channels
    phones = _typical_phones(lineup.best, number)
    found = {
        (scores, phone.phone): list(breakdowns.ellipses(phone.dispersions[number], channels))
        for scores in lineup.featured
        for phone in scores.phones
        if phone.phone in (typical.phone for typical in phones)
    }
    if not (centres := [(row["x_mm"], row["y_mm"]) for rows in found.values() for row in rows]):
        return None
    palate, (forwards, upwards) = anatomy.palate, anatomy.sensors.facing
    points = np.array(centres) if palate is None else np.vstack([centres, palate])
    limits = np.array([points.min(axis=0) - 10, points.max(axis=0) + 10])
    width, height = np.ptp(limits, axis=0)
    panel_in = min((PAGE_IN - 0.8) / len(phones) * height / width, 2.4)
    figure, panels = new_figure(0.8 + panel_in, 1, len(phones), PAGE_IN, sharex=True, sharey=True)
    for axes, phone in zip(panels, phones, strict=True):
        if palate is not None:
            axes.plot(*palate.T, color=GREY, linestyle="--" if anatomy.palate_estimated else "-")
        for scores in lineup.featured:
            for index, row in enumerate(found.get((scores, phone.phone), ())):
                if row["source"] != MEASURED:
                    _draw_ellipse(axes, row, lineup.colour(scores), 0.8)
                elif scores is lineup.best:
                    _draw_ellipse(axes, row, INK, 1.1)
                    beside = row["y_mm"] - (-1) ** index * (row["major_mm"] + 3)  # neighbours take turns
                    axes.text(row["x_mm"], beside, row["sensor"], ha="center", va="center", size=7)
        tokens = counted(phone.dispersions[number].instances, "token")
        axes.set(title=f"/{phone.phone}/, {tokens}", aspect="equal", xlabel="x (mm)")
    # The lips go on the left, as in the viewer.
    panels[0].set(xlim=limits[:: -int(forwards), 0], ylim=limits[:: int(upwards), 1], ylabel="y (mm)")
    lines = [(INK, MEASURED), *((lineup.colour(scores), labelled(scores)) for scores in lineup.featured)]
    lines += [] if palate is None else [(GREY, "estimated palate" if anatomy.palate_estimated else "palate")]
    add_legend(panels[0], [(Line2D([], [], color=colour), label) for colour, label in lines])
    caption = (
        f"Where each sensor{_of(placement)} is in the middle of a phone, seen from the side with the lips "
        "on the left. Each ellipse is one standard deviation (as Ben Youssef et al., Fig. 1)."
    )
    return Chart("ellipses", caption, figure)


def _typical_phones(scores: Scores, placement: int) -> list[PhoneScores]:
    """The commonest consonant at three places, or else the commonest phones."""
    counts = Counter({phone: phone.dispersions[placement].instances for phone in scores.phones})
    ranked = [phone for phone, count in counts.most_common() if count > 1]
    commonest = {phone.type: phone for phone in reversed(ranked)}
    chosen = [commonest[name] for name in ELLIPSE_CLASSES if name in commonest]
    return list(dict.fromkeys(chosen + ranked))[: len(ELLIPSE_CLASSES)]


def _draw_ellipse(axes: Axes, row: Row, colour: str, width: float) -> None:
    centre = row["x_mm"], row["y_mm"]
    shape = Ellipse(centre, 2 * row["major_mm"], 2 * row["minor_mm"], angle=row["angle_deg"], fill=False)
    shape.set(edgecolor=colour, linewidth=width, in_layout=False)
    axes.add_artist(shape)


def dendrograms(scores: Scores | None) -> Chart | None:
    trees = [tree for tree in scores.model.dendrograms if len(tree.phones) > 1] if scores else []
    if not trees:
        return None
    from scipy.cluster.hierarchy import dendrogram  # slow to import, and most runs have none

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
