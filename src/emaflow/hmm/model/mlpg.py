"""Maximum-likelihood parameter generation (Tokuda et al. 2000; Ling 2010, eq. 26).

As in HTS, the delta and delta-delta rows of the first and last frames are dropped.
"""

import numpy as np
from scipy.linalg import solveh_banded

from emaflow.core.arrays import Floats, Ints, Singles
from emaflow.core.jit import kernel
from emaflow.core.query import Recognition
from emaflow.features.streams import EMA, WINDOWS
from emaflow.hmm.model.hmms import Hmms, Units

_VARIANCE_RANGE = 1e-10  # past this, a Cholesky factorisation in float64 may break down


def generate(hmms: Hmms, units: Units, path: Recognition, dependent: Singles | None = None) -> Floats:
    """The likeliest (frames, channels) EMA along a path.

    Args:
        dependent: The (frames, width) observations of the dependent stream, if the HMMs have one.
    """
    stream = hmms.stream(EMA)
    ema = hmms.gaussians[EMA][units.leaves[EMA][path.units].ravel()]
    state_of_frame = np.repeat(np.arange(path.durations.size), path.durations.ravel())
    if hmms.dependency is None or dependent is None:
        return mlpg(ema.mean[state_of_frame], ema.variance[state_of_frame], stream.windows)

    leaves = units.leaves[hmms.dependency.stream][path.units].ravel()
    spectrum = hmms.gaussians[hmms.dependency.stream][leaves]
    by_window = (-1, stream.windows, stream.order)
    precision = (1 / ema.variance).reshape(by_window)[..., None] * np.eye(stream.order)
    pull = (ema.mean / ema.variance).reshape(by_window)[state_of_frame]
    transforms = hmms.dependency.transposed, hmms.dependency.of_leaf[leaves]
    _add_dependency(*transforms, spectrum.mean, spectrum.variance, dependent, state_of_frame, precision, pull)
    return _solve(precision, state_of_frame, pull, len(pull))


@kernel
def _add_dependency(
    transposed: Singles,
    transform: Ints,
    mean: Floats,
    variance: Floats,
    dependent: Singles,
    state_of_frame: Ints,
    precision: Floats,
    pull: Floats,
) -> None:
    """Add A' U^-1 A to each state's precision, and A' U^-1 (y - M) to each frame's pull."""
    _, windows, channels, order = transposed.shape
    weighted, residual = np.empty((channels, order)), np.empty(order)
    for window in range(windows):
        start = window * order
        for frame, state in enumerate(state_of_frame):
            if frame == 0 or state != state_of_frame[frame - 1]:
                for row in range(channels):
                    for d in range(order):
                        weight = transposed[transform[state], window, row, d]
                        weighted[row, d] = weight / variance[state, np.uint64(start + d)]
                    for column in range(channels):
                        total = 0.0
                        for d in range(order):
                            total += weighted[row, d] * transposed[transform[state], window, column, d]
                        precision[state, window, row, column] += total
            for d in range(order):
                residual[d] = dependent[frame, np.uint64(start + d)] - mean[state, np.uint64(start + d)]
            for row in range(channels):
                total = 0.0
                for d in range(order):
                    total += weighted[row, d] * residual[d]
                pull[frame, window, row] += total


def mlpg(mean: Floats, variance: Floats, windows: int) -> Floats:
    """Plain MLPG from each frame's (frames, windows * channels) Gaussian to (frames, channels)."""
    frames = len(mean)
    # Channels are independent, so they go end to end as one scalar sequence.
    mean, variance = (part.reshape(frames, windows, -1).transpose(2, 0, 1) for part in (mean, variance))
    precision = 1 / np.maximum(variance, _VARIANCE_RANGE * variance[:, :, :1].max(axis=1, keepdims=True))
    centre = np.zeros((len(mean), 1, windows))
    centre[:, 0, 0] = mean[:, :, 0].mean(axis=1)
    pull = ((mean - centre) * precision).reshape(-1, windows, 1)
    solved = _solve(
        np.ascontiguousarray(precision).reshape(-1, windows, 1, 1), np.arange(len(pull)), pull, frames
    )
    return solved.reshape(-1, frames).T + centre[:, 0, 0]


def _solve(precision: Floats, row_of_frame: Ints, pull: Floats, length: int) -> Floats:
    """Solve the block-pentadiagonal (W' P W) x = W' b, for sequences of `length` frames laid end to end.

    Args:
        precision: (rows, windows, size, size), the blocks of P.
        pull: (frames, windows, size), the vector b.
    """
    frames, _, size = pull.shape
    band, right = np.zeros((frames, size, 3 * size)), np.zeros((frames, size))
    _fill_band(precision, row_of_frame, np.ascontiguousarray(pull), length, WINDOWS, band, right)
    lower = band.reshape(frames * size, -1).T
    return solveh_banded(lower, right.ravel(), overwrite_ab=True, lower=True).reshape(frames, size)


@kernel
def _fill_band(
    precision: Floats,
    row_of_frame: Ints,
    pull: Floats,
    length: int,
    weights: Floats,
    band: Floats,
    right: Floats,
) -> None:
    """Sum W' b, and each column of W' P W from its diagonal down, as LAPACK stores them."""
    frames, windows, size = pull.shape
    for frame in range(frames):
        row, is_edge = row_of_frame[frame], frame % length in (0, length - 1)
        for window in range(1 if is_edge else windows):
            for tap in range(3):
                if not weights[window, tap]:
                    continue
                at = frame + tap - 1
                for column in range(size):
                    right[at, column] += weights[window, tap] * pull[frame, window, column]
                for later in range(tap, 3):
                    weight, start = weights[window, tap] * weights[window, later], (later - tap) * size
                    for column in range(size if weight else 0):
                        for below in range(np.uint64(max(column - start, 0)), np.uint64(size)):
                            place = np.uint64(start - column) + below
                            band[at, column, place] += weight * precision[row, window, column, below]
