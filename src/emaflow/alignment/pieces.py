"""A long recording is aligned in pieces, so that time and memory grow only with its length."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from emaflow.alignment.acoustic_model import AcousticModel
from emaflow.alignment.chain import Chain, Posterior, posterior
from emaflow.core.arrays import Floats

_WINDOW = 1200  # frames


@dataclass(frozen=True, eq=False)
class Expectation:
    """Means over all alignments.

    Attributes:
        durations: (segments,), in frames.
        skips: (segments,), the probability of being left out.
        sums: (units, PARTS, features), of the frames that each part takes.
    """

    durations: Floats
    skips: Floats
    sums: Floats


def expect(
    chain: Chain, acoustic_model: AcousticModel, features: Floats, acoustic_scale: float
) -> Expectation:
    """Align a chain to frames that are enough for it."""
    durations, skips = np.zeros(len(chain.units)), np.ones(len(chain.units))
    sums = np.zeros_like(acoustic_model.weights)
    for segments, frames in _pieces(chain, acoustic_model, features, acoustic_scale):
        piece = posterior(chain[segments], acoustic_model.scores(features[frames], acoustic_scale))
        durations[segments] += piece.durations
        skips[segments] *= piece.skips
        sums += piece.occupancy @ features[frames]
    return Expectation(durations, skips, sums)


def _pieces(
    chain: Chain, acoustic_model: AcousticModel, features: Floats, acoustic_scale: float
) -> Iterator[tuple[slice, slice]]:
    """The segments and the frames of each piece. A long segment may end one piece and begin the next."""
    least = np.append(0, chain.shortest.cumsum())  # the frames needed before each segment
    first = start = 0
    while (beyond := len(features) - start - _WINDOW) > 0:
        # The window may end after any segment that it can reach, if the rest still fit beyond it.
        reach = int(np.searchsorted(least, least[first] + _WINDOW, "right"))
        done = max(int(np.searchsorted(least, least[-1] - beyond)) - first, 0)
        scores = acoustic_model.scores(features[start : start + _WINDOW], acoustic_scale)
        ended, begun, cut = _cut(posterior(chain[first:reach], scores, done))
        yield slice(first, first + ended), slice(start, start + cut)
        first, start = first + begun, start + cut
    yield slice(first, None), slice(start, None)


def _cut(window: Posterior) -> tuple[int, int, int]:
    """Cut at the surest boundary in the window's middle, or else inside the segment that spans it.

    Returns the number of segments before the cut, the first segment after it, and its frame.
    """
    earliest, latest = _WINDOW // 3, 3 * _WINDOW // 4
    middle = window.starts[:, earliest:latest]
    if middle.max() > 0.01:
        segment, frame = np.unravel_index(middle.argmax(), middle.shape)
        return int(segment), int(segment), earliest + int(frame)
    spanning = int(np.searchsorted(window.durations.cumsum(), _WINDOW // 2))
    return spanning + 1, spanning, _WINDOW // 2
