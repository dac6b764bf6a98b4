"""The report's table of contents: which figures and tables go where."""

from collections.abc import Mapping, Sequence

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.evaluate.records import Scores
from emaflow.report import error_charts, movement_charts, paper_tables, score_tables
from emaflow.report.anatomy import find_anatomy
from emaflow.report.chart import Chart
from emaflow.report.critical import critical_chart, critical_table, find_critical
from emaflow.report.examples import choose_utterances
from emaflow.report.lineup import Lineup, Tested
from emaflow.report.table import Table

Block = Chart | Table


def build_sections(
    run: Sequence[Scores],
    lineup: Lineup,
    trials: Tested,
    reference: Mapping[str, Transcript],
    palate: Floats | None,
) -> dict[str, list[Block]]:
    """By title, the sections for which the run has results."""
    positions = np.vstack([trial.measured.positions[::10] for trial in trials[lineup.best].values()])
    anatomy = find_anatomy(Track(np.arange(len(positions), dtype=float), lineup.best.channels, positions))
    critical = find_critical(lineup.best, anatomy)
    median = choose_utterances(lineup)["Median"]["id"]
    classed = next(
        (scores for scores in lineup.ranked + lineup.unranked if scores.model.context_classes), None
    )
    on_lsfs = [
        scores
        for scores in lineup.shown
        if scores.condition.method != "hmm" or scores.condition.features == "lsf"
    ]
    sections: dict[str, list[Block | None]] = {
        "Ranking": [error_charts.ranking(lineup), score_tables.ranking(lineup)],
        "Where it fails": [
            error_charts.channels(lineup),
            score_tables.channel_errors(lineup),
            score_tables.channel_correlations(lineup),
            error_charts.phone_classes(lineup),
            score_tables.phone_classes(lineup),
            critical_chart(critical),
            critical_table(critical),
        ],
        "Movement": [
            movement_charts.trajectories(lineup, trials, anatomy, median, reference.get(median)),
            score_tables.coverage(lineup),
            movement_charts.scatter(lineup, trials, anatomy),
            movement_charts.ellipses(lineup, anatomy, palate),
        ],
        "Comparisons": [
            score_tables.differences(lineup),
            *(block for numbered in enumerate(lineup.groups, 1) for block in _comparison(*numbered, lineup)),
        ],
        "Learning curve": [error_charts.learning_curve(run), score_tables.learning_curve(run)],
        "Models": [
            error_charts.iterations(lineup),
            paper_tables.durations(on_lsfs),
            paper_tables.recognition(on_lsfs),
            paper_tables.leaves(on_lsfs),
        ],
        "Context schemes": [
            paper_tables.scheme_recognition(lineup.shown),
            paper_tables.scheme_errors(lineup.shown),
            paper_tables.scheme_speech_errors(lineup.shown),
            paper_tables.recognition_cost(lineup.shown),
            movement_charts.dendrograms(classed),
            paper_tables.context_classes(classed),
        ],
    }
    filled = {
        title: [block for block in blocks if block and (isinstance(block, Chart) or block.rows)]
        for title, blocks in sections.items()
    }
    return {title: blocks for title, blocks in filled.items() if blocks}


def _comparison(number: int, group: Sequence[Scores], lineup: Lineup) -> list[Block | None]:
    return [error_charts.comparison(number, group, lineup), score_tables.pairs(number, group)]
