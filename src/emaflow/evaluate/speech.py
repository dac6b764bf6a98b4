"""Which frames of a recording count as speech."""

import numpy as np

from emaflow.core.arrays import Bools, Floats, Ints
from emaflow.corpus.records import Recording
from emaflow.formats.audio import SPEECH_RATE_HZ

SPEECH_RANGE_DB = 30.0
BLOCKS_PER_S = 100
BLOCK_SAMPLES = SPEECH_RATE_HZ // BLOCKS_PER_S


def phone_at(boundaries: Floats, times: Floats) -> Ints:
    """The index of the phone that holds each time, or -1."""
    index = np.searchsorted(boundaries, times, side="right") - 1
    return np.where(index < len(boundaries) - 1, index, -1)


def speech_mask(recording: Recording, times: Floats) -> Bools:
    """Mark speech by the labels where they are timed, else from the first loud block to the last."""
    transcript = recording.transcript
    if transcript is not None and transcript.boundaries is not None:
        index = phone_at(transcript.boundaries, times)
        return (index >= 0) & transcript.is_speech[index]
    samples = recording.samples()
    blocks = samples[: len(samples) // BLOCK_SAMPLES * BLOCK_SAMPLES].reshape(-1, BLOCK_SAMPLES)
    power = (blocks**2).mean(axis=1)
    loud = np.flatnonzero(power > power.max(initial=0) * 10 ** (-SPEECH_RANGE_DB / 10))
    if not len(loud):
        return np.zeros(len(times), bool)
    return (times >= loud[0] / BLOCKS_PER_S) & (times <= (loud[-1] + 1) / BLOCKS_PER_S)
