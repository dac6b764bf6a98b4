"""Dynamic time warping."""

import numpy as np

from emaflow.core.arrays import Singles
from emaflow.core.jit import kernel


@kernel
def warped_distance(costs: Singles) -> float:
    """The least mean cost of a path from corner to corner. A diagonal step counts twice."""
    rows, columns = costs.shape
    totals = np.full(columns + 1, np.inf)
    for row in range(rows):
        diagonal = 0.0 if row == 0 else np.inf
        for column in range(columns):
            cost = costs[row, column]
            best = min(diagonal + cost, totals[column], totals[column + 1]) + cost
            diagonal, totals[column + 1] = totals[column + 1], best
    return float(totals[columns] / (rows + columns))
