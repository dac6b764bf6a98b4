"""How much of the difference between a speaker's sessions is due to what was said in them.

A session with more open vowels has a lower jaw on average, though no sensor moved. So the frames are sorted
into classes by their sound, and the sessions' positions are compared class by class.
"""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Floats, Ints

FRAMES_PER_CLASS = 200
MOST_CLASSES = 128
MOST_FRAMES = 40_000
PASSES = 8


def content_offsets(cepstra: Sequence[Floats], movements: Sequence[Floats]) -> Floats:
    """(sessions, channels): how far each session's content puts its mean from that of the whole content.

    Args:
        cepstra: For each session, (frames, coefficients).
        movements: For each session, (frames, channels) about its mean; NaN where not measured.
    """
    stride = sum(map(len, cepstra)) // MOST_FRAMES + 1
    sessions = np.repeat(np.arange(len(cepstra)), [len(own[::stride]) for own in cepstra])
    sounds, positions = (np.vstack([own[::stride] for own in each]) for each in (cepstra, movements))
    classes = _classes(sounds / np.maximum(sounds.std(axis=0), 1e-6), sessions)
    # An additive model of class and session, fitted by turns.
    shifts = np.zeros((len(cepstra), positions.shape[1]))
    for _ in range(PASSES):
        by_class = _means(positions - shifts[sessions], classes)
        shifts = _means(positions - by_class[classes], sessions)
    return shifts[sessions].mean(axis=0) - shifts


def _classes(sounds: Floats, sessions: Ints) -> Ints:
    """k-means, with a bias for each session, since another microphone shifts all cepstra alike."""
    count = int(np.clip(len(sounds) // FRAMES_PER_CLASS, 1, MOST_CLASSES))
    plain = sounds - _means(sounds, sessions)[sessions]
    centres = plain[np.linspace(0, len(plain) - 1, count).astype(int)]
    for _ in range(PASSES):
        classes = ((centres**2).sum(axis=1) - 2 * plain @ centres.T).argmin(axis=1)
        centres = _means(plain, classes)
        plain = sounds - _means(sounds - centres[classes], sessions)[sessions]
    return classes


def _means(values: Floats, labels: Ints) -> Floats:
    """(labels, columns), without NaN; 0 where a label has no value."""
    sums, counts = (
        np.column_stack([np.bincount(labels, column) for column in each.T])
        for each in (np.nan_to_num(values), np.isfinite(values))
    )
    return sums / np.maximum(counts, 1)
