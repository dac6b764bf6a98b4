"""Reading HHEd's tree, and putting it in the form that both engines give."""

import re
from collections import deque
from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.hmm.model.trees import Question, Tree

# By HHEd's node number: the question, and the nodes for no and for yes, or None where they are leaves.
Splits = dict[int, tuple[int, int | None, int | None]]


def read_splits(text: str) -> Splits:
    def child(field: str) -> int | None:
        return None if field.startswith('"') else int(field)

    rows = re.findall(r'^ *(-?\d+) +"?q(\d+)"? +(\S+) +(\S+) *$', text, re.MULTILINE)
    return {int(node): (int(question), child(no), child(yes)) for node, question, no, yes in rows}


def canonical_tree(splits: Splits, contexts: Ints, questions: Sequence[Question]) -> Tree:
    """Give each node the first question that splits its contexts alike, and number them breadth-first."""
    # A row per context, a bit per question.
    answers = np.packbits([question.ask(contexts) for question in questions], axis=0).T.copy()
    asked: list[int] = []
    children: list[tuple[int, int]] = []
    queue = deque([(0 if splits else None, np.arange(len(contexts)))])
    while queue:
        node, rows = queue.popleft()
        if node is None:
            asked.append(-1)
            children.append((-1, -1))
            continue
        question, no, yes = splits[node]
        said_yes = questions[question].ask(contexts[rows])
        sides = [(no, rows[~said_yes]), (yes, rows[said_yes])]
        left, right = (answers[side] for _, side in sides)
        same = np.bitwise_and.reduce(right) & ~np.bitwise_or.reduce(left)
        swapped = np.bitwise_and.reduce(left) & ~np.bitwise_or.reduce(right)
        first = int(np.unpackbits(same | swapped).argmax())
        asked.append(first)
        next_node = len(asked) + len(queue)
        children.append((next_node, next_node + 1))
        queue.extend(sides[::-1] if np.unpackbits(swapped)[first] else sides)
    return Tree(np.array(asked, np.int64), np.array(children, np.int64))
