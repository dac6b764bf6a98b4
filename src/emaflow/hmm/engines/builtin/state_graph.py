"""A graph of units as a graph of states, in which units share the states that they begin with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Array, Floats, Ints
from emaflow.hmm.model.graph import JUNCTION, DecodingGraph


class StateGraph(NamedTuple):
    """The junctions come first, and keep their order.

    Attributes:
        leaves: For each stream, (nodes,) Gaussians.
        log_stay, log_leave: (nodes,); 0 at a junction.
        unit: (nodes,), the unit that ends at each node; -1 if none does.
        first_arc: (nodes + 1,), where each node's arcs start in `target` and `log_weight`.
    """

    junctions: int
    leaves: tuple[Array, ...]
    log_stay: Floats
    log_leave: Floats
    unit: Ints
    first_arc: Array
    target: Array
    log_weight: Floats


def state_graph(graph: DecodingGraph, leaves: Sequence[Ints], stay: Floats) -> StateGraph:
    """Most tokens die in a unit's first states, of which triphones have a tenth as many as of their last.

    Args:
        leaves: For each stream, the (units, states) Gaussians.
        stay: (units, states), self-loop probabilities.
    """
    is_junction = graph.unit == JUNCTION
    junctions, units, states = int(is_junction.sum()), graph.unit[~is_junction], stay.shape[1]
    # Units can share a state if the same arcs enter them, and all their states up to it are equal.
    tags = np.zeros(len(graph.unit), np.uint64)
    np.add.at(tags, graph.target, _hashed(graph.source, graph.log_weight))
    tags = tags[~is_junction]
    node = np.empty((len(units), states), np.int64)
    nodes = junctions
    for state in range(states - 1):
        tags = _hashed(tags, stay[units, state], *(rows[units, state] for rows in leaves))
        distinct, number = np.unique(tags, return_inverse=True)
        node[:, state], nodes = nodes + number, nodes + len(distinct)
    node[:, -1], nodes = nodes + np.arange(len(units)), nodes + len(units)

    def by_node(values: Array, fill: float) -> Array:
        result = np.full(nodes, fill, values.dtype)
        result[node] = values[units]
        return result

    entered, left = np.tile(is_junction.cumsum() - 1, (2, 1))
    entered[~is_junction], left[~is_junction] = node[:, 0], node[:, -1]
    source, target = (
        np.r_[left[graph.source], node[:, :-1].ravel()],
        np.r_[entered[graph.target], node[:, 1:].ravel()],
    )
    log_weight = np.r_[graph.log_weight, np.zeros(node[:, 1:].size)]
    order = np.lexsort((-log_weight, source * nodes + target))
    arcs = order[np.diff((source * nodes + target)[order], prepend=-1) > 0]
    return StateGraph(
        junctions,
        tuple(by_node(rows.astype(np.uint32), 0) for rows in leaves),
        by_node(np.log(stay), 0),
        by_node(np.log1p(-stay), 0),
        np.r_[np.full(nodes - len(units), -1), units],
        np.searchsorted(source[arcs], np.arange(nodes + 1)).astype(np.uint32),
        target[arcs].astype(np.uint32),
        log_weight[arcs],
    )


def _hashed(*columns: Array) -> Array:
    """64 well-mixed bits for each row of 8-byte numbers."""
    result = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        result += column.view(np.uint64) + np.uint64(1)
        for _ in range(3):
            result = (result ^ result >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return result
