"""From audio to the acoustic streams of a feature set."""

from emaflow.core.arrays import Floats, Singles
from emaflow.features.level import normalise
from emaflow.features.mel import mfcc


def acoustic_features(samples: Floats, feature_set: str) -> dict[str, Singles]:
    """The static values of each stream, (frames, order), from 16 kHz mono samples at any level.

    "lsf" gives "lsf" (40 warped LSFs in radians, then log gain) and "f0" (log Hz, NaN where unvoiced).
    "mfcc" gives "mfcc" (12 cepstra, then log energy).
    """
    if feature_set == "mfcc":
        return {"mfcc": mfcc(normalise(samples))}
    if feature_set == "lsf":
        from emaflow.features.world import lsf_and_f0  # WORLD and numba are slow to import

        return lsf_and_f0(normalise(samples))
    raise ValueError(f"unknown feature set {feature_set!r}")
