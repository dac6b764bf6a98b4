"""What is kept of one condition's test, pooled over folds."""

from dataclasses import dataclass
from functools import cached_property

from emaflow.core.arrays import Floats
from emaflow.core.conditions import Condition
from emaflow.evaluate.placements import Placements
from emaflow.evaluate.recognition import RecognitionCounts
from emaflow.evaluate.sums import Pooled, Sums
from emaflow.hmm.train.context_classes import Dendrogram


@dataclass(frozen=True, eq=False)
class Dispersion:
    """Where the sensors of one placement are at the midpoints of one phone.

    Attributes:
        instances: How many midpoints have no sensor missing.
        means: (2, channels), in mm: the measured positions, then the predicted.
        covariances: (2, channels, channels), in the same order.
    """

    instances: int
    means: Floats
    covariances: Floats


@dataclass(frozen=True, eq=False)
class PhoneScores:
    """One phone's part of the test set, by the reference alignment.

    Attributes:
        type: Its class in Ling's Table 4, or "" if the phone set does not know it.
        sums: Over its speech frames.
        dispersions: One for each placement.
    """

    phone: str
    type: str
    sums: Pooled
    dispersions: tuple[Dispersion, ...]


@dataclass(frozen=True, eq=False)
class DegradedScores:
    """A few test utterances under one kind of simulated recording.

    Attributes:
        refused: How many of them got no prediction.
        warned: How many predictions came with a doubt about their input.
    """

    kind: str
    utterances: int
    sums: Pooled
    baseline: Pooled
    refused: int
    warned: int


@dataclass(frozen=True)
class FoldFacts:
    held_out: str
    training_utterances: int


@dataclass(frozen=True)
class DurationError:
    """Phone durations against those of the measured EMA, for one stage and one group of phones."""

    stage: str
    group: str
    phones: int
    rmse_ms: float


@dataclass(frozen=True, eq=False)
class ModelFacts:
    """What training reported. Numbers are means over folds; classes and dendrograms are the first fold's.

    Attributes:
        partial: Recordings with a fault, on whose other channels it trained.
    """

    training_utterances: float
    training_minutes: float
    leaves: dict[str, float]
    models: float
    at_minimum: float
    unaligned: tuple[str, ...]
    partial: tuple[str, ...]
    substitutes: dict[str, str]
    context_classes: tuple[tuple[str, ...], ...]
    dendrograms: tuple[Dendrogram, ...]


@dataclass(frozen=True, eq=False)
class Scores:
    """All that the tables need of one condition.

    Attributes:
        caveats: Why its scores are not those of a plain held-out test.
        utterances: The scored test utterances, sorted.
        sentences: One for each of them, equal for repetitions.
        groups: For each group, such as the speaker, each utterance's value; "" if it has none.
        tested_in: Each utterance's place in `folds`.
        unscored: For each other test utterance, the reason.
        faulty: For each test utterance with a fault of measurement, the channels that are not scored.
        incomplete: For each utterance whose prediction has parts missing, which.
        unaligned: Test utterances predicted without a path.
        without_oracle: Test utterances for which an oracle had to predict the durations.
        speech: (utterances, channels), over speech frames.
        whole: The same over all frames.
        baseline: The same for predicting the training mean on speech frames.
        worst: (utterances, channels), the largest error on any frame, in mm.
        with_faulty: Over speech frames, as if no measurement were faulty.
        measures: By name, the tract variables and speeds over speech frames, each as one channel.
        rounds: On speech frames after each round of generation, if there are several.
        phone_types: The phone set's classes, each with its critical articulator; empty for an unknown set.
        untrained_phones: Test phones that a fold's training transcripts lack.
    """

    condition: Condition
    engine: str
    caveats: tuple[str, ...]
    simulated: bool
    channels: tuple[str, ...]
    utterances: tuple[str, ...]
    sentences: tuple[str, ...]
    placements: Placements
    groups: dict[str, tuple[str, ...]]
    folds: tuple[FoldFacts, ...]
    tested_in: tuple[int, ...]
    unscored: dict[str, str]
    faulty: dict[str, tuple[str, ...]]
    incomplete: dict[str, str]
    unaligned: tuple[str, ...]
    without_oracle: tuple[str, ...]
    speech: Sums
    whole: Sums
    baseline: Sums
    worst: Floats
    with_faulty: Pooled
    measures: dict[str, Pooled]
    palate_estimated: bool
    degraded: tuple[DegradedScores, ...]
    rounds: tuple[Pooled, ...]
    phones: tuple[PhoneScores, ...]
    phone_types: dict[str, str | None]
    untrained_phones: tuple[str, ...]
    durations: tuple[DurationError, ...]
    recognition: RecognitionCounts | None
    model: ModelFacts

    @property
    def name(self) -> str:
        return self.condition.name

    @cached_property
    def pooled(self) -> Pooled:
        """The speech frames of the whole test set."""
        return self.placements.pool(self.speech)
