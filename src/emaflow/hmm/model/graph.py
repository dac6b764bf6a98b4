"""What a recogniser may hear."""

from dataclasses import dataclass

from emaflow.core.arrays import Floats, Ints

START, END = 0, 1
JUNCTION = -1


@dataclass(frozen=True, eq=False)
class DecodingGraph:
    """A graph of units, and of junctions that take no time.

    Paths run from the junction `START`, which no arc enters, to the junction `END`, which none leaves.
    No arc joins two junctions.

    Attributes:
        unit: (nodes,), the unit at each node, or `JUNCTION`.
        source, target: (arcs,), nodes.
        log_weight: (arcs,), in nats, added to the path's score as it is.
    """

    unit: Ints
    source: Ints
    target: Ints
    log_weight: Floats
