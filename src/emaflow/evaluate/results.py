"""What a test of one condition on one fold hands to evaluation."""

from dataclasses import dataclass, field

from emaflow.core.arrays import Floats
from emaflow.core.conditions import Condition
from emaflow.core.prediction import Prediction
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Fold
from emaflow.features.measures import Anatomy
from emaflow.hmm.train.context_classes import Dendrogram


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One condition's predictions for the test side of one fold, and facts about its model.

    Attributes:
        predictions: By id, in the mm of the recording's own placement.
        training_mean: By placement, (channels,) in mm.
        natural: By id, the alignment of the measured EMA by this model (Ling's Table 2); for analysis only.
        leaves: Gaussians per stream; empty for a model without HMMs.
        models: The phones or allophones seen in training.
        unaligned_training: Training recordings for which no path was found.
        substitutes: For each test phone that training lacked, what took its place.
        at_minimum: The share of training phones at the least length that the HMMs allow.
        caveats: Ways in which the test set reached the model, beyond those that its settings show.
        without_oracle: Test recordings for which an oracle found no natural durations, and predicted them.
        degraded: By kind of simulated recording, "clean" first, the predictions for a few test recordings.
        anatomy: By placement. Scoring takes one that is lacking, or a mean, from the corpus.
    """

    condition: Condition
    engine: str
    fold: Fold
    predictions: dict[str, Prediction]
    training_mean: dict[str, Floats] = field(default_factory=dict)
    natural: dict[str, Transcript] = field(default_factory=dict)
    leaves: dict[str, int] = field(default_factory=dict)
    models: int = 0
    unaligned_training: tuple[str, ...] = ()
    substitutes: dict[str, str] = field(default_factory=dict)
    at_minimum: float = 0.0
    context_classes: tuple[tuple[str, ...], ...] = ()
    dendrograms: tuple[Dendrogram, ...] = ()
    caveats: tuple[str, ...] = ()
    without_oracle: tuple[str, ...] = ()
    degraded: dict[str, dict[str, Prediction]] = field(default_factory=dict)
    anatomy: dict[str, Anatomy] = field(default_factory=dict)
