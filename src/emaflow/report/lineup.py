"""Which conditions are ranked against each other, and which the detailed figures show."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import learning_curves, mean_rmse
from emaflow.evaluate.utterances import Utterance
from emaflow.report.palette import INPUTS, ORANGE, SKY

Tested = Mapping[Scores, Mapping[str, Utterance]]  # of each featured condition, by id

INPUT_NAMES = {"text": "text", "audio": "audio", "both": "text and audio"}


@dataclass(frozen=True, eq=False)
class Lineup:
    """The tested conditions, without the lower points of learning curves.

    Attributes:
        shown: In the run's order.
        ranked: Those tested fairly on the commonest test set, best first. If none is fair, the best others.
        unranked: The rest, best first.
    """

    shown: list[Scores]
    ranked: list[Scores]
    unranked: list[Scores]

    @property
    def best(self) -> Scores:
        return self.ranked[0]

    @property
    def best_by_input(self) -> list[Scores]:
        best = {scores.condition.input: scores for scores in reversed(self.ranked)}
        return [best[kind] for kind in INPUTS if kind in best]

    @property
    def featured(self) -> dict[Scores, str]:
        """With its colour, the best condition for each input; with one input only, the worst too."""
        colours = {scores: INPUTS[scores.condition.input] for scores in self.best_by_input}
        contrast = ORANGE if self.best.condition.input == "both" else SKY
        return {self.ranked[-1]: contrast} | colours if len(colours) == 1 else colours

    @property
    def groups(self) -> list[list[Scores]]:
        """Conditions that face the same task, as the papers' bar charts set them side by side."""
        groups: dict[object, list[Scores]] = defaultdict(list)
        for scores in self.shown:
            condition = scores.condition
            task = (
                condition.input,
                condition.caveats,
                *(
                    (condition.features, condition.inheritance)
                    if condition.method == "hmm"
                    else ("lsf", True)
                ),
            )
            groups[task, scores.utterances].append(scores)
        return [group for group in groups.values() if 1 < len(group) < len(self.shown)]

    def label(self, scores: Scores) -> str:
        apart = scores.utterances != self.best.utterances and scores.condition.split.kind != "closed"
        return labelled(scores) + " (other test set)" * apart


def rmse_of(scores: Scores) -> float:
    return mean_rmse(scores.pooled)


def labelled(scores: Scores) -> str:
    """A condition's name, with the ways in which the test set reaches it."""
    caveats = ", ".join(scores.caveats)
    return f"{scores.name} ({caveats})" if caveats else scores.name


def line_up(run: Sequence[Scores]) -> Lineup | None:
    """None if nothing was tested."""
    partial = {scores for family in learning_curves(run) for scores in family[:-1]}
    shown = [scores for scores in run if scores.utterances and scores not in partial]
    if not shown:
        return None
    fewest = min((scores.caveats for scores in shown), key=len)
    peers = [scores for scores in shown if scores.caveats == fewest]
    ((test_set, _),) = Counter(scores.utterances for scores in peers).most_common(1)
    by_error = sorted(shown, key=rmse_of)
    ranked = [scores for scores in by_error if scores in peers and scores.utterances == test_set]
    return Lineup(shown, ranked, [scores for scores in by_error if scores not in ranked])
