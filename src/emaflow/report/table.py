"""A table as it is shown, on the page and in LaTeX."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from emaflow.evaluate.rows import Row

MISSING = "–"
LONGEST_LINE = 60
LATEX = str.maketrans(
    {symbol: f"\\{symbol}" for symbol in "&%$#_{}"}
    | {symbol: f"{{{symbol}}}" for symbol in "[]*"}  # after \\, these would be read as its options
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "†": r"\dag{}",
    }
)


class Strong(str):
    """A cell set in bold."""


@dataclass(frozen=True)
class Table:
    """Cells as text.

    Attributes:
        labels: How many columns, from the left, hold words rather than numbers.
    """

    name: str
    caption: str
    headings: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]
    labels: int = 1

    def latex(self, remark: str = "") -> str:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}. Symbols outside Latin-1 need XeLaTeX or LuaLaTeX.",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_escape(f'{self.caption} {remark}')}}}",
            rf"\label{{tab:{self.name}}}",
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(map(self._alignment, range(len(self.headings))))}}}",
            r"\toprule",
            _line(self.headings),
            r"\midrule",
            *map(_line, self.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _alignment(self, column: int) -> str:
        if column >= self.labels:
            return "r"
        return "p{8cm}" if any(len(row[column]) > LONGEST_LINE for row in self.rows) else "l"


def cell(row: Row, column: str, decimals: int = 3) -> str:
    value = row.get(column)
    if value is None or value != value:
        return MISSING
    return f"{value:z.{decimals}f}" if isinstance(value, float) else str(value)


def span(row: Row, low: str, high: str) -> str:
    return MISSING if cell(row, low) == MISSING else f"{cell(row, low)} to {cell(row, high)}"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else cell({"p": p}, "p")


def percent(share: float | None) -> str:
    return cell({"percent": share and 100 * share}, "percent", 1)


def pivot(
    name: str,
    caption: str,
    headings: tuple[str, ...],
    cells: Mapping[tuple[Any, str], str],
    labels: int | None = None,
) -> Table:
    """Lay out cells keyed by their row's first cells, which go under `headings`, and by their column."""
    columns = tuple(dict.fromkeys(column for _, column in cells))
    lines = [
        (*row, *(cells.get((row, column), MISSING) for column in columns))
        for row in dict.fromkeys(row for row, _ in cells)
    ]
    return Table(name, caption, (*headings, *columns), lines, labels or len(headings))


def _escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(LATEX)).replace(MISSING, "--")


def _line(cells: Iterable[str]) -> str:
    texts = (rf"\textbf{{{_escape(text)}}}" if isinstance(text, Strong) else _escape(text) for text in cells)
    return " & ".join(texts) + r" \\"
