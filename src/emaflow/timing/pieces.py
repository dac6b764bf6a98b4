"""A long recording is aligned in pieces, so that time and memory grow only with its length."""

from collections.abc import Callable, Iterator

import numpy as np

from emaflow.arrays import Floats
from emaflow.timing.chain import Chain, Posterior, posterior

_WINDOW = 1200  # frames


def piecewise(
    chain: Chain, frames: int, score: Callable[[slice], Floats]
) -> Iterator[tuple[slice, slice, Posterior]]:
    """Yield the segments, the frames and the posterior of each piece. Pieces may share a long segment.

    Args:
        score: Gives the scores of a span of frames.
    """
    needed = np.append(chain.shortest[::-1].cumsum()[::-1], 0)  # frames, from each segment to the end
    first = start = 0
    while frames - start > _WINDOW:
        scores = score(slice(start, start + _WINDOW))
        ahead = slice(first, int(np.searchsorted(-needed, _WINDOW - needed[first], "right")))
        done = int(np.searchsorted(-needed[first:], start + _WINDOW - frames))
        ended, begun, cut = _cut(posterior(chain[ahead], scores, done), len(chain.units) - first)
        segments = slice(first, first + ended)
        yield segments, slice(start, start + cut), posterior(chain[segments], scores[:, :, :cut])
        first, start = first + begun, start + cut
    yield slice(first, None), slice(start, frames), posterior(chain[first:], score(slice(start, frames)))


def _cut(window: Posterior, segments_left: int) -> tuple[int, int, int]:
    """The number of segments before a cut in the window's middle, the first one after it, and its frame."""
    earliest, latest = _WINDOW // 3, 3 * _WINDOW // 4
    # Some phone must be left to fill the later frames: the last segment may be a pause that cannot.
    middle = window.starts[: segments_left - 1, earliest:latest]
    if middle.size and middle.max() > 0.05:
        segment, frame = np.unravel_index(middle.argmax(), middle.shape)
        return int(segment), int(segment), earliest + int(frame)
    spanning = int(np.searchsorted(window.durations.cumsum(), _WINDOW // 2))
    return spanning + 1, spanning, _WINDOW // 2
