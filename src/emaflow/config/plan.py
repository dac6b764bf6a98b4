"""The folds and models that the conditions need. Named by content, equal needs are met once."""

import hashlib
from dataclasses import dataclass, field, replace

from emaflow.config.settings import Settings
from emaflow.core.conditions import Condition, Split
from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.train.specs import Grammar, ModelSpec, first_pass_spec, grammar_of, main_spec

RECORDINGS_PER_BATCH = 128  # enough to dwarf the start of a job
MOST_BATCHES = 64


@dataclass(frozen=True)
class PlannedModel:
    """HMMs, by the names of their fold and of the model that they start from."""

    spec: ModelSpec
    fold: str
    parent: str | None


@dataclass(frozen=True)
class PlannedRecogniser:
    hmms: str
    grammar: Grammar


@dataclass(frozen=True)
class PlannedNetwork:
    condition: Condition
    fold: str


@dataclass(frozen=True)
class Trial:
    """One condition on one fold, with the names of the parts that make up its model."""

    condition: Condition
    fold: str
    hmms: str | None = None
    listener: str | None = None
    recogniser: str | None = None
    network: str | None = None

    @property
    def needs_durations(self) -> bool:
        return self.hmms is not None and self.condition.durations != "aligned"


@dataclass
class Plan:
    """Everything to be made. `trials` are named as their model files are."""

    settings: Settings
    folds: dict[str, tuple[Split, int]] = field(default_factory=dict)
    models: dict[str, PlannedModel] = field(default_factory=dict)
    recognisers: dict[str, PlannedRecogniser] = field(default_factory=dict)
    networks: dict[str, PlannedNetwork] = field(default_factory=dict)
    trials: dict[str, Trial] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for condition in self.settings.conditions:
            count = condition.split.folds if condition.split.kind == "kfold" else 1
            for index in range(count):
                fold = f"{condition.split.kind}{index + 1}-{_digest(condition.split)}"
                self.folds[fold] = condition.split, index
                self.trials[condition.name + f".fold{index + 1}" * (count > 1)] = self._trial(condition, fold)

    def trials_of(self, condition: str) -> list[str]:
        return [name for name, trial in self.trials.items() if trial.condition.name == condition]

    def batches(self, features: str) -> int:
        """Jobs that extract a feature set. MFCCs cost too little to need more than one a shard."""
        by_size = -(-self.settings.corpus_files.recordings // RECORDINGS_PER_BATCH)
        return max(self.settings.shards, 1 if features == "mfcc" else min(by_size, MOST_BATCHES))

    def tree_count(self, model: str) -> int:
        spec = self.models[model].spec
        feature_set = FEATURE_SETS[spec.features]
        streams = len(feature_set.acoustic) * (spec.streams != "ema") + (spec.streams != "acoustic")
        return feature_set.states * (1 if spec.trees and spec.trees.shared else streams)

    def chains(self) -> int:
        """How many models can be in training at once."""
        return len(self.networks) + len(self.models.keys() - {model.parent for model in self.models.values()})

    def _trial(self, condition: Condition, fold: str) -> Trial:
        if condition.method == "network":
            return Trial(condition, fold, network=self._network(condition, fold))
        hmms = self._model(main_spec(condition), fold)
        spec = first_pass_spec(condition, self.settings.richest_context)
        listener = self._model(spec, fold) if spec else None
        if condition.input != "audio":
            return Trial(condition, fold, hmms, listener)
        planned = PlannedRecogniser(listener or hmms, grammar_of(condition))
        recogniser = f"{self.models[planned.hmms].spec.label}-{_digest(planned)}"
        self.recognisers[recogniser] = planned
        return Trial(condition, fold, hmms, listener, recogniser)

    def _network(self, condition: Condition, fold: str) -> str:
        trained = replace(condition, name="", split=Split(), durations="predicted")
        name = f"{condition.input}-{_digest(trained, fold)}"
        self.networks[name] = PlannedNetwork(trained, fold)
        return name

    def _model(self, spec: ModelSpec, fold: str) -> str:
        name = f"{spec.label}-{_digest(spec, fold, self.settings.engine, self.settings.hts_beam)}"
        self.models[name] = PlannedModel(spec, fold, self._model(spec.parent, fold) if spec.parent else None)
        return name


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:8]
