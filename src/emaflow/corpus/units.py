"""Units of length, and whether positions look like a mouth in mm."""

from itertools import combinations

import numpy as np

from emaflow.core.channels import Channel
from emaflow.core.track import Track

MM_PER_UNIT = {"m": 1000.0, "cm": 10.0, "mm": 1.0, "0.1mm": 0.1, "0.01mm": 0.01, "um": 0.001}
SPAN_MM = (20.0, 400.0)
MOVEMENT_MM = (1.5, 30.0)
TELLING_S = 0.2  # in less time, a lone sensor does not move enough to show its unit


def size_of(track: Track) -> tuple[float, float]:
    """The distance between the farthest two sensors, and the standard deviation of the liveliest channel.

    A lone sensor is measured from the origin, which is usually in the head.
    """
    centres: dict[str, list[float]] = {}
    movement = 0.0
    for channel, column in zip(track.channels, track.positions.T, strict=True):
        if len(present := np.sort(column[np.isfinite(column)])):
            low, middle, high = present[(np.array([0.05, 0.5, 0.95]) * len(present)).astype(int)]
            centres.setdefault(Channel.named(channel).sensor, []).append(middle)
            movement = max(movement, (high - low) / 3.29)  # from percentiles, which a spike does not move
    distances = [
        np.linalg.norm(np.subtract(a, b)) for a, b in combinations(centres.values(), 2) if len(a) == len(b)
    ]
    from_origin = max(map(np.linalg.norm, centres.values()), default=0.0)
    return float(max(distances, default=min(from_origin, SPAN_MM[1]))), float(movement)


def is_plausible(span: float, movement: float) -> bool:
    """Tracks centred on their means have no span, so movement alone can vouch for them."""
    if span > SPAN_MM[1] or movement > MOVEMENT_MM[1]:
        return False
    return span >= SPAN_MM[0] or movement >= MOVEMENT_MM[0]


def describe_size(span: float, movement: float) -> str:
    return (
        f"the sensors lie up to {span:.3g} mm apart and move by {movement:.2g} mm (standard deviation), "
        "where about 60 mm and 4 mm are usual"
    )


UNIT_REMEDY = (
    f"Set corpus.unit in a config to the files' unit ({', '.join(MM_PER_UNIT)}), or corpus.preset. "
    "Normalised positions cannot be turned into mm."
)
