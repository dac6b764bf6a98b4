"""The figure and table of how systems hold up when the test audio is made worse."""

import numpy as np

from emaflow.evaluate.breakdowns import robustness_rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.report.chart import Chart, grouped_bars
from emaflow.report.descriptions import counted
from emaflow.report.error_charts import RMSE
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.table import MISSING, Table, cell, percent, pivot

MOST_BARS = 6


def _tried(lineup: Lineup) -> dict[Scores, dict[str, Row]]:
    """Each condition's rows by kind of audio, the best condition first."""
    return {
        scores: {row["audio"]: row for row in robustness_rows(scores)}
        for scores in lineup.ranked + lineup.unranked
        if scores.degraded
    }


def robustness_chart(lineup: Lineup) -> Chart | None:
    if not (tried := _tried(lineup)):
        return None
    kinds = next(iter(tried.values()))
    series = [
        (
            labelled(scores),
            lineup.colour(scores),
            [own.get(kind, {}).get("rmse_mm", np.nan) for kind in kinds],
        )
        for scores, own in list(tried.items())[:MOST_BARS]
    ]
    baseline = [row["mean_baseline_rmse_mm"] for row in kinds.values()]
    count = counted(next(iter(kinds.values()))["test_utterances"], "test utterance")
    best = f" The {MOST_BARS} best systems are shown." * (len(tried) > MOST_BARS)
    caption = f"RMSE on {count}, as recorded (clean) and with simulated damage to the audio.{best}"
    return Chart("robustness", caption, grouped_bars(list(kinds), series, RMSE, baseline)[0])


def robustness_table(lineup: Lineup) -> Table:
    cells = {}
    for scores, kinds in _tried(lineup).items():
        shown = {kind: _cells(row) for kind, row in kinds.items()}
        for score in next(iter(shown.values())):
            if any(texts[score] not in (MISSING, "0") for texts in shown.values()):
                for kind, texts in shown.items():
                    cells[(labelled(scores), score), kind.capitalize()] = texts[score]
    caption = (
        "Scores on the same few utterances under each kind of simulated audio. A size that falls means "
        "that movements shrink. A 90% interval should still hold about 90% of the frames. Warned and "
        "refused count utterances; a refused one is scored as the training mean."
    )
    return pivot("robustness", caption, ("Condition", "Score"), cells)


def _cells(row: Row) -> dict[str, str]:
    return {
        "RMSE (mm)": cell(row, "rmse_mm", 2),
        "Size": cell(row, "movement_size", 2),
        "In the interval (%)": percent(row["coverage"]),
        "Its width (mm)": cell(row, "interval_width_mm", 1),
        "Warned": cell(row, "warned"),
        "Refused": cell(row, "incomplete"),
    }
