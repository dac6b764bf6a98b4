"""The report's table of contents: which figures and tables go where, and the words that lead into them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus
from emaflow.evaluate.records import Scores
from emaflow.evaluate.utterances import Utterance
from emaflow.report import (
    articulators,
    error_charts,
    groups,
    movement_charts,
    paper_tables,
    robustness,
    score_tables,
)
from emaflow.report.chart import Chart
from emaflow.report.comparisons import find_comparisons
from emaflow.report.lineup import Lineup, Utterances
from emaflow.report.table import Table

Block = Chart | Table


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    blocks: list[Block]

    @property
    def charts(self) -> list[Chart]:
        return [block for block in self.blocks if isinstance(block, Chart)]

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


def build_sections(
    corpus: Corpus,
    run: Sequence[Scores],
    lineup: Lineup,
    utterances: Utterances,
    reference: Mapping[str, Transcript],
    median: Utterance,
) -> list[Section]:
    """Those for which the run has results. Figures of positions show the placement of `median`."""
    sensors, placement = median.anatomy.sensors, median.recording.placement
    places = sensors.meanings
    classed = next(
        (scores for scores in lineup.ranked + lineup.unranked if scores.model.context_classes), None
    )
    on_lsfs = [scores for scores in lineup.shown if not paper_tables.is_scheme(scores.condition)]
    within = (
        " With several speakers or sessions, r and size are taken within each, then averaged over speakers."
        * (len(lineup.best.placements.names) > 1)
    )
    sections = [
        _section(
            "Ranking",
            "Predictions are compared with the measured positions during speech, channel by channel, and "
            "the channels are averaged. RMSE (root mean square error) is the typical error in mm. The "
            "correlation r is 1 if the prediction rises and falls exactly as the sensor does. Size is the "
            f"predicted movement over the measured: below 1, movements are too small.{within}",
            error_charts.ranking(lineup),
            score_tables.ranking(lineup),
        ),
        _section(
            "What was tested",
            "EMA (electromagnetic articulography) follows small sensors glued to the tongue, jaw and lips. "
            "Each gives two channels: NAME_x is its front–back position, and NAME_y its height. A frame is "
            "one reading of them all. A condition is one system, trained and tested in one way.",
            articulators.sensor_table(corpus.channels, places),
            score_tables.conditions(lineup, corpus),
            groups.fold_table(lineup),
        ),
        _section(
            "Groups",
            "The test set, divided by speaker, session or whatever else the corpus records.",
            groups.group_chart(lineup),
            groups.group_table(lineup),
        ),
        _section(
            "Other recordings",
            "New speech is seldom recorded as the corpus was. Here a few test recordings were given "
            "simulated noise, reverberation and a narrower band, and predicted again. Real rooms and "
            "microphones can do more harm than these.",
            robustness.robustness_chart(lineup),
            robustness.robustness_table(lineup),
        ),
        _section(
            "Where it fails",
            "Errors by channel and by class of phone. A channel that moves more also errs more, so errors "
            "are also given normalised: over the channel's standard deviation, where 1 is no better than "
            "its mean.",
            articulators.channel_chart(lineup, places),
            articulators.channel_errors(lineup),
            articulators.channel_correlations(lineup),
            articulators.class_chart(lineup),
            articulators.class_table(lineup),
            *articulators.critical_articulators(lineup, sensors),
        ),
        _section(
            "Measures",
            "Tract variables describe the vocal tract by its constrictions: a constriction's degree is a "
            "tongue sensor's distance from the palate, and its location is how far back that sensor is. "
            "They and the speeds are computed alike from the predicted and the measured positions. "
            "Measured speeds are unfiltered, so they include the sensors' noise.",
            articulators.measure_table(lineup, places),
        ),
        _section(
            "Movement",
            "The predicted positions themselves, beside the measured ones.",
            movement_charts.trajectories(lineup, utterances, sensors, median.id, reference.get(median.id)),
            movement_charts.scatter(lineup, utterances, sensors, placement),
            movement_charts.ellipses(lineup, median.anatomy, placement),
            score_tables.coverage(lineup),
        ),
        _section(
            "Comparisons",
            "Whether one system is better than another by more than the choice of test sentences could "
            "explain.",
            score_tables.differences(lineup),
            *(
                block
                for found in find_comparisons(lineup, corpus)
                for block in (error_charts.comparison(found, lineup), score_tables.pairs(found))
            ),
        ),
        _section(
            "Learning curve",
            "The same systems, trained on part of the data. A curve that still falls would gain from more.",
            error_charts.learning_curve(run, lineup),
            score_tables.learning_curve(run),
        ),
        _section(
            "Models",
            "The steps on the way to a prediction: timing the phones, recognising them, and the models' "
            "size.",
            error_charts.iterations(lineup),
            paper_tables.durations(on_lsfs),
            paper_tables.recognition(on_lsfs),
            paper_tables.leaves(on_lsfs),
        ),
        _section(
            "Context schemes",
            "Ben Youssef et al. model each phone alone (no-ctx), or by the class of the phone on its left "
            "(l-ctx), on its right (ctx-r) or on both sides (l-ctx-r). With inheritance, a context that "
            "training lacked takes the model of a wider one.",
            paper_tables.scheme_recognition(lineup.shown),
            paper_tables.scheme_errors(lineup.shown),
            paper_tables.scheme_speech_errors(lineup.shown),
            paper_tables.recognition_cost(lineup.shown),
            movement_charts.dendrograms(classed),
            paper_tables.context_classes(classed),
        ),
    ]
    return [section for section in sections if section.blocks]


def _section(title: str, lead: str, *blocks: Block | None) -> Section:
    return Section(
        title, lead, [block for block in blocks if block and (isinstance(block, Chart) or block.rows)]
    )
