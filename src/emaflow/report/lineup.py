"""Which conditions are ranked against each other, and which the detailed figures show."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from emaflow.evaluate.records import Scores
from emaflow.evaluate.rows import learning_curves, mean_rmse
from emaflow.evaluate.utterances import Utterance
from emaflow.report.descriptions import INPUT_NAMES
from emaflow.report.palette import colours_of

Utterances = Mapping[Scores, Mapping[str, Utterance]]  # of each featured condition, by id

SHARED_BY_ALL = "own mean and scale"  # no system can answer in an unseen speaker's mm without them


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
        return [best[kind] for kind in INPUT_NAMES if kind in best]

    @property
    def featured(self) -> list[Scores]:
        """The best condition for each input; with one input only, the worst too."""
        best = self.best_by_input
        return best if len(best) > 1 else list(dict.fromkeys([self.ranked[-1], *best]))

    def colour(self, scores: Scores) -> str:
        return self._colours[scores.name]

    def label(self, scores: Scores) -> str:
        apart = scores.utterances != self.best.utterances and scores.condition.split.kind != "closed"
        return labelled(scores, *["other test set"] * apart)

    @cached_property
    def _colours(self) -> dict[str, str]:
        """Those that share the most figures choose first."""
        return colours_of(dict.fromkeys(scores.name for scores in self.featured + self.shown))


def labelled(scores: Scores, *remarks: str) -> str:
    """A condition's name, with its caveats."""
    caveats = ", ".join([*scores.caveats, *remarks])
    return f"{scores.name} ({caveats})" if caveats else scores.name


def line_up(run: Sequence[Scores]) -> Lineup | None:
    """None if nothing was tested."""
    partial = {scores for family in learning_curves(run) for scores in family[:-1]}
    shown = [scores for scores in run if scores.utterances and scores not in partial]
    if not shown:
        return None
    caveats = {scores: set(scores.caveats) - {SHARED_BY_ALL} for scores in shown}
    fewest = min(caveats.values(), key=len)
    peers = [scores for scores in shown if caveats[scores] == fewest]
    ((test_set, _),) = Counter(scores.utterances for scores in peers).most_common(1)
    by_error = sorted(shown, key=lambda scores: mean_rmse(scores.pooled))
    ranked = [scores for scores in by_error if scores in peers and scores.utterances == test_set]
    return Lineup(shown, ranked, [scores for scores in by_error if scores not in ranked])
