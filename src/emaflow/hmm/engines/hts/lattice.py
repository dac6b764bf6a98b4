"""A graph as a lattice in HTK's Standard Lattice Format."""

import numpy as np

from emaflow.core.arrays import Bools, Ints
from emaflow.hmm.engines.hts.mmf import unit_name
from emaflow.hmm.engines.hts.templates import fill
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph


def trim(graph: DecodingGraph) -> DecodingGraph:
    """Keep only what lies on a whole path: HTK takes any other loose end for a second start or end."""
    possible = np.isfinite(graph.log_weight)
    source, target = graph.source[possible], graph.target[possible]
    size = len(graph.unit)
    nodes = _reached(START, source, target, size) & _reached(END, target, source, size)
    arcs = nodes[source] & nodes[target]
    number = np.cumsum(nodes) - 1
    weights = graph.log_weight[possible][arcs]
    return DecodingGraph(graph.unit[nodes], number[source[arcs]], number[target[arcs]], weights)


def lattice(graph: DecodingGraph) -> str:
    words = ("!NULL" if unit == JUNCTION else unit_name(unit) for unit in graph.unit.tolist())
    arcs = zip(graph.source.tolist(), graph.target.tolist(), graph.log_weight.tolist(), strict=True)
    return fill(
        "network.slf",
        node_count=len(graph.unit),
        arc_count=len(graph.source),
        nodes="\n".join(f"I={index} W={word}" for index, word in enumerate(words)),
        arcs="\n".join(f"J={index} S={s} E={e} l={weight:.9g}" for index, (s, e, weight) in enumerate(arcs)),
    )


def _reached(first: int, source: Ints, target: Ints, size: int) -> Bools:
    reached = np.arange(size) == first
    while (new := reached[source] & ~reached[target]).any():
        reached[target[new]] = True
    return reached
