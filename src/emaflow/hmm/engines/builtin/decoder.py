"""Token passing through a graph of units, with a beam.

Nodes are always visited in order: with a wide beam, that is kinder to the cache than a list of live ones.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Ints, Singles
from emaflow.core.jit import inlined, inner_loop, kernel
from emaflow.hmm.engines.builtin.chain import grown
from emaflow.hmm.engines.builtin.densities import Densities, Memo, Scorer, log_density, new_memo
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units


class _Graph(NamedTuple):
    """Per node: its tied states, its row of the transitions, and its arcs from `first_arc[node]` on."""

    junctions: Ints
    tied_state: Array
    transitions: Array
    log_stay: Floats
    log_leave: Floats
    first_arc: Array
    target: Array
    log_weight: Floats


class _Tokens(NamedTuple):
    """(nodes, 1 + states) scores and histories, column 0 waiting to enter; and which nodes hold any."""

    score: Floats
    history: Array
    is_live: Bools


class Decoder:
    def __init__(self, hmms: Hmms, units: Units, graph: DecodingGraph) -> None:
        self._scorer = Scorer(hmms)
        self._unit = graph.unit
        names = [stream.name for stream in hmms.streams]
        sizes = [len(hmms.gaussians[name].mean) for name in names]
        keys = np.ravel_multi_index([units.leaves[name][graph.unit] for name in names], sizes)
        distinct, tied_state = np.unique(keys, return_inverse=True)
        leaves = dict(zip(names, np.unravel_index(distinct, sizes), strict=True))
        self._densities = self._scorer.densities(leaves)
        order = np.argsort(graph.source, kind="stable")
        self._graph = _Graph(
            np.flatnonzero(graph.unit == JUNCTION),
            tied_state.reshape(keys.shape).astype(np.uint32),
            units.transitions[graph.unit].astype(np.uint32),
            np.log(hmms.stay),
            np.log1p(-hmms.stay),
            np.searchsorted(graph.source[order], np.arange(len(graph.unit) + 1)),
            graph.target[order].astype(np.uint32),
            graph.log_weight[order],
        )

    def best_units(self, statics: Mapping[str, Singles], beam: float) -> Ints | None:
        nodes, states = self._graph.tied_state.shape
        shape = (nodes, 1 + states)
        tokens = _Tokens(np.full(shape, -np.inf), np.full(shape, -1, np.int32), np.zeros(nodes, bool))
        frames = self._scorer.observe(statics)
        left_node, previous = _search(self._densities, self._graph, tokens, frames, float(beam))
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
    nodes = len(tokens.is_live)
    left_node, previous = np.empty(16 * nodes, np.int32), np.empty(16 * nodes, np.int32)
    memo = new_memo(densities, frames)
    threshold, records = -np.inf, 0
    _offer(graph, tokens, START, 0.0, -1, threshold)
    for frame in range(len(frames)):
        tokens.score[END, 0] = -np.inf
        if records + nodes > len(left_node):
            records = _forget_dead_ends(tokens, left_node, previous, records)
            if 2 * records > len(left_node):
                left_node, previous = grown(left_node), grown(previous)
        threshold = _advance(densities, graph, tokens, frames, frame, threshold, memo) - beam
        records = _leave_units(graph, tokens, threshold, left_node, previous, records)
    return left_node, previous


@inner_loop
def _advance(
    densities: Densities,
    graph: _Graph,
    tokens: _Tokens,
    frames: Singles,
    frame: int,
    threshold: float,
    memo: Memo,
) -> float:
    """Move the tokens within each unit by a frame, and return the best score."""
    scores, histories = tokens.score, tokens.history
    best = -np.inf
    for node in range(len(scores)):
        if not tokens.is_live[node]:
            continue
        row, is_live = graph.transitions[node], False
        for state in range(graph.tied_state.shape[1] - 1, -1, -1):
            stays = scores[node, state + 1] + graph.log_stay[row, state]
            enters = scores[node, state] + (graph.log_leave[row, state - 1] if state else 0.0)
            score = max(stays, enters)
            if score > threshold:
                histories[node, state + 1] = histories[node, state + (stays >= enters)]
                score += log_density(densities, memo, graph.tied_state[node, state], frames, frame)
                best, is_live = max(best, score), True
            else:
                score = -np.inf
            scores[node, state + 1] = score
        scores[node, 0] = -np.inf
        tokens.is_live[node] = is_live
    return best


@inner_loop
def _leave_units(
    graph: _Graph, tokens: _Tokens, threshold: float, left_node: Array, previous: Array, records: int
) -> int:
    """Pass on the tokens that end a unit, straight or through junctions. Returns the number of records."""
    last = graph.tied_state.shape[1]
    for node in range(len(tokens.score)):
        if tokens.is_live[node]:
            score = tokens.score[node, last] + graph.log_leave[graph.transitions[node], last - 1]
            if score > threshold and _offer(graph, tokens, node, score, records, threshold):
                left_node[records], previous[records] = node, tokens.history[node, last]
                records += 1
    for node in graph.junctions:
        if tokens.is_live[node] and node != END:
            _offer(graph, tokens, node, tokens.score[node, 0], tokens.history[node, 0], threshold)
            tokens.score[node, 0] = -np.inf
        tokens.is_live[node] = False
    return records


@inlined
def _offer(graph: _Graph, tokens: _Tokens, node: int, score: float, history: int, threshold: float) -> bool:
    """Offer a token along a node's arcs, and say whether any took it."""
    is_taken = False
    for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
        target, offered = graph.target[arc], score + graph.log_weight[arc]
        if offered > threshold and offered > tokens.score[target, 0]:
            tokens.score[target, 0], tokens.history[target, 0] = offered, history
            tokens.is_live[target] = is_taken = True
    return is_taken


@kernel
def _forget_dead_ends(tokens: _Tokens, left_node: Array, previous: Array, records: int) -> int:
    """Keep only the records that a live token leads back to, so that memory does not grow with the length."""
    scores, histories = tokens.score.ravel(), tokens.history.ravel()
    moved_to = np.zeros(records, np.int32)
    for token in range(len(scores)):
        record = histories[token] if scores[token] > -np.inf else -1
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
    for token in range(len(scores)):
        if scores[token] > -np.inf and histories[token] >= 0:
            histories[token] = moved_to[histories[token]]
    return kept
