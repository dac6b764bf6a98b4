"""Sending contexts down decision trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emaflow.core.arrays import Bools, Ints
from emaflow.hmm.model.trees import Question, Tree


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees over one list of questions.

    Attributes:
        trees: By stream name, a tree per state. A stream's leaves are numbered tree by tree, in node order.
    """

    questions: tuple[Question, ...]
    trees: dict[str, tuple[Tree, ...]]

    def leaves(self, stream: str, contexts: Ints) -> Ints:
        """(contexts, states) leaf numbers."""
        question, children, roots = self.joined(stream)
        field, answers = self._answers
        node = np.tile(roots, len(contexts))
        moving = np.flatnonzero(question[node] >= 0)
        while len(moving):
            asked = question[node[moving]]
            value = contexts[moving // len(roots), field[asked]]
            yes = answers[asked, np.minimum(value + 1, answers.shape[1] - 1)]
            node[moving] = children[node[moving], yes.astype(int)]
            moving = moving[question[node[moving]] >= 0]
        return (np.cumsum(question < 0) - 1)[node].reshape(len(contexts), -1)

    def joined(self, stream: str) -> tuple[Ints, Ints, Ints]:
        """A stream's trees as one table of nodes: their questions, their children, and the roots."""
        trees: Sequence[Tree] = self.trees[stream]
        roots = np.cumsum([0, *(len(tree.question) for tree in trees[:-1])])
        children = np.vstack([tree.children + root for tree, root in zip(trees, roots, strict=True)])
        return np.concatenate([tree.question for tree in trees]), children, roots

    @cached_property
    def _answers(self) -> tuple[Ints, Bools]:
        """Each question's field, and its answer for each value + 1; the last column is any larger value."""
        largest = max((max(question.values) for question in self.questions), default=0)
        answers = np.zeros((len(self.questions), largest + 3), bool)
        for row, question in zip(answers, self.questions, strict=True):
            row[np.array(question.values) + 1] = True
        return np.array([question.field for question in self.questions], np.int64), answers
