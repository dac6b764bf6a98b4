"""What a condition is. The named ones are in config/conditions.yaml."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Split:
    """How recordings are divided. Repetitions of a sentence stay on one side.

    Attributes:
        kind: "list" takes the corpus's test list, and acts as "fraction" if there is none. "closed" tests on
            the training set; "none" trains on everything and tests nothing.
        train_share: The share of the training recordings to keep, drawn at random.
        train_count: The same as a number of recordings.
    """

    kind: Literal["list", "fraction", "closed", "kfold", "none"] = "list"
    test_fraction: float = 0.1
    folds: int = 5
    seed: int = 0
    train_share: float = 1.0
    train_count: int | None = None

    @property
    def fold_count(self) -> int:
        return self.folds if self.kind == "kfold" else 1


@dataclass(frozen=True)
class Training:
    """The schedule of HMM training."""

    initial_passes: int = 5
    monophone_passes: int = 5
    context_passes: int = 5
    dependent_passes: int = 3
    mdl_factor: float = 1.0
    min_leaf_frames: float = 10.0
    transform_prior_frames: float = 100.0
    network_effort: float = 1.0


@dataclass(frozen=True)
class ContextClasses:
    """Ben Youssef's classes of neighbouring phones: how many to learn, or the user's own."""

    vowels: int = 6
    consonants: int = 11
    given: tuple[tuple[str, ...], ...] | None = None
    targetless: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Condition:
    """One system, and how it is tested. docs/conditions.md explains each field."""

    name: str
    input: Literal["text", "audio", "both"]
    method: Literal["hmm", "network"] = "hmm"
    features: Literal["lsf", "mfcc"] = "lsf"
    context: Literal["mono", "quin", "full", "no-ctx", "l-ctx", "ctx-r", "l-ctx-r"] = "mono"
    clustering: Literal["separate", "shared"] = "separate"
    dependency: Literal["none", "global", "regression"] = "none"
    durations: Literal["predicted", "natural", "aligned", "zscore", "labels"] = "predicted"
    recogniser: Literal["none", "monophone", "triphone", "bigram"] = "none"
    rounds: int = 3
    inheritance: bool = True
    bigram: Literal["training", "corpus"] = "training"
    bigram_scale: float = 5.0
    insertion_penalty: float = 0.0
    beam: float = 250.0
    encoder: str | None = None
    adapt_from: str | None = None
    classes: ContextClasses = ContextClasses()
    training: Training = Training()
    split: Split = Split()

    @property
    def caveats(self) -> tuple[str, ...]:
        """The ways in which the test set reaches this condition, as the results label them."""
        applies = {
            "oracle": self.durations in ("natural", "labels"),
            "closed test": self.split.kind == "closed",
            "leak": self.bigram == "corpus" and self.split.kind != "closed",
        }
        return tuple(caveat for caveat, holds in applies.items() if holds)
