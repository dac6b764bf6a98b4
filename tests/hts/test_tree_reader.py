import numpy as np
import pytest

from emaflow.hmm.engines.hts.tree_reader import canonical_tree
from emaflow.hmm.model.trees import Question


@pytest.mark.parametrize("seed", range(30))
def test_each_node_gets_the_first_question_that_splits_it_alike(seed):
    rng = np.random.default_rng(seed)
    contexts = rng.integers(0, 4, (rng.integers(1, 15), 3))
    questions = [Question("", int(rng.integers(3)), tuple(rng.integers(0, 4, 2).tolist())) for _ in range(20)]
    yes_sets = [frozenset(np.flatnonzero(question.ask(contexts)).tolist()) for question in questions]
    splits, halves = {}, {}

    def grow(rows):
        useful = [index for index, yes in enumerate(yes_sets) if rows & yes and rows - yes]
        if not useful:
            return None
        node, question = -len(halves), rng.choice(useful)
        halves[rows] = {rows - yes_sets[question], rows & yes_sets[question]}
        splits[node] = (question, grow(rows - yes_sets[question]), grow(rows & yes_sets[question]))
        return node

    queue = [frozenset(range(len(contexts)))]
    grow(queue[0])
    tree = canonical_tree(splits, contexts, questions)
    for node, rows in enumerate(queue):
        if rows not in halves:
            assert (tree.question[node], *tree.children[node]) == (-1, -1, -1)
            continue
        first = next(index for index, yes in enumerate(yes_sets) if rows & yes in halves[rows])
        assert (tree.question[node], *tree.children[node]) == (first, len(queue), len(queue) + 1)
        queue += [rows - yes_sets[first], rows & yes_sets[first]]
    assert len(tree.question) == len(queue)
