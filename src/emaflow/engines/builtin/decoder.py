"""Token passing through a network of units, with a beam."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.arrays import Array, Bools, Floats, Ints, Singles
from emaflow.engines.builtin.chain import grown
from emaflow.engines.builtin.densities import Densities, Scorer, log_density
from emaflow.jit import kernel
from emaflow.model.hmms import Hmms, Units
from emaflow.model.network import END, JUNCTION, START, Network


class _Graph(NamedTuple):
    """Per node: its tied states, their transitions, and its arcs from `first_arc[node]` on."""

    is_junction: Bools
    tied_state: Ints
    log_stay: Floats
    log_leave: Floats
    first_arc: Ints
    target: Ints
    log_weight: Floats


class _Tokens(NamedTuple):
    """(nodes, 1 + states) scores and histories, column 0 waiting to enter; and the nodes that hold any."""

    score: Floats
    history: Ints
    is_active: Bools
    active: Ints


class Decoder:
    def __init__(self, hmms: Hmms, units: Units, network: Network) -> None:
        self._scorer = Scorer(hmms)
        self._unit = network.unit
        names = [stream.name for stream in hmms.streams]
        sizes = [len(hmms.gaussians[name].mean) for name in names]
        keys = np.ravel_multi_index([units.leaves[name][network.unit] for name in names], sizes)
        distinct, tied_state = np.unique(keys, return_inverse=True)
        self._densities = self._scorer.densities(
            dict(zip(names, np.unravel_index(distinct, sizes), strict=True))
        )
        stay = hmms.stay[units.transitions[network.unit]]
        order = np.argsort(network.source, kind="stable")
        self._graph = _Graph(
            network.unit == JUNCTION,
            tied_state.reshape(stay.shape),
            np.log(stay),
            np.log1p(-stay),
            np.searchsorted(network.source[order], np.arange(len(network.unit) + 1)),
            network.target[order],
            network.log_weight[order],
        )

    def best_units(self, statics: Mapping[str, Singles], beam: float) -> Ints | None:
        nodes, states = self._graph.tied_state.shape
        tokens = _Tokens(
            np.full((nodes, 1 + states), -np.inf),
            np.full((nodes, 1 + states), -1),
            np.zeros(nodes, bool),
            np.empty(nodes, np.int64),
        )
        left_node, previous = _search(
            self._densities, self._graph, tokens, self._scorer.observe(statics), beam
        )
        if tokens.score[END, 0] == -np.inf:
            return None
        path, record = [], tokens.history[END, 0]
        while record >= 0:
            path.append(left_node[record])
            record = previous[record]
        return self._unit[path[::-1]]


@kernel
def _search(
    densities: Densities, graph: _Graph, tokens: _Tokens, frames: Singles, beam: float
) -> tuple[Array, Array]:
    """Leave the best path's token at END. A history is a record: the node left, and the record before."""
    nodes, last = len(tokens.active), graph.tied_state.shape[1]
    left_node, previous = np.empty(16 * nodes, np.int32), np.empty(16 * nodes, np.int32)
    emission = np.empty(len(densities.constant))
    reached = np.empty(nodes, np.int64)
    threshold, records = -np.inf, 0
    active, _ = _spread(
        graph, tokens, np.int64(START), 0.0, np.int64(-1), threshold, np.int64(0), reached, np.int64(0)
    )
    for frame in range(len(frames)):
        if records + active > len(left_node):
            records = _forget_dead_ends(tokens, active, left_node, previous, records)
            if 2 * records > len(left_node):
                left_node, previous = grown(left_node), grown(previous)
        best, active = _advance(densities, graph, tokens, frames, frame, threshold, active, emission)
        threshold = best - beam
        tokens.score[END, 0] = -np.inf
        junctions = 0
        for i in range(active):
            node = tokens.active[i]
            score = tokens.score[node, last] + graph.log_leave[node, last - 1]
            if score > threshold:
                left_node[records], previous[records] = node, tokens.history[node, last]
                active, junctions = _spread(
                    graph, tokens, node, score, records, threshold, active, reached, junctions
                )
                records += 1
        for i in range(junctions):
            node = reached[i]
            score, history = tokens.score[node, 0], tokens.history[node, 0]
            active, _ = _spread(graph, tokens, node, score, history, threshold, active, reached, junctions)
            tokens.is_active[node] = False
            if node != END:
                tokens.score[node, 0] = -np.inf
    return left_node, previous


@kernel
def _advance(
    densities: Densities,
    graph: _Graph,
    tokens: _Tokens,
    frames: Singles,
    frame: int,
    threshold: float,
    active: int,
    emission: Floats,
) -> tuple[float, int]:
    """Move the tokens within each unit by a frame. Returns the best score and how many nodes stay active."""
    scores, histories = tokens.score, tokens.history
    for tied in range(len(emission)):
        emission[tied] = np.inf
    best, kept = -np.inf, 0
    for i in range(active):
        node, alive = tokens.active[i], False
        for state in range(graph.tied_state.shape[1] - 1, -1, -1):
            stays = scores[node, state + 1] + graph.log_stay[node, state]
            enters = scores[node, state] + (graph.log_leave[node, state - 1] if state else 0.0)
            score = max(stays, enters)
            if score > threshold:
                if enters > stays:
                    histories[node, state + 1] = histories[node, state]
                tied = graph.tied_state[node, state]
                if emission[tied] == np.inf:
                    emission[tied] = log_density(densities, tied, frames, frame)
                score += emission[tied]
                best, alive = max(best, score), True
            else:
                score = -np.inf
            scores[node, state + 1] = score
        scores[node, 0] = -np.inf
        tokens.is_active[node] = alive
        if alive:
            tokens.active[kept] = node
            kept += 1
    return best, kept


@kernel
def _spread(
    graph: _Graph,
    tokens: _Tokens,
    node: int,
    score: float,
    history: int,
    threshold: float,
    active: int,
    reached: Ints,
    junctions: int,
) -> tuple[int, int]:
    """Offer a token along a node's arcs, listing the units and the junctions that it wakes."""
    for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
        target, offered = graph.target[arc], score + graph.log_weight[arc]
        if offered > threshold and offered > tokens.score[target, 0]:
            tokens.score[target, 0], tokens.history[target, 0] = offered, history
            if not tokens.is_active[target]:
                tokens.is_active[target] = True
                if graph.is_junction[target]:
                    reached[junctions] = target
                    junctions += 1
                else:
                    tokens.active[active] = target
                    active += 1
    return active, junctions


@kernel
def _forget_dead_ends(tokens: _Tokens, active: int, left_node: Array, previous: Array, records: int) -> int:
    """Keep only the records that a live token leads back to, so that memory does not grow with the length."""
    moved_to = np.zeros(records, np.int32)
    for node in tokens.active[:active]:
        for column in range(tokens.score.shape[1]):
            if tokens.score[node, column] == -np.inf:
                tokens.history[node, column] = -1
            record = tokens.history[node, column]
            while record >= 0 and not moved_to[record]:
                moved_to[record] = 1
                record = previous[record]
    kept = 0
    for record in range(records):
        if moved_to[record]:
            left_node[kept] = left_node[record]
            previous[kept] = moved_to[previous[record]] if previous[record] >= 0 else -1
            moved_to[record] = kept
            kept += 1
    for node in tokens.active[:active]:
        for column in range(tokens.score.shape[1]):
            if tokens.history[node, column] >= 0:
                tokens.history[node, column] = moved_to[tokens.history[node, column]]
    return kept
