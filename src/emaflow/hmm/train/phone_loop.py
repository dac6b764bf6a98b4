"""A recogniser in which any phone may follow any other (Ling 2010, section 3.5)."""

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.transcript import ABSENT
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.system import Recogniser
from emaflow.hmm.model.tied import TiedHmms, distinct
from emaflow.text.inventory import Inventory
from emaflow.text.quinphones import CENTRE, LEFT, QUINPHONE, RIGHT


def phone_loop(model: TiedHmms, inventory: Inventory, insertion_penalty: float) -> Recogniser:
    """Expand monophones or cross-word triphones, with one node for all the triphones that are tied alike.

    Trees ask about one neighbour at a time, so such a node serves every pairing of its left and its right
    phones. It is entered from the junction (left, phone) and leaves for the junction (phone, right).
    """
    phones = len(inventory.phones)
    neighbours = np.arange(ABSENT, phones)
    left, centre, right = (axis.ravel() for axis in np.meshgrid(neighbours, np.arange(phones), neighbours))
    contexts = np.full((len(centre), len(QUINPHONE)), ABSENT)
    contexts[:, LEFT], contexts[:, CENTRE], contexts[:, RIGHT] = left, centre, right
    every = model.units(contexts)
    _, (unit,) = distinct([np.column_stack([centre, *every.leaves.values()])])
    example = np.unique(unit, return_index=True)[1]

    def junction(before: Ints, after: Ints) -> Ints:
        return END + 1 + (before * phones + after if model.forest else 0 * before)

    first_unit = END + 1 + (phones**2 if model.forest else 1)
    entries = np.column_stack([np.where(left == ABSENT, START, junction(left, centre)), first_unit + unit])
    exits = np.column_stack([first_unit + unit, np.where(right == ABSENT, END, junction(centre, right))])
    source, target = np.divmod(np.unique(np.vstack([entries, exits]) @ [2**32, 1]), 2**32)
    nodes = np.r_[np.full(first_unit, JUNCTION), np.arange(len(example))]
    graph = DecodingGraph(
        nodes, source, target, np.where(target >= first_unit, -float(insertion_penalty), 0.0)
    )
    return Recogniser(model.hmms, model.units(contexts[example]), graph, centre[example])
