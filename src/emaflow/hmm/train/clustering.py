"""From monophones to phones in context, tied by a tree for each state and group of streams."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from emaflow.core.arrays import Ints
from emaflow.hmm.engines.interface import Engine, TreeTask
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.hmms import Gaussians
from emaflow.hmm.model.tied import TiedHmms, distinct, masked, visible_fields
from emaflow.hmm.model.trees import Question, Tree
from emaflow.hmm.model.update import fit, fit_overall
from emaflow.hmm.train.data import TrainingData
from emaflow.hmm.train.questions import make_questions
from emaflow.hmm.train.specs import TreeSettings
from emaflow.text.inventory import Inventory


@dataclass(frozen=True, eq=False)
class TreeStatistics:
    """All that growing one tree needs."""

    streams: tuple[str, ...]
    task: TreeTask
    contexts: Ints
    questions: tuple[Question, ...]


@dataclass(frozen=True, eq=False)
class GrownTree:
    """A tree, and the Gaussians of its leaves by stream."""

    tree: Tree
    questions: tuple[Question, ...]
    leaves: dict[str, Gaussians]


def stream_groups(names: Sequence[str], shared: bool) -> list[tuple[str, ...]]:
    return [tuple(names)] if shared else [(name,) for name in names]


def questions_about(contexts: Ints, context: str, inventory: Inventory) -> tuple[Question, ...]:
    return make_questions(inventory, contexts, visible_fields(context, contexts.shape[1]))


def tree_statistics(
    monophones: TiedHmms, data: TrainingData, engine: Engine, context: str, shared: bool
) -> list[TreeStatistics]:
    """Gather each context's statistics in one untied pass. Trees go by group, then by state."""
    hmms = monophones.hmms
    contexts, sequences = distinct([masked(utterance, context) for utterance in data.contexts])
    moments = engine.accumulate(
        hmms, monophones.units(contexts), data.spoken_as(sequences), untied=True
    ).moments
    questions = questions_about(contexts, context, data.inventory)
    result = []
    for group in stream_groups(list(hmms.gaussians), shared):
        floors = [hmms.gaussians[name].floor for name in group]
        for state in range(hmms.states):
            task = TreeTask([moments[name][state :: hmms.states] for name in group], floors)
            result.append(TreeStatistics(group, task, contexts, questions))
    return result


def grow(statistics: TreeStatistics, engine: Engine, settings: TreeSettings) -> GrownTree:
    task, questions = statistics.task, statistics.questions
    tree = engine.cluster(task, statistics.contexts, questions, settings.mdl_factor, settings.min_frames)
    leaf = Forest(questions, {"": (tree,)}).leaves("", statistics.contexts)[:, 0]
    leaves = {}
    for name, moments, floor in zip(statistics.streams, task.moments, task.floors, strict=True):
        pooled = moments.pooled(leaf, tree.leaves)
        leaves[name] = fit(pooled, replace(fit_overall(pooled), floor=floor))
    return GrownTree(tree, questions, leaves)


def tie(monophones: TiedHmms, grown: Sequence[GrownTree], context: str) -> TiedHmms:
    hmms = monophones.hmms
    trees, gaussians = {}, {}
    for name, pool in hmms.gaussians.items():
        by_state = [tree for tree in grown if name in tree.leaves]
        trees[name] = tuple(tree.tree for tree in by_state)
        gaussians[name] = Gaussians.stack([*(tree.leaves[name] for tree in by_state), pool[-hmms.states :]])
    return TiedHmms(replace(hmms, gaussians=gaussians), context, Forest(grown[0].questions, trees))
