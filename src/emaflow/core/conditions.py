"""What a condition is. The schema is made from these fields, and docs/conditions.md explains each."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, fields, is_dataclass
from typing import Any, Literal, NamedTuple

ALLOPHONE_CONTEXTS = ("no-ctx", "l-ctx", "ctx-r", "l-ctx-r")


class Needs(NamedTuple):
    """When a setting has an effect: in words, and as a test of the whole condition."""

    words: str
    holds: Callable[[Any], bool]


def setting(default: Any, needs: Needs | None = None, **limits: float) -> Any:
    """A field, with JSON Schema's limits on its value."""
    return field(default=default, metadata={"needs": needs, "limits": limits})


_AUDIO = Needs("audio as input", lambda c: c.input != "text")
_RECOGNISER = Needs("input audio", lambda c: c.input == "audio")
_BIGRAM = Needs("recogniser bigram", lambda c: c.recogniser == "bigram")
_ALLOPHONES = Needs(f"a context among {', '.join(ALLOPHONE_CONTEXTS)}", lambda c: c.has_allophones)
_TREES = Needs("decision trees", lambda c: c.has_trees)
_CONTEXTS = Needs("phones in context", lambda c: c.has_trees or c.context not in ("mono", "no-ctx"))
_JOINT_TREES = Needs(
    "audio as input, and context quin or full", lambda c: c.input != "text" and c.context in ("quin", "full")
)
_JOINT = Needs(
    "audio as input, and context mono, quin or full", lambda c: c.input != "text" and not c.has_allophones
)
_DEPENDENCY = Needs("a dependency", lambda c: c.dependency != "none")
_REGRESSION = Needs("dependency regression", lambda c: c.dependency == "regression")


@dataclass(frozen=True)
class Split:
    """How recordings are divided. Repetitions of a sentence stay on one side, unless `sentences` is shared.

    Attributes:
        kind: "list" takes the corpus's test list, and acts as "fraction" if there is none. "closed" tests on
            the training set; "none" trains on everything and tests nothing.
        train_share: The share of the training recordings to keep, drawn at random.
        train_count: The same as a number of recordings.
        by: For "leave-one-out", the group of which each value is held out in turn.
    """

    kind: Literal["list", "fraction", "closed", "kfold", "leave-one-out", "none"] = "list"
    test_fraction: float = setting(0.1, exclusiveMinimum=0, exclusiveMaximum=1)
    folds: int = setting(5, minimum=2, maximum=100)
    seed: int = setting(0, minimum=0)
    train_share: float = setting(1.0, exclusiveMinimum=0, maximum=1)
    train_count: int | None = setting(None, minimum=1)
    by: str = "speaker"
    sentences: Literal["held-out", "shared"] = "held-out"


@dataclass(frozen=True)
class HmmTraining:
    initial_passes: int = setting(5, minimum=0)
    monophone_passes: int = setting(5, minimum=1)
    context_passes: int = setting(5, _CONTEXTS, minimum=1)
    dependent_passes: int = setting(3, _DEPENDENCY, minimum=1)
    mdl_factor: float = setting(1.0, _TREES, exclusiveMinimum=0)
    min_leaf_frames: float = setting(10.0, _TREES, minimum=1)
    transform_prior_frames: float = setting(100.0, _REGRESSION, minimum=0)


@dataclass(frozen=True)
class NetworkTraining:
    network_effort: float = setting(1.0, exclusiveMinimum=0, maximum=100)


@dataclass(frozen=True)
class ContextClasses:
    """Ben Youssef's classes of neighbouring phones: how many to learn, or the user's own."""

    vowels: int = setting(6, minimum=1, maximum=30)
    consonants: int = setting(11, minimum=1, maximum=30)
    given: tuple[tuple[str, ...], ...] | None = None
    targetless: tuple[str, ...] | None = None


@dataclass(frozen=True)
class _Tested:
    """What every kind of system has: a name, an input, and the way it is tested."""

    name: str
    input: Literal["text", "audio", "both", "unknown"]
    _: KW_ONLY
    split: Split = Split()

    @property
    def is_oracle(self) -> bool:
        return False

    @property
    def caveats(self) -> tuple[str, ...]:
        """The ways in which its settings let the test set reach it, as the results label them."""
        applies = {
            "oracle": self.is_oracle,
            "closed test": self.split.kind == "closed",
            "shared sentences": self.split.sentences == "shared"
            and self.split.kind not in ("closed", "none"),
        }
        return tuple(caveat for caveat, holds in applies.items() if holds)


@dataclass(frozen=True, kw_only=True)
class HmmCondition(_Tested):
    """A system of Ling 2010 or Ben Youssef 2009."""

    method: Literal["hmm"] = "hmm"
    features: Literal["lsf", "mfcc"] = "lsf"
    context: Literal["mono", "quin", "full", "no-ctx", "l-ctx", "ctx-r", "l-ctx-r"] = "mono"
    clustering: Literal["separate", "shared"] = setting("separate", _JOINT_TREES)
    dependency: Literal["none", "global", "regression"] = setting("none", _JOINT)
    durations: Literal["predicted", "natural", "aligned", "zscore", "labels"] = "predicted"
    recogniser: Literal["none", "monophone", "triphone", "bigram"] = setting("none", _RECOGNISER)
    rounds: int = setting(3, _AUDIO, minimum=1, maximum=50)
    inheritance: bool = setting(True, _BIGRAM)
    bigram: Literal["training", "corpus"] = setting("training", _BIGRAM)
    bigram_scale: float = setting(5.0, _BIGRAM, minimum=0)
    insertion_penalty: float = setting(0.0, _RECOGNISER)
    beam: float = setting(250.0, _RECOGNISER, exclusiveMinimum=0)
    classes: ContextClasses = setting(ContextClasses(), _ALLOPHONES)
    training: HmmTraining = HmmTraining()

    @property
    def has_allophones(self) -> bool:
        return self.context in ALLOPHONE_CONTEXTS

    @property
    def has_trees(self) -> bool:
        """The acoustic HMMs of the first pass count too."""
        return self.context in ("quin", "full") or self.input == "both" or self.recogniser == "triphone"

    @property
    def is_oracle(self) -> bool:
        return self.durations in ("natural", "labels")

    @property
    def caveats(self) -> tuple[str, ...]:
        leaks = self.bigram == "corpus" and self.split.kind != "closed"
        return super().caveats + ("leak",) * leaks


@dataclass(frozen=True, kw_only=True)
class NetworkCondition(_Tested):
    """One of emaflow's own systems."""

    method: Literal["network"] = "network"
    durations: Literal["predicted", "natural", "aligned"] = "predicted"
    encoder: str | None = setting(None, _AUDIO)
    adapt_from: str | None = None
    training: NetworkTraining = NetworkTraining()

    @property
    def is_oracle(self) -> bool:
        return self.durations == "natural"


@dataclass(frozen=True, kw_only=True)
class ExternalCondition(_Tested):
    """Another tool's predictions, as a folder of ID.csv files."""

    method: Literal["external"] = "external"
    predictions: str = ""


TrainedCondition = HmmCondition | NetworkCondition
Condition = HmmCondition | NetworkCondition | ExternalCondition


def settings_in_effect(settings: Any, condition: Condition) -> dict[str, Any]:
    """The condition, or a section of it, as a dict without the settings that have no effect."""
    values = {
        each.name: getattr(settings, each.name)
        for each in fields(settings)
        if not (needs := each.metadata.get("needs")) or needs.holds(condition)
    }
    return {
        key: settings_in_effect(value, condition) if is_dataclass(value) else value
        for key, value in values.items()
    }
