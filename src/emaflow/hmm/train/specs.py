"""The models that conditions need, described so that equal needs are equal descriptions."""

from dataclasses import dataclass, replace
from typing import Literal

from emaflow.core.conditions import ContextClasses, HmmCondition, HmmTraining
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.model.allophones import SCHEMES

Streams = Literal["ema", "acoustic", "joint"]


@dataclass(frozen=True)
class TreeSettings:
    shared: bool
    mdl_factor: float
    min_frames: float


@dataclass(frozen=True)
class ModelSpec:
    """One stage of training, which starts from `parent`. Settings that it ignores are None or 0."""

    features: str
    streams: Streams
    context: str
    passes: int
    initial_passes: int = 0
    trees: TreeSettings | None = None
    classes: ContextClasses | None = None
    dependency: str | None = None
    prior_frames: float = 0.0
    parent: "ModelSpec | None" = None

    @property
    def label(self) -> str:
        sharing = "shared" if self.trees and self.trees.shared else None
        return "-".join(filter(None, [self.features, self.streams, self.context, sharing, self.dependency]))


@dataclass(frozen=True)
class Grammar:
    """What a recogniser allows, and how widely it searches. Without a bigram it is a phone loop."""

    insertion_penalty: float
    beam: float
    bigram: str | None = None
    bigram_scale: float = 0.0
    inheritance: bool = False


def grammar_of(condition: HmmCondition) -> Grammar:
    loop = Grammar(condition.insertion_penalty, condition.beam)
    if condition.recogniser != "bigram":
        return loop
    return replace(
        loop, bigram=condition.bigram, bigram_scale=condition.bigram_scale, inheritance=condition.inheritance
    )


def main_spec(condition: HmmCondition) -> ModelSpec:
    """The model that generates."""
    training = condition.training
    ema_alone = condition.input == "text" and condition.durations != "labels"
    monophones = _monophones(condition, "ema" if ema_alone else "joint")
    if condition.context in SCHEMES:
        return _allophones(monophones, condition.context, condition)
    spec = _clustered(monophones, condition.context, training, shared=condition.clustering == "shared")
    if condition.dependency == "none":
        return spec
    prior_frames = training.transform_prior_frames if condition.dependency == "regression" else 0.0
    return replace(
        _child(spec, spec.context, training.dependent_passes),
        dependency=condition.dependency,
        prior_frames=prior_frames,
    )


def first_pass_spec(condition: HmmCondition, richest_context: str) -> ModelSpec | None:
    """The acoustic model that gives the first state sequence, if the condition has a separate one."""
    by_recogniser = {"monophone": "mono", "triphone": "tri"}
    context = richest_context if condition.input == "both" else by_recogniser.get(condition.recogniser)
    return (
        None
        if context is None
        else _clustered(_monophones(condition, "acoustic"), context, condition.training)
    )


def tree_count(spec: ModelSpec) -> int:
    """How many trees the stage grows: one for each state and group of streams, if it clusters."""
    if spec.trees is None:
        return 0
    feature_set = FEATURE_SETS[spec.features]
    streams = len(feature_set.acoustic) * (spec.streams != "ema") + (spec.streams != "acoustic")
    return feature_set.states * (1 if spec.trees.shared else streams)


def _monophones(condition: HmmCondition, streams: Streams) -> ModelSpec:
    training = condition.training
    return ModelSpec(condition.features, streams, "mono", training.monophone_passes, training.initial_passes)


def _child(parent: ModelSpec, context: str, passes: int) -> ModelSpec:
    return ModelSpec(parent.features, parent.streams, context, passes, parent=parent)


def _clustered(
    monophones: ModelSpec, context: str, training: HmmTraining, *, shared: bool = False
) -> ModelSpec:
    if context == "mono":
        return monophones
    trees = TreeSettings(shared, float(training.mdl_factor), float(training.min_leaf_frames))
    return replace(_child(monophones, context, training.context_passes), trees=trees)


def _allophones(monophones: ModelSpec, scheme: str, condition: HmmCondition) -> ModelSpec:
    parent = _allophones(monophones, "ctx-r", condition) if scheme == "l-ctx-r" else monophones
    passes = 0 if scheme == "no-ctx" else condition.training.context_passes
    return replace(_child(parent, scheme, passes), classes=condition.classes)
