"""From conditions to steps: which part of a model is made from which."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from emaflow.core.conditions import Condition, HmmCondition, NetworkCondition, Split, TrainedCondition
from emaflow.experiment.analyses import Analysis
from emaflow.experiment.context import EngineSpec
from emaflow.experiment.steps import Step
from emaflow.hmm.train.specs import ModelSpec, first_pass_spec, grammar_of, main_spec
from emaflow.neural.schedule import most_members

# Recordings to a job: enough to dwarf its start. MFCCs cost too little to need a job.
_BATCH = {"lsf": 250, "network": 250, "encoder": 32}
_MOST_BATCHES = 64


@dataclass(frozen=True)
class Trial:
    """One condition on one fold: the steps to its fold, its model if it has one, and its test."""

    name: str
    fold: Step
    model: Step | None
    test: Step


@dataclass(frozen=True)
class Planner:
    """What planning knows of the corpus and the run.

    Attributes:
        fold_count: How many folds a split has.
        digest_of: The fingerprint of a file or folder that a condition names.
        richest_context: The fullest that the labels allow.
        degraded: How many test recordings are also tried with simulated faults of recording.
    """

    recordings: int
    fold_count: Callable[[Split], int]
    digest_of: Callable[[Path], str]
    richest_context: str
    engine: EngineSpec
    shards: int = 1
    degraded: int = 0

    def trials(self, condition: Condition) -> list[Trial]:
        folds = self.folds(condition.split)
        suffixes = [f".fold{number}" for number in range(1, len(folds) + 1)] if len(folds) > 1 else [""]
        return [
            self._trial(condition.name + end, condition, fold)
            for end, fold in zip(suffixes, folds, strict=True)
        ]

    def folds(self, split: Split) -> list[Step]:
        count = self.fold_count(split)
        divided = Step("preparation.split_corpus", split.kind, {"split": split}, inline=count == 1)
        return [
            Step("preparation.prepare_fold", f"{split.kind}{index + 1}", {"folds": divided, "index": index})
            for index in range(count)
        ]

    def _trial(self, name: str, condition: Condition, fold: Step) -> Trial:
        if condition.method == "external":
            files = (self.digest_of(Path(condition.predictions)),)
            arguments = {"condition": condition, "prepared": fold}
            return Trial(
                name, fold, None, Step("scoring.read_predictions", name, arguments, files=files, inline=True)
            )
        engine, shards = self.engine if condition.method == "hmm" else EngineSpec(), self.shards
        analysis, degraded = self._analysis(condition), self._degraded(condition)
        analysed = self._analysed(analysis) + (self._copies(condition, analysis) if degraded else ())
        parts = (
            self._hmm_parts(condition, fold)
            if condition.method == "hmm"
            else self._network_parts(condition, fold)
        )
        base = {"condition": condition, "prepared": fold, "engine": engine.name}
        model = Step("assembly.assemble_model", name, base | parts, inline=True)
        tests = []
        for shard in range(shards):
            side = {
                "prepared": fold,
                "analysis": analysis,
                "degraded": degraded,
                "shard": (shard, shards),
                "engine": engine,
            }
            heard = {}
            if condition.method == "hmm" and (recogniser := parts.get("recogniser")):
                decoding = side | {"recogniser": recogniser, "beam": condition.beam}
                heard["recognised"] = Step("testing.recognise", recogniser.label, decoding, analysed)
            tests.append(Step("testing.predict", name, side | heard | {"trained": model}, analysed))
        return Trial(
            name, fold, model, Step("testing.join_shards", name, {"shards": tuple(tests)}, inline=True)
        )

    def _degraded(self, condition: TrainedCondition) -> int:
        """How many of each fold's test recordings."""
        applies = condition.input == "audio" or (condition.input, condition.method) == ("both", "network")
        return -(-self.degraded // self.fold_count(condition.split)) * applies

    def _analysis(self, condition: TrainedCondition) -> Analysis | None:
        if condition.input == "text":
            return None
        if condition.method == "hmm":
            return Analysis(condition.features)
        is_folder = condition.encoder and Path(condition.encoder).is_absolute()
        return Analysis(
            "network", condition.encoder, self.digest_of(Path(str(condition.encoder))) if is_folder else ""
        )

    def _analysed(self, analysis: Analysis | None) -> tuple[Step, ...]:
        return self._batches("audio.extract_features", analysis, {})

    def _copies(self, condition: TrainedCondition, analysis: Analysis | None) -> tuple[Step, ...]:
        """For all the folds at once, so that no two jobs analyse the same copy."""
        folds = self.folds(replace(condition.split, train_share=1.0, train_count=None))
        arguments = {"folds": tuple(folds), "degraded": self._degraded(condition)}
        return self._batches("audio.analyse_copies", analysis, arguments)

    def _batches(
        self, task: str, analysis: Analysis | None, arguments: dict[str, object]
    ) -> tuple[Step, ...]:
        if analysis is None or analysis.label not in _BATCH:
            return ()
        count = max(self.shards, min(-(-self.recordings // _BATCH[analysis.label]), _MOST_BATCHES))
        return tuple(
            Step(
                task,
                f"{analysis.label}{batch + 1}",
                arguments | {"analysis": analysis, "batch": (batch, count)},
            )
            for batch in range(count)
        )

    def _network_parts(self, condition: NetworkCondition, fold: Step) -> dict[str, Step]:
        plain: Literal["predicted", "aligned"] = "predicted" if condition.input == "text" else "aligned"
        shared = replace(condition, name="", split=Split(), durations=plain)
        label = condition.input + "-encoder" * bool(condition.encoder)
        analysis = self._analysis(condition)
        base = {"condition": shared, "prepared": fold}
        training_set = Step(
            "networks.prepare_network",
            label,
            base | {"analysis": analysis},
            self._analysed(analysis) + self._copies(condition, analysis),
            (self.digest_of(Path(condition.adapt_from)),) if condition.adapt_from else (),
        )
        members = tuple(
            Step(
                "networks.train_network",
                f"{label}{number + 1}",
                {"training_set": training_set, "number": number},
            )
            for number in range(most_members(condition))
        )
        network = Step("networks.join_networks", label, {"training_set": training_set, "members": members})
        if condition.durations != "natural":
            return {"network": network}
        return {
            "network": network,
            "oracle": Step("networks.train_oracle", label, base | {"network": network}),
        }

    def _hmm_parts(self, condition: HmmCondition, fold: Step) -> dict[str, Step]:
        spec = main_spec(condition)
        parts = {"hmms": self._hmms(spec, fold)}
        if first_pass := first_pass_spec(condition, self.richest_context):
            parts["first_pass"] = self._hmms(first_pass, fold)
        if condition.durations != "aligned":
            parts["durations"] = self._on_training_data("train_durations", spec, fold, hmms=parts["hmms"])
        if condition.input == "audio":
            hmms = parts.get("first_pass", parts["hmms"])
            arguments = {"prepared": fold, "hmms": hmms, "grammar": grammar_of(condition)}
            parts["recogniser"] = Step("testing.build_recogniser", hmms.label, arguments)
        return parts

    def _hmms(self, spec: ModelSpec, fold: Step) -> Step:
        """A stage of training as one step or, on a cluster, as one for each shard of its trees and passes."""
        parent = self._hmms(spec.parent, fold) if spec.parent else None
        if self.shards == 1:
            return self._on_training_data("train_hmms", spec, fold, parent=parent)
        shards = [(shard, self.shards) for shard in range(self.shards)]
        if spec.trees:
            statistics = self._on_training_data("gather_tree_statistics", spec, fold, parent=parent)
            growing = {"statistics": statistics, "spec": spec, "engine": self.engine}
            trees = tuple(Step("hmms.grow_trees", spec.label, growing | {"shard": shard}) for shard in shards)
            hmms = Step("hmms.tie_trees", spec.label, {"parent": parent, "trees": trees, "spec": spec})
        else:
            hmms = self._on_training_data("start_hmms", spec, fold, parent=parent)
        for _ in range(spec.passes):
            sums = tuple(
                self._on_training_data("accumulate", spec, fold, hmms=hmms, shard=shard) for shard in shards
            )
            hmms = Step("hmms.maximise", spec.label, {"hmms": hmms, "shards": sums, "spec": spec})
        return hmms

    def _on_training_data(self, task: str, spec: ModelSpec, fold: Step, **more: object) -> Step:
        analysed = self._analysed(None if spec.streams == "ema" else Analysis(spec.features))
        return Step(
            f"hmms.{task}",
            spec.label,
            {"prepared": fold, "spec": spec, "engine": self.engine} | more,
            analysed,
        )
