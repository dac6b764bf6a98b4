"""Decision trees over contexts, which are rows of integers as in `emaflow.text.quinphones`."""

from dataclasses import dataclass

import numpy as np

from emaflow.core.arrays import Bools, Ints


@dataclass(frozen=True)
class Question:
    """Is the context's `field` one of `values`?"""

    name: str
    field: int
    values: tuple[int, ...]

    def ask(self, contexts: Ints) -> Bools:
        return np.isin(contexts[:, self.field], self.values)


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree. Node 0 is the root, and children come after their parents.

    Attributes:
        question: (nodes,), an index into the list of questions; -1 at a leaf.
        children: (nodes, 2), the nodes for no and for yes; -1 at a leaf.
    """

    question: Ints
    children: Ints

    @property
    def leaves(self) -> int:
        return int((self.question < 0).sum())
