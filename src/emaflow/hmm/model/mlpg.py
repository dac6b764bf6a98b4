"""Maximum-likelihood parameter generation (Tokuda et al. 2000; Ling 2010, eq. 26).

As in HTS, the delta and delta-delta rows of the first and last frames are dropped.
"""

import numpy as np
from scipy.linalg import solveh_banded

from emaflow.core.arrays import Floats, Ints, Singles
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
    spectrum = hmms.gaussians[hmms.dependency.stream]
    by_window = (-1, stream.windows, stream.order)
    precision = (1 / ema.variance).reshape(by_window)[..., None] * np.eye(stream.order)
    pull = (ema.mean / ema.variance).reshape(by_window)[state_of_frame]
    ends = np.cumsum(path.durations.ravel())
    for state, (leaf, start, end) in enumerate(zip(leaves, ends - path.durations.ravel(), ends, strict=True)):
        transform = hmms.dependency.blocks[hmms.dependency.of_leaf[leaf]]
        weighted = transform / spectrum.variance[leaf].reshape(stream.windows, -1, 1)
        precision[state] += transform.swapaxes(1, 2) @ weighted
        residual = (dependent[start:end] - spectrum.mean[leaf]).reshape(end - start, stream.windows, -1)
        pull[start:end] += (residual.swapaxes(0, 1) @ weighted).swapaxes(0, 1)
    return _solve(precision, state_of_frame, pull, len(pull))


def mlpg(mean: Floats, variance: Floats, windows: int) -> Floats:
    """Plain MLPG from each frame's (frames, windows * channels) Gaussian to (frames, channels)."""
    frames = len(mean)
    # Channels are independent, so they go end to end as one scalar sequence.
    mean, variance = (part.reshape(frames, windows, -1).transpose(2, 0, 1) for part in (mean, variance))
    precision = 1 / np.maximum(variance, _VARIANCE_RANGE * variance[:, :, :1].max(axis=1, keepdims=True))
    centre = np.zeros((len(mean), 1, windows))
    centre[:, 0, 0] = mean[:, :, 0].mean(axis=1)
    pull = ((mean - centre) * precision).reshape(-1, windows, 1)
    solved = _solve(precision.reshape(-1, windows, 1, 1), np.arange(len(pull)), pull, frames)
    return solved.reshape(-1, frames).T + centre[:, 0, 0]


def _solve(precision: Floats, row_of_frame: Ints, pull: Floats, length: int) -> Floats:
    """Solve the block-pentadiagonal (W' P W) x = W' b, for sequences of `length` frames laid end to end.

    Args:
        precision: (rows, windows, size, size), the blocks of P.
        pull: (frames, windows, size), the vector b.
    """
    frames, windows, size = pull.shape
    is_inner = np.isin(np.arange(frames) % length, (0, length - 1), invert=True)
    # Each frame's columns of the matrix, from its diagonal block down; with a spare frame at either end.
    columns = np.zeros((frames + 2, size, 3, size))
    right = np.zeros((frames + 2, size))
    for window, weights in enumerate(WINDOWS[:windows]):
        blocks, vectors = precision[row_of_frame, window], pull[:, window]
        if window:
            blocks[~is_inner], vectors = 0, vectors * is_inner[:, None]
        taps = np.flatnonzero(weights)
        for tap in taps:
            right[tap : tap + frames] += weights[tap] * vectors
            for later in taps[taps >= tap]:
                columns[tap : tap + frames, :, later - tap] += weights[tap] * weights[later] * blocks
    band = columns[1:-1].reshape(frames, size, 3 * size)
    for column in range(1, size):  # LAPACK wants each column to start on the diagonal
        band[:, column, :-column] = band[:, column, column:]
        band[:, column, -column:] = 0
    lower = band.reshape(frames * size, -1).T
    return solveh_banded(lower, right[1:-1].ravel(), overwrite_ab=True, lower=True).reshape(frames, size)
