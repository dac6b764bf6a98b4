"""Time the "lsf" features beside pyworld at its defaults and pysptk's frame-by-frame analysis."""

import time
from collections.abc import Sequence

import numpy as np
import pysptk
import pyworld
from threadpoolctl import threadpool_limits

from emaflow.core.arrays import Floats, Singles
from emaflow.features.extract import acoustic_features
from emaflow.features.floor import floored
from emaflow.features.level import RATE_HZ, normalise
from emaflow.features.lsf import ORDER, WARP
from emaflow.features.world import loud_enough_for_voice


def reference_lsf(power: Floats) -> Floats:
    """pysptk's LSFs and log gain for one power spectrum."""
    # mgcep wants the whole circle of frequencies.
    circle = np.concatenate([power, power[-2:0:-1]])
    lpc = pysptk.mgcep(circle, ORDER, WARP, -1.0, num_recursions=len(power) - 2, min_det=0, itype=4, otype=4)
    return np.roll(pysptk.lpc2lsp(lpc, numsp=512, loggain=True), -1)


def reference_features(samples: Floats) -> dict[str, Singles]:
    """What `acoustic_features(samples, "lsf")` stands in for, with the same level, floor and voicing gate."""
    samples = normalise(samples)
    f0, times = pyworld.dio(samples, RATE_HZ)
    f0 = pyworld.stonemask(samples, f0, times, RATE_HZ) * loud_enough_for_voice(samples)[: len(f0)]
    envelope = floored(pyworld.cheaptrick(samples, f0, times, RATE_HZ))
    return {
        "lsf": np.array([reference_lsf(power) for power in envelope], np.float32),
        "f0": np.log(np.where(f0 > 0, f0, np.nan))[:, None].astype(np.float32),
    }


def compare(recordings: Sequence[Floats]) -> dict[str, float]:
    """CPU seconds of the two on the same 16 kHz recordings, taken in turn, and how their values differ."""
    acoustic_features(recordings[0], "lsf")  # compiles or loads the kernels
    ours, theirs, our_s, their_s = [], [], 0.0, 0.0
    with threadpool_limits(1):
        for samples in recordings:
            start = time.process_time()
            ours.append(acoustic_features(samples, "lsf"))
            middle = time.process_time()
            theirs.append(reference_features(samples))
            our_s, their_s = our_s + middle - start, their_s + time.process_time() - middle
    lsf, their_lsf, f0, their_f0 = (
        np.concatenate([features[stream] for features in side])
        for stream in ("lsf", "f0")
        for side in (ours, theirs)
    )
    return {
        "audio_s": sum(map(len, recordings)) / RATE_HZ,
        "cpu_s": our_s,
        "reference_cpu_s": their_s,
        "speedup": their_s / our_s,
        "median_lsf_difference_in_sd": float(np.median(np.abs(lsf - their_lsf) / their_lsf.std(axis=0))),
        "voicing_agreement": float(np.mean(np.isnan(f0) == np.isnan(their_f0))),
        "median_f0_difference": float(np.nanmedian(np.abs(f0 - their_f0))),
    }
