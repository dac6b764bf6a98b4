"""The tables that rank conditions and show where the best ones err."""

from collections.abc import Sequence

from emaflow.evaluate import breakdowns, rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.significance import ALPHA, p_value
from emaflow.evaluate.sums import channel_mean
from emaflow.report.lineup import INPUT_NAMES, Lineup, labelled
from emaflow.report.table import MISSING, Strong, Table, cell, p_text, pivot, span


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
        f"How much higher each RMSE is than that of {lineup.best.name}. Bold: p < {ALPHA}. "
        "The interval pools frames, while p weighs sentences equally, so they can differ on a close call."
    )
    return Table("differences", caption, ("Condition", "Difference (mm)", "95% interval", "p"), lines)


def pairs(number: int, group: Sequence[Scores]) -> Table | None:
    """Every pair in a group, where its chart marks only neighbours."""
    if len(group) < 3:
        return None
    lines = []
    for index, scores in enumerate(group):
        found = [row for other in group[:index] for row in rows.comparison_rows([scores, other])]
        cells = [(Strong if row["p"] < ALPHA else str)(cell(row, "difference_mm")) for row in found]
        lines.append((str(index + 1), labelled(scores), *cells, *[""] * (len(group) - 1 - index)))
    caption = f"The row's RMSE less the column's, in mm. Bold: p < {ALPHA}, by sentence."
    return Table(
        f"comparison_{number}", caption, ("", "Condition", *map(str, range(1, len(group)))), lines, 2
    )


def channel_errors(lineup: Lineup) -> Table:
    caption = "RMSE by channel, in mm / over the channel's standard deviation (as Ling et al., Table 6)."
    return _by_channel(lineup, "channel_errors", caption, ("rmse_mm", "nrmse"))


def channel_correlations(lineup: Lineup) -> Table:
    caption = "Correlation of predicted with measured positions (as Ling et al., Table 7)."
    return _by_channel(lineup, "channel_correlations", caption, ("r",))


def _by_channel(lineup: Lineup, name: str, caption: str, measures: tuple[str, ...]) -> Table:
    columns, lines = pivot(
        {
            (row.get("channel", "Average"), labelled(scores)): " / ".join(cell(row, key) for key in measures)
            for scores in lineup.featured
            for row in [*breakdowns.channel_rows(scores), rows.summary_row(scores)]
        }
    )
    return Table(name, caption, ("Channel", *columns), [(label, *cells) for label, cells in lines.items()])


def phone_classes(lineup: Lineup) -> Table:
    columns, lines = pivot(
        {
            ((row["phone_class"], row["phones"]), labelled(scores)): cell(row, "rmse_mm")
            for scores in lineup.featured
            for row in breakdowns.phone_class_rows(scores)
            if row["channel"] == breakdowns.ALL_CHANNELS
        }
    )
    caption = "The test phones by class (as Ling et al., Table 4), and the RMSE on them in mm."
    found = [(*labels, *cells) for labels, cells in lines.items()]
    return Table("phone_classes", caption, ("Class", "Phones", *columns), found, labels=2)


def coverage(lineup: Lineup) -> Table:
    lines = [
        (
            labelled(scores),
            *(f"{100 * share:.1f}" for share in (channel_mean(shares), min(shares), max(shares))),
        )
        for scores in lineup.shown
        if channel_mean(shares := scores.pooled.total.coverage) >= 0
    ]
    headings = ("Condition", "All channels (%)", "Lowest channel (%)", "Highest channel (%)")
    return Table("coverage", "Test speech frames inside the predicted 90% interval.", headings, lines)


def learning_curve(run: Sequence[Scores]) -> Table:
    lines = [
        (
            row["condition"],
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
        "condition": "Condition",
        "engine": "Engine",
        "train_utterances": "Trained on",
        "unaligned_train": "Unaligned (train)",
        "test_utterances": "Scored",
        "unaligned_test": "Unaligned (test)",
        "unscored": "Not scored",
    }
    lines = [
        (*(cell(row, column) for column in columns), f"{100 * (row['phones_at_minimum'] or 0):.1f}")
        for row in map(rows.summary_row, run)
    ]
    caption = "Utterances by condition, and the training phones squeezed to the least length an HMM allows."
    return Table("counts", caption, (*columns.values(), "At minimum (%)"), lines, labels=2)
