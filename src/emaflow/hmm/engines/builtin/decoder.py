"""Token passing through a graph of units, with a beam."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Ints, Singles
from emaflow.core.jit import kernel
from emaflow.hmm.engines.builtin.chain import grown
from emaflow.hmm.engines.builtin.densities import BLOCK, Densities, Scorer, score_block
from emaflow.hmm.engines.builtin.state_graph import StateGraph, state_graph
from emaflow.hmm.model.graph import END, START, DecodingGraph
from emaflow.hmm.model.hmms import Hmms, Units


class _Tokens(NamedTuple):
    """(nodes, 2) scores and histories, of the tokens waiting to enter and inside; and which nodes hold any.

    A history is a record: the unit last left, and the record before.
    """

    score: Floats
    history: Array
    is_live: Bools


class Decoder:
    """Each stream's Gaussians are scored apart, since states combine them in many times as many ways."""

    def __init__(self, hmms: Hmms, units: Units, graph: DecodingGraph) -> None:
        self._streams: list[tuple[Scorer, Densities]] = []
        for name, gaussians in hmms.gaussians.items():
            scorer = Scorer(hmms.only(name))
            self._streams.append((scorer, scorer.densities({name: np.arange(len(gaussians.mean))})))
        leaves = [units.leaves[name].astype(np.int64) for name in hmms.gaussians]
        self._graph = state_graph(graph, leaves, hmms.stay[units.transitions])

    def best_units(self, statics: Mapping[str, Singles], beam: float) -> Ints | None:
        graph, nodes = self._graph, len(self._graph.unit)
        tokens = _Tokens(
            np.full((nodes, 2), -np.inf),
            np.full((nodes, 2), -1, np.int32),
            np.zeros(nodes + -nodes % 8, bool),
        )
        most_records = BLOCK * np.count_nonzero(graph.unit >= 0)
        left_unit, previous = np.empty((2, 2 * most_records), np.int32)
        streams = [(densities, scorer.observe(statics)) for scorer, densities in self._streams]
        scores = np.empty((len(streams), BLOCK, max(len(densities.constant) for densities, _ in streams)))
        frames, threshold, records = len(streams[0][1]), -np.inf, 0
        tokens.score[START, 0] = 0.0
        _leave(graph, tokens, np.array([START], np.uint32), threshold, left_unit, previous, records)
        for first in range(0, frames, BLOCK):
            if records + most_records > len(left_unit):
                records = _forget_dead_ends(tokens, left_unit, previous, records)
                if 2 * records > len(left_unit):
                    left_unit, previous = grown(left_unit), grown(previous)
            for (densities, observed), own in zip(streams, scores, strict=True):
                score_block(densities, 0, len(densities.constant), observed, first, own)
            count = min(BLOCK, frames - first)
            threshold, records = _search(
                graph, tokens, scores, count, float(beam), threshold, left_unit, previous, records
            )
        if tokens.score[END, 0] == -np.inf:
            return None
        path, record = [], tokens.history[END, 0]
        while record >= 0:
            path.append(left_unit[record])
            record = previous[record]
        return np.array(path[::-1], np.int64)


@kernel
def _search(
    graph: StateGraph,
    tokens: _Tokens,
    densities: Floats,
    frames: int,
    beam: float,
    threshold: float,
    left_unit: Array,
    previous: Array,
    records: int,
) -> tuple[float, int]:
    """Pass the tokens through (streams, frames, Gaussians) densities. Returns the threshold and records."""
    space = np.empty(len(tokens.is_live), np.uint32)
    for frame in range(frames):
        tokens.score[END, 0] = -np.inf
        states = _live_nodes(tokens.is_live, len(tokens.is_live), space)
        threshold = _advance(graph, tokens, states, densities, frame, threshold) - beam
        records = _leave(graph, tokens, states, threshold, left_unit, previous, records)
        tokens.is_live[END] = False
        junctions = _live_nodes(tokens.is_live, graph.junctions, space)
        _leave(graph, tokens, junctions, threshold, left_unit, previous, records)
    return threshold, records


@kernel
def _live_nodes(is_live: Bools, below: int, space: Array) -> Array:
    """Few nodes are live, so they are sought eight at a time."""
    count, words = np.uint32(0), is_live.view(np.uint64)
    for word in range(np.uint64((below + 7) // 8)):
        if words[word]:
            for bit in range(np.uint64(8)):
                space[count] = node = np.uint64(8) * word + bit
                count += np.uint32(is_live[node])
    return space[: np.searchsorted(space[:count], below)]


@kernel
def _advance(
    graph: StateGraph, tokens: _Tokens, states: Array, densities: Floats, frame: int, threshold: float
) -> float:
    """Let the better of each state's two tokens take the frame, and return the best score."""
    scores, histories, _ = tokens
    best = -np.inf
    for node in states:
        enters, stays = scores[node, 0], scores[node, 1] + graph.log_stay[node]
        histories[node, 1] = histories[node, np.uint8(stays >= enters)]
        score = max(stays, enters) if max(stays, enters) > threshold else -np.inf
        for stream in range(len(graph.leaves)):
            score += densities[stream, frame, graph.leaves[stream][node]]
        scores[node, 0], scores[node, 1] = -np.inf, score
        best = max(best, score)
    return best


@kernel
def _leave(
    graph: StateGraph,
    tokens: _Tokens,
    nodes: Array,
    threshold: float,
    left_unit: Array,
    previous: Array,
    records: int,
) -> int:
    """Offer the nodes' tokens along their arcs, and drop those outside the beam. Returns the record count."""
    scores, histories, is_live = tokens
    for node in nodes:
        column = np.uint8(node >= graph.junctions)
        score, history = scores[node, column] + graph.log_leave[node], histories[node, column]
        if not (column and scores[node, 1] > threshold):
            scores[node, column] = -np.inf
            is_live[node] = scores[node, 0] > -np.inf
        if not score > threshold:
            continue
        ends_unit, is_taken = graph.unit[node] >= 0, False
        for arc in range(graph.first_arc[node], graph.first_arc[node + 1]):
            target, offered = graph.target[arc], score + graph.log_weight[arc]
            if offered > threshold and offered > scores[target, 0]:
                scores[target, 0], histories[target, 0] = offered, records if ends_unit else history
                is_live[target] = is_taken = True
        if ends_unit and is_taken:
            left_unit[records], previous[records] = graph.unit[node], history
            records += 1
    return records


@kernel
def _forget_dead_ends(tokens: _Tokens, left_unit: Array, previous: Array, records: int) -> int:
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
            left_unit[kept] = left_unit[record]
            previous[kept] = moved_to[previous[record]] if previous[record] >= 0 else -1
            moved_to[record] = kept
            kept += 1
    for token in range(len(scores)):
        if scores[token] > -np.inf and histories[token] >= 0:
            histories[token] = moved_to[histories[token]]
    return kept
