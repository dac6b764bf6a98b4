"""Figures and tables of the errors by channel, by phone class and by tract variable."""

from collections.abc import Mapping

import numpy as np

from emaflow.core.channels import sensors_of
from emaflow.evaluate import breakdowns, rows
from emaflow.features.sensors import Sensors
from emaflow.report import evidence
from emaflow.report.chart import Chart, grouped_bars
from emaflow.report.descriptions import counted, describe_channel
from emaflow.report.error_charts import RMSE
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.palette import GREYS
from emaflow.report.table import MISSING, Strong, Table, cell, pivot


def sensor_table(channels: tuple[str, ...], places: Mapping[str, str]) -> Table:
    lines = [(sensor, places.get(sensor, "not known from its name")) for sensor in sensors_of(channels)]
    return Table(
        "sensors", "Where the sensors are, going by their names.", ("Sensor", "Place"), lines, labels=2
    )


def channel_chart(lineup: Lineup, places: Mapping[str, str]) -> Chart:
    best = lineup.best
    labels = [f"{channel}\n{describe_channel(channel, places)}" for channel in best.channels]
    series = [
        (labelled(scores), lineup.colour(scores), scores.pooled.rmse.tolist()) for scores in lineup.featured
    ]
    figure, _, _ = grouped_bars(labels, series, RMSE, best.placements.pool(best.baseline).rmse.tolist())
    return Chart("channels", "RMSE by channel, beside that of guessing the training mean.", figure)


def channel_errors(lineup: Lineup) -> Table:
    caption = "RMSE by channel, in mm / over the channel's standard deviation (as Ling et al., Table 6)."
    return _by_channel(lineup, "channel_errors", caption, ("rmse_mm", "nrmse"))


def channel_correlations(lineup: Lineup) -> Table:
    caption = "Correlation r of predicted with measured positions (as Ling et al., Table 7)."
    return _by_channel(lineup, "channel_correlations", caption, ("r",))


def _by_channel(lineup: Lineup, name: str, caption: str, columns: tuple[str, ...]) -> Table:
    cells = {
        ((row.get("channel", "Average"),), labelled(scores)): " / ".join(cell(row, key) for key in columns)
        for scores in lineup.featured
        for row in [*breakdowns.channel_rows(scores), rows.summary_row(scores)]
    }
    return pivot(name, caption, ("Channel",), cells)


def measure_table(lineup: Lineup, places: Mapping[str, str]) -> Table:
    cells = {
        ((row["measure"], describe_channel(row["measure"], places), row["unit"]), labelled(scores)): (
            f"{cell(row, 'rmse', 2 if row['unit'] == 'mm' else 1)} / {cell(row, 'r', 2)}"
        )
        for scores in lineup.featured
        for row in breakdowns.measure_rows(scores)
    }
    caption = "RMSE / r of the tract variables and speeds, over speech frames."
    if lineup.best.palate_estimated:
        caption += " The palate was not traced: it is estimated from the highest positions of the tongue."
    return pivot("measures", caption, ("Measure", "Meaning", "Unit"), cells)


def class_chart(lineup: Lineup) -> Chart | None:
    found = {scores: breakdowns.class_means(scores) for scores in lineup.featured}
    if not (classes := found[lineup.best]):
        return None
    series = [
        (
            labelled(scores),
            lineup.colour(scores),
            [own.get(name, {}).get("rmse_mm", np.nan) for name in classes],
        )
        for scores, own in found.items()
    ]
    figure, _, _ = grouped_bars([*map(_class_label, classes.values())], series, RMSE)
    caption = "RMSE by phone class, over all channels (as Ling et al., Fig. 12)."
    return Chart("phone_classes", caption + evidence.footnote([*classes.values()]), figure)


def _class_label(row: rows.Row) -> str:
    return f"{evidence.marked(row)}\n{counted(row['frames'], 'frame')}"


def class_table(lineup: Lineup) -> Table:
    classes = breakdowns.class_means(lineup.best)
    cells = {
        (
            (evidence.marked(classes[name]), row["phones"], f"{classes[name]['frames']:,}"),
            labelled(scores),
        ): cell(row, "rmse_mm")
        for scores in lineup.featured
        for name, row in breakdowns.class_means(scores).items()
        if name in classes
    }
    caption = "The test phones by class (as Ling et al., Table 4), and the RMSE on them in mm."
    caption += evidence.footnote([*classes.values()])
    return pivot("phone_classes", caption, ("Class", "Phones", "Frames"), cells, labels=2)


def critical_articulators(lineup: Lineup, sensors: Sensors) -> list[Chart | Table]:
    """The error on each consonant class's critical articulator, beside the others (Ling's Figs. 7 and 8)."""
    best = lineup.best
    channels = {articulator: f"{sensor}_y" for articulator, sensor in sensors.articulators.items()}
    classes = breakdowns.class_means(best)
    if len(channels) < 2 or not classes:
        return []
    found = {(row["phone_class"], row["channel"]): row["nrmse"] for row in breakdowns.phone_class_rows(best)}
    errors = {part: [found[name, channel] for name in classes] for part, channel in channels.items()}
    series = [(part, grey, lengths) for (part, lengths), grey in zip(errors.items(), GREYS, strict=False)]
    figure, axes, places = grouped_bars([*map(_class_label, classes.values())], series, "Normalised RMSE")
    lines = []
    for index, (name, row) in enumerate(classes.items()):
        own = {part: lengths[index] for part, lengths in errors.items()}
        critical = best.phone_types[name] or ""
        if critical in own:
            place = own[critical], places[list(own).index(critical), index]
            axes.annotate("◀", place, (1, 0), textcoords="offset points", va="center", size=6.5)
        lowest = np.fmin.reduce(list(own.values()))
        cells = ((Strong if own[part] == lowest else str)(cell(own, part)) for part in own)
        lines.append(
            (evidence.marked(row), critical if critical in own else MISSING, f"{row['frames']:,}", *cells)
        )
    what = f"The up–down RMSE of {labelled(best)}, over each channel's standard deviation."
    footnote = evidence.footnote([*classes.values()])
    marked = f"{what} ◀ marks the articulator that makes the constriction (as Ling et al., Fig. 7).{footnote}"
    bold = f"{what} Each class's lowest is bold (as Ling et al., Fig. 8).{footnote}"
    headings = (
        "Class",
        "Critical",
        "Frames",
        *(f"{part.capitalize()} ({name})" for part, name in channels.items()),
    )
    return [
        Chart("critical_articulators", marked, figure),
        Table("critical_articulators", bold, headings, lines, 2),
    ]
