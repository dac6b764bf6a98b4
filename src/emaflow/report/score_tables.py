"""The tables that rank conditions and compare them."""

from collections.abc import Sequence

import numpy as np

from emaflow.corpus.records import Corpus
from emaflow.evaluate import rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.significance import ALPHA, p_value
from emaflow.evaluate.sums import channel_mean
from emaflow.report.comparisons import Comparison
from emaflow.report.descriptions import INPUT_NAMES, describe_condition, describe_split
from emaflow.report.lineup import Lineup, labelled
from emaflow.report.table import MISSING, Strong, Table, cell, p_text, percent, span


def ranking(lineup: Lineup) -> Table:
    lines = []
    following = dict(zip(lineup.ranked, lineup.ranked[1:], strict=False))
    for rank, scores in enumerate(lineup.ranked + lineup.unranked, start=1):
        row = rows.summary_row(scores)
        emphasis = Strong if scores in lineup.best_by_input else str
        lines.append(
            (
                str(rank) if scores in lineup.ranked else MISSING,
                emphasis(lineup.label(scores)),
                INPUT_NAMES[scores.condition.input],
                emphasis(cell(row, "rmse_mm")),
                span(row, "rmse_low_mm", "rmse_high_mm"),
                cell(row, "r"),
                cell(row, "movement_size", 2),
                p_text(p_value(scores, following[scores])) if scores in following else MISSING,
            )
        )
    caption = (
        "Scores on speech frames, averaged over channels; the best for each input is bold. Size is the "
        "predicted movement over the measured. p is for a paired t-test against the next row, by sentence."
    )
    headings = ("Rank", "Condition", "Input", "RMSE (mm)", "95% interval", "r", "Size", "p")
    return Table("ranking", caption, headings, lines, labels=3)


def differences(lineup: Lineup) -> Table:
    lines = []
    for other in lineup.ranked[1:] + lineup.unranked:
        for row in rows.comparison_rows([other, lineup.best]):
            emphasis = Strong if row["p"] < ALPHA else str
            interval = span(row, "difference_low_mm", "difference_high_mm")
            lines.append((labelled(other), cell(row, "difference_mm"), interval, emphasis(p_text(row["p"]))))
    caption = (
        f"How much higher each RMSE is than that of {labelled(lineup.best)}. Bold: p < {ALPHA}. "
        "The interval pools frames, while p weighs sentences equally, so they can differ on a close call."
    )
    return Table("differences", caption, ("Condition", "Difference (mm)", "95% interval", "p"), lines)


def pairs(found: Comparison) -> Table | None:
    """Every pair in a comparison, where its chart marks only neighbours."""
    group = found.members
    if len(group) < 3:
        return None
    lines = []
    for index, scores in enumerate(group):
        earlier = [row for other in group[:index] for row in rows.comparison_rows([scores, other])]
        cells = [(Strong if row["p"] < ALPHA else str)(cell(row, "difference_mm")) for row in earlier]
        lines.append((str(index + 1), labelled(scores), *cells, *[""] * (len(group) - 1 - index)))
    caption = f"{found.caption} The row's RMSE less the column's, in mm. Bold: p < {ALPHA}, by sentence."
    return Table(found.name, caption, ("", "Condition", *map(str, range(1, len(group)))), lines, 2)


def conditions(lineup: Lineup, corpus: Corpus) -> Table:
    lines = []
    for scores in lineup.shown:
        words = f"From {INPUT_NAMES[scores.condition.input]}. {describe_condition(scores.condition)}"
        if scores.condition.split != lineup.best.condition.split:
            words += f" {describe_split(scores, corpus)}"
        lines.append((labelled(scores), words))
    caption = (
        "The conditions. Text is the phones, untimed, with the utterance's length; audio is the sound alone."
    )
    return Table("conditions", caption, ("Condition", "System"), lines, labels=2)


def coverage(lineup: Lineup) -> Table:
    lines = [
        (labelled(scores), *map(percent, (float(channel_mean(shares)), np.nanmin(shares), np.nanmax(shares))))
        for scores in lineup.shown
        if np.isfinite(shares := scores.pooled.total.coverage).any()
    ]
    headings = ("Condition", "All channels (%)", "Lowest channel (%)", "Highest channel (%)")
    caption = "How often the measured position is inside the predicted 90% interval. 90 is right."
    return Table("coverage", caption, headings, lines)


def learning_curve(run: Sequence[Scores]) -> Table:
    lines = [
        (
            row["condition"] + f" ({row['caveats']})" * bool(row["caveats"]),
            cell(row, "train_utterances"),
            cell(row, "train_minutes", 1),
            cell(row, "rmse_mm"),
            span(row, "rmse_low_mm", "rmse_high_mm"),
            cell(row, "r"),
        )
        for row in rows.learning_curve_rows(run)
    ]
    headings = ("Condition", "Utterances", "Minutes", "RMSE (mm)", "95% interval", "r")
    return Table("learning_curve", "Scores by the amount of training data.", headings, lines)


def counts(run: Sequence[Scores]) -> Table:
    columns = {
        "train_utterances": "Trained on",
        "unaligned_train": "Unaligned (train)",
        "test_utterances": "Scored",
        "unaligned_test": "Unaligned (test)",
        "faulty": "Faulty EMA",
        "incomplete": "Incomplete",
        "unscored": "Not scored",
    }
    lines = [
        (
            labelled(scores),
            row["engine"],
            *(cell(row, key) for key in columns),
            percent(row["phones_at_minimum"]),
        )
        for scores, row in zip(run, map(rows.summary_row, run), strict=True)
    ]
    caption = (
        "Utterances by condition. At minimum is the share of training phones squeezed to the least length "
        "that the models allow; a high share means poor phone times."
    )
    return Table(
        "counts", caption, ("Condition", "Engine", *columns.values(), "At minimum (%)"), lines, labels=2
    )
