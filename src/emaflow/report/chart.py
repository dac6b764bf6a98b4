"""The look that all figures share, and saving them."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from string import printable
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from emaflow.core.arrays import Floats
from emaflow.report.palette import GREY, INK

COLUMN_IN = 3.5  # one column of a journal page, whose text a phone can still show at full width
PAGE_IN = 6.7
CHARACTERS_PER_IN = 15
BAR_IN = 0.07
FONT = "DejaVu Sans"
STYLE: dict[str, Any] = {
    "font.size": 7.5,
    "font.sans-serif": [FONT, "Helvetica", "Arial"],
    "text.parse_math": False,
    "text.hinting": "no_hinting",  # or labels are measured narrower than they are drawn
    "axes.titlesize": 7.5,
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

    @property
    def is_wide(self) -> bool:
        return bool(self.figure.get_figwidth() > COLUMN_IN)


def chart_files(charts: Sequence[Chart], remarks: Sequence[str]) -> dict[str, bytes]:
    """Each as SVG and PDF, by path in the results. Without dates, the same results give the same files."""
    files = {}
    with warnings.catch_warnings(), TemporaryDirectory(prefix="emaflow-") as folder:
        # A symbol that the font lacks is a box in the PDF; the SVG leaves it to the reader's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for chart in charts:
            if remarks:
                chart.figure.set_figheight(chart.figure.get_figheight() + 0.05 + 0.11 * len(remarks))
                chart.figure.supxlabel("\n".join(remarks), x=0.99, ha="right", size=6.5, color=GREY)
            ConstrainedLayoutEngine().execute(chart.figure)  # once, or each save would draw twice
            chart.figure.set_layout_engine(None)
            files[f"figures/{chart.name}.svg"] = _saved(chart.figure, "svg", "Date")
        _use_small_font(
            [text for chart in charts for text in chart.figure.findobj(Text)], Path(folder, "font.ttf")
        )
        for chart in charts:
            files[f"figures/{chart.name}.pdf"] = _saved(chart.figure, "pdf", "CreationDate")
    return files


def _saved(figure: Figure, kind: str, date_key: str) -> bytes:
    figure.savefig(file := BytesIO(), format=kind, metadata={date_key: None})
    return file.getvalue()


def _use_small_font(texts: Sequence[Text], path: Path) -> None:
    """Picking a PDF's symbols from the whole font takes as long as drawing it, so do that once for all."""
    options = Options(
        layout_features=[],
        drop_tables=["FFTM", "GDEF", "GPOS", "GSUB", "MATH", "kern"],
        name_IDs=["*"],
        notdef_outline=True,
    )
    subsetter = Subsetter(options)
    subsetter.populate(text=printable + "".join(text.get_text() for text in texts))
    with TTFont(findfont(FONT), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(path)
    for text in texts:
        text.get_fontproperties().set_file(path)


def new_figure(
    height_in: float, rows: int = 1, columns: int = 1, width_in: float = COLUMN_IN, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((width_in, height_in), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)


def folded(label: str) -> str:
    """A condition's caveats go below its name, where there is little room."""
    return label.replace(" (", "\n(", 1) if len(label) > 24 else label


def add_legend(axes: Axes, entries: Sequence[tuple[Any, str]]) -> None:
    """Above the figure, which grows to hold it.

    Entries are explicit, as Matplotlib would drop a user's name that starts with an underscore.
    """
    handles, labels = zip(*entries, strict=True)
    figure = axes.figure
    assert isinstance(figure, Figure)
    fitting = int(CHARACTERS_PER_IN * figure.get_figwidth() / (max(map(len, labels)) + 3))
    lines = math.ceil(len(labels) / max(fitting, 1))
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.16 * lines)
    place: Any = "outside upper center"
    across = math.ceil(len(labels) / lines)
    figure.legend(
        handles, labels, loc=place, ncols=across, handlelength=1.4, columnspacing=1.2, handletextpad=0.5
    )


def grouped_bars(
    groups: Sequence[str],
    series: Sequence[tuple[str, str, Sequence[float]]],
    unit: str,
    baseline: Sequence[float] | None = None,
) -> tuple[Figure, Axes, Floats]:
    """Draw each series' (label, colour, lengths), and for each group the training mean's as a dashed mark.

    Returns the (series, groups) places of the bars too.
    """
    lines = 1 + any("\n" in group for group in groups)
    figure, (axes,) = new_figure(0.5 + len(groups) * max(0.08 + BAR_IN * len(series), 0.05 + 0.125 * lines))
    height, middles = 0.76 / len(series), np.arange(len(groups))
    places = np.add.outer((np.arange(len(series)) + 0.5) * height - 0.38, middles)
    entries: list[tuple[Any, str]] = [
        (axes.barh(place, lengths, height * 0.92, color=colour), label)
        for place, (label, colour, lengths) in zip(places, series, strict=True)
    ]
    if baseline is not None:
        marks = axes.vlines(baseline, middles - 0.44, middles + 0.44, INK, ":", linewidth=1)
        entries.append((marks, "training mean"))
    axes.set_yticks(middles, groups)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=unit, xlim=(0, None), ylim=(len(groups) - 0.45, -0.55))
    add_legend(axes, entries)
    return figure, axes, places
