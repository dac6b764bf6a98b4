"""The look that all figures share, and saving them."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from emaflow.core.arrays import Floats
from emaflow.core.files import atomic
from emaflow.report.palette import GREY

WIDTH_IN = 6.7  # two columns of a journal page
LEGEND_CHARACTERS = 100
# Without dates, the same results give the same files.
FORMATS: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
STYLE: dict[str, Any] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "emaflow",
}


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    caption: str
    figure: Figure

    def save(self, folder: Path, remark: str) -> None:
        if remark:
            self.figure.supxlabel(remark, x=0.99, ha="right", size=6, color=GREY)
        with warnings.catch_warnings():
            # A symbol that the font lacks is a box in the PDF; the SVG leaves it to the reader's fonts.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            for suffix, metadata in FORMATS.items():
                with atomic(folder / f"{self.name}.{suffix}") as partial:
                    self.figure.savefig(partial, metadata=metadata)
                self.figure.set_layout_engine(None)  # laying out costs as much as drawing: do it once


def new_figure(
    height_in: float, rows: int = 1, columns: int = 1, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((WIDTH_IN, height_in), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def add_legend(axes: Axes, entries: Sequence[tuple[Any, str]], beside: bool = False) -> None:
    """Entries are explicit, as Matplotlib would drop a user's name that starts with an underscore."""
    handles, labels = zip(*entries, strict=True)
    lines = math.ceil(sum(len(label) + 7 for label in labels) / LEGEND_CHARACTERS)
    across = 1 if beside else math.ceil(len(labels) / lines)
    place: Any = "outside right upper" if beside else "outside upper center"
    axes.figure.legend(handles, labels, loc=place, ncols=across, handlelength=1.8, columnspacing=1.5)


def grouped_bars(
    axes: Axes, groups: Sequence[str], series: Sequence[tuple[str, str, Sequence[float]]], unit: str
) -> Floats:
    """Draw each series' (label, colour, heights). Return the (series, groups) places of the bars."""
    width = 0.8 / len(series)
    places = np.add.outer((np.arange(len(series)) + 0.5) * width - 0.4, np.arange(len(groups)))
    entries = [
        (axes.bar(place, heights, width * 0.92, color=colour), label)
        for place, (label, colour, heights) in zip(places, series, strict=True)
    ]
    crowded = len(groups) * max(map(len, groups)) > 85
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(len(groups)), groups, **slant)
    axes.set_ylabel(unit)
    axes.margins(x=0.02, y=0.08)
    add_legend(axes, entries)
    return places
