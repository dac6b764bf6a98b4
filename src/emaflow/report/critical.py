"""The error on each consonant class's critical articulator, beside the others (Ling's Figs. 7 and 8)."""

from dataclasses import dataclass

import numpy as np

from emaflow.evaluate.breakdowns import phone_class_rows
from emaflow.evaluate.records import Scores
from emaflow.report.anatomy import Anatomy
from emaflow.report.chart import Chart, grouped_bars, new_figure
from emaflow.report.lineup import labelled
from emaflow.report.palette import SERIES
from emaflow.report.table import MISSING, Strong, Table, cell


@dataclass(frozen=True)
class Critical:
    """Normalised errors on vertical channels.

    Attributes:
        errors: By phone class, then channel.
        critical: The critical channel of each class that has one.
    """

    condition: str
    channels: tuple[str, ...]
    errors: dict[str, dict[str, float]]
    critical: dict[str, str]


def find_critical(scores: Scores, anatomy: Anatomy) -> Critical:
    channels = {articulator: f"{sensor}_y" for articulator, sensor in anatomy.articulators.items()}
    errors: dict[str, dict[str, float]] = {}
    for row in phone_class_rows(scores):
        if row["channel"] in channels.values() and len(channels) > 1:
            errors.setdefault(row["phone_class"], {})[row["channel"]] = row["nrmse"]
    critical = {name: channels[part] for name, part in scores.phone_types.items() if part in channels}
    return Critical(labelled(scores), tuple(channels.values()), errors, critical)


def critical_chart(found: Critical) -> Chart | None:
    if not found.errors:
        return None
    figure, (axes,) = new_figure(2.6)
    series = [
        (channel, colour, [errors[channel] for errors in found.errors.values()])
        for channel, colour in zip(found.channels, SERIES, strict=False)
    ]
    places = grouped_bars(axes, list(found.errors), series, "Normalised RMSE")
    for column, (name, errors) in enumerate(found.errors.items()):
        if channel := found.critical.get(name):
            place = places[found.channels.index(channel), column]
            axes.annotate(
                "▼", (place, errors[channel]), (0, 2), textcoords="offset points", ha="center", size=6
            )
    caption = (
        f"RMSE of {found.condition} over each channel's standard deviation. ▼ marks the articulator that "
        "makes the class's constriction (as Ling et al., Fig. 7)."
    )
    return Chart("critical_articulators", caption, figure)


def critical_table(found: Critical) -> Table:
    lines = []
    for name, errors in found.errors.items():
        lowest = np.fmin.reduce(list(errors.values()))
        cells = ((Strong if errors[key] == lowest else str)(cell(errors, key)) for key in found.channels)
        lines.append((name, found.critical.get(name, MISSING), *cells))
    caption = f"Normalised RMSE of {found.condition}; each class's lowest is bold (as Ling et al., Fig. 8)."
    return Table("critical_articulators", caption, ("Class", "Critical", *found.channels), lines, labels=2)
