"""What is kept of one condition's test, pooled over folds."""

from dataclasses import dataclass

from emaflow.core.arrays import Floats
from emaflow.core.conditions import Condition
from emaflow.evaluate.recognition import Recognition
from emaflow.evaluate.sums import Sums
from emaflow.hmm.train.context_classes import Dendrogram


@dataclass(frozen=True, eq=False)
class PhoneScores:
    """One phone's part of the test set, by the reference alignment.

    Attributes:
        type: Its class in Ling's Table 4, or "" if the phone set does not know it.
        sums: (channels,), over its speech frames.
        instances: How many midpoints, with no sensor missing, lie behind `means` and `covariances`.
        means: (2, channels), in mm: the measured positions at its midpoints, then the predicted.
        covariances: (2, channels, channels), in the same order.
    """

    phone: str
    type: str
    sums: Sums
    instances: int
    means: Floats
    covariances: Floats


@dataclass(frozen=True)
class DurationError:
    """Phone durations against those of the measured EMA, for one stage and one group of phones."""

    stage: str
    group: str
    phones: int
    rmse_ms: float


@dataclass(frozen=True, eq=False)
class ModelFacts:
    """What training reported. Numbers are means over folds; classes and dendrograms are the first fold's."""

    training_utterances: float
    training_minutes: float
    leaves: dict[str, float]
    models: float
    at_minimum: float
    unaligned: tuple[str, ...]
    substitutes: dict[str, str]
    context_classes: tuple[tuple[str, ...], ...]
    dendrograms: tuple[Dendrogram, ...]


@dataclass(frozen=True, eq=False)
class Scores:
    """All that the tables need of one condition.

    Attributes:
        utterances: The scored test utterances, sorted.
        sentences: One for each of them, equal for repetitions.
        unscored: For each other test utterance, the reason.
        unaligned: Test utterances predicted without a path.
        speech: (utterances, channels), over speech frames.
        whole: The same over all frames.
        worst: (utterances, channels), the largest error on any frame, in mm.
        baseline: (channels,), for predicting the training mean on speech frames.
        rounds: (rounds, channels), on speech frames after each round of generation.
        coverage: (channels,), the share of speech frames inside the 90% interval, if there is one.
        phone_types: The phone set's classes, each with its critical articulator; empty for an unknown set.
    """

    condition: Condition
    engine: str
    simulated: bool
    channels: tuple[str, ...]
    utterances: tuple[str, ...]
    sentences: tuple[str, ...]
    unscored: dict[str, str]
    unaligned: tuple[str, ...]
    speech: Sums
    whole: Sums
    worst: Floats
    baseline: Sums
    rounds: Sums
    coverage: Floats | None
    phones: tuple[PhoneScores, ...]
    phone_types: dict[str, str | None]
    durations: tuple[DurationError, ...]
    recognition: Recognition | None
    model: ModelFacts

    @property
    def name(self) -> str:
        return self.condition.name
