"""Contexts as model names, and questions as glob patterns on those names, as in the HTS demo."""

from collections.abc import Iterable, Sequence

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.hmm.model.trees import Question

# HHEd refuses a QS command of 2048 characters or more.
LONGEST_PATTERNS = 2000


def name_contexts(contexts: Ints, questions: Sequence[Question]) -> tuple[list[str], list[str]]:
    """Return a name for each context, such as `c12/0:3/1:17/2:5/`, and the QS commands.

    The question at index i is called `qi`. One that is true of all contexts or of none is left out.
    """
    columns = list(contexts.T)
    present = [set(np.unique(column).tolist()) for column in columns]
    commands = []
    for index, question in enumerate(questions):
        values = sorted(present[question.field].intersection(question.values))
        if len(values) in (0, len(present[question.field])):
            continue
        patterns = _patterns(question.field, values)
        if len(patterns) > LONGEST_PATTERNS:
            # Its answer becomes one more field of the name.
            patterns = _patterns(len(columns), [1])
            columns.append(question.ask(contexts).astype(np.int64))
        commands.append(f'QS "q{index}" {{{patterns}}}')
    # The opening number keeps equal contexts apart.
    layout = "c%d/" + "".join(f"{field}:%d/" for field in range(len(columns)))
    table = np.column_stack([np.arange(len(contexts)), *columns])
    return [layout % tuple(row) for row in table.tolist()], commands


def _patterns(field: int, values: Iterable[int]) -> str:
    return ",".join(f"*/{field}:{value}/*" for value in values)
