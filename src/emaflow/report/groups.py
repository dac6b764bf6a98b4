"""Figures and tables of the scores by speaker, session or other group, and by fold."""

from collections import Counter

import numpy as np

from emaflow.corpus.findings import some
from emaflow.evaluate import breakdowns
from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import Row
from emaflow.report.chart import Chart, grouped_bars
from emaflow.report.error_charts import RMSE
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.table import Table, cell, pivot

MOST_VALUES = 40


def _by_value(scores: Scores) -> dict[tuple[str, str], Row]:
    """The rows of the groups that divide the test set, but not into too many parts to show."""
    rows = list(breakdowns.group_rows(scores))
    sizes = Counter(row["group"] for row in rows)
    return {(row["group"], row["value"]): row for row in rows if 1 < sizes[row["group"]] <= MOST_VALUES}


def group_chart(lineup: Lineup) -> Chart | None:
    found = {scores: _by_value(scores) for scores in lineup.featured}
    if not (values := found[lineup.best]) or len(values) > MOST_VALUES:
        return None
    series = [
        (labelled(scores), lineup.colour(scores), [own.get(key, {}).get("rmse_mm", np.nan) for key in values])
        for scores, own in found.items()
    ]
    baseline = [row["mean_baseline_rmse_mm"] for row in values.values()]
    labels = [f"{group[:14]}: {value[:16]}" for group, value in values]
    return Chart("groups", "RMSE by group.", grouped_bars(labels, series, RMSE, baseline)[0])


def group_table(lineup: Lineup) -> Table:
    cells = {
        ((*key, cell(row, "test_utterances")), labelled(scores)): f"{cell(row, 'rmse_mm')} / {cell(row, 'r')}"
        for scores in lineup.featured
        for key, row in _by_value(scores).items()
    }
    return pivot("groups", "RMSE (mm) / r by group.", ("Group", "Value", "Utterances"), cells, labels=2)


def fold_table(lineup: Lineup) -> Table:
    """For the first condition of each split that has folds."""
    firsts = {scores.condition.split: scores for scores in reversed(lineup.ranked + lineup.unranked)}
    lines = [
        (
            labelled(scores),
            cell(row, "fold"),
            f"{row['group']} {row['held_out']}" if row["held_out"] else some(row["ids"].split(", "), 3),
            *(
                cell(row, key)
                for key in ("train_utterances", "test_utterances", "test_sentences", "rmse_mm", "r")
            ),
        )
        for scores in firsts.values()
        for row in breakdowns.fold_rows(scores)
    ]
    headings = ("Condition", "Fold", "Held out", "Trained on", "Tested on", "Sentences", "RMSE (mm)", "r")
    caption = "Which fold held out what. Conditions with the same split have the same folds."
    return Table("folds", caption, headings, lines, labels=3)
