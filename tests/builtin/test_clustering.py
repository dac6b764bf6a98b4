import numpy as np
import pytest

from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.interface import TreeTask
from emaflow.hmm.model.forest import Forest
from emaflow.hmm.model.statistics import Moments
from emaflow.hmm.model.trees import Question

FLOORS = [np.full(40, 0.3), np.full(2, 0.3)]
QUESTIONS = tuple(
    Question("", field, values) for field in range(3) for values in [(0, 1), (2, 3), (0, 2), (0,), (1,), (3,)]
)


def sample(seed):
    """Frames of a plain and a multi-space stream, and the number of each frame's context."""
    rng = np.random.default_rng(seed)
    contexts = np.unique(rng.integers(4, size=(25, 3)), axis=0)
    owner = np.r_[np.arange(len(contexts)), rng.integers(len(contexts), size=500)]
    shift = sum(rng.normal(size=(4, 42))[column[owner]] for column in contexts.T)
    frames = shift + rng.normal(size=shift.shape) * rng.uniform(0.2, 1, 42)
    frames[:, 40:][rng.random((len(owner), 2)) < contexts[owner, :2] / 3] = np.nan
    return contexts, owner, frames


def log_likelihood(frames):
    total = 0
    for column, floor in zip(frames.T, np.concatenate(FLOORS), strict=True):
        voiced = column[np.isfinite(column)]
        total += sum(n * np.log(n / len(column)) for n in (len(voiced), len(column) - len(voiced)) if n)
        if len(voiced):
            total -= 0.5 * len(voiced) * (1 + np.log(2 * np.pi * max(voiced.var(), floor)))
    return total


def slow_tree(contexts, frames, threshold, min_frames):
    """Nested (question, no, yes), from raw frames."""
    best, best_gain = None, threshold
    for number, question in enumerate(QUESTIONS):
        yes = question.ask(contexts)
        if min(yes.sum(), (~yes).sum()) >= min_frames:
            gain = log_likelihood(frames[yes]) + log_likelihood(frames[~yes]) - log_likelihood(frames)
            if gain > best_gain + 1e-6:
                best, best_gain = number, gain
    if best is None:
        return None
    yes = QUESTIONS[best].ask(contexts)
    return best, *(slow_tree(contexts[side], frames[side], threshold, min_frames) for side in (~yes, yes))


def nested(tree, node=0):
    return (
        None
        if tree.question[node] < 0
        else (tree.question[node], *(nested(tree, c) for c in tree.children[node]))
    )


def grow(contexts, owner, frames, mdl_factor, min_frames, questions=QUESTIONS):
    member = np.eye(len(contexts))[owner].T
    moments = [
        Moments(member.sum(axis=1), member @ np.nan_to_num(x), member @ np.nan_to_num(x) ** 2, voiced)
        for x, voiced in ((frames[:, :40], None), (frames[:, 40:], member @ np.isfinite(frames[:, 40:])))
    ]
    return BuiltinEngine().cluster(TreeTask(moments, FLOORS), contexts, questions, mdl_factor, min_frames)


@pytest.mark.parametrize(
    ("seed", "mdl_factor", "min_frames"), [(0, 1.0, 10), (1, 0.3, 1), (2, 1.0, 60), (3, 99.0, 1)]
)
def test_the_tree_equals_one_grown_from_raw_frames(seed, mdl_factor, min_frames):
    contexts, owner, frames = sample(seed)
    threshold = mdl_factor * 0.5 * (2 * 40 + 3 * 2) * np.log(len(frames))
    tree = grow(contexts, owner, frames, mdl_factor, float(min_frames))
    assert nested(tree) == slow_tree(contexts[owner], frames, threshold, min_frames)


def test_without_questions_there_is_one_leaf():
    assert grow(*sample(0), 1.0, 10.0, questions=()).leaves == 1


def test_any_context_reaches_the_leaf_that_its_answers_lead_to():
    tree = grow(*sample(0), 1.0, 10.0)
    contexts = np.random.default_rng(0).integers(-1, 9, size=(50, 3))
    for context, leaf in zip(
        contexts, Forest(QUESTIONS, {"x": (tree, tree)}).leaves("x", contexts), strict=True
    ):
        node = 0
        while (asked := tree.question[node]) >= 0:
            node = tree.children[node, int(context[QUESTIONS[asked].field] in QUESTIONS[asked].values)]
        number = (tree.question[:node] < 0).sum()
        assert leaf.tolist() == [number, tree.leaves + number]
