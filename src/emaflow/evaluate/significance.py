"""Confidence intervals and paired tests. The sentence is the unit, as repetitions are not independent."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from emaflow.core.arrays import Floats
from emaflow.evaluate.records import Scores
from emaflow.evaluate.sums import Pooled, Sums, channel_mean

ALPHA = 0.05
RESAMPLES = 2000
LEAST_SENTENCES = 3
AMPLE_SENTENCES = 10


@dataclass(frozen=True, eq=False)
class Resampled:
    """A condition's scores on each bootstrap sample. Conditions with the same sentences share the samples."""

    rmse: Floats
    r: Floats


def sentence_sums(scores: Scores, sums: Sums) -> Sums:
    """Add up sums by utterance into sums by sentence."""
    sentences, index = np.unique(scores.sentences, return_inverse=True)
    totals = np.zeros((len(sentences), *sums.values.shape[1:]))
    np.add.at(totals, index, sums.values)
    return Sums(totals)


@lru_cache(maxsize=256)
def resample(scores: Scores) -> Resampled:
    count = len(set(scores.sentences))
    if count < LEAST_SENTENCES:
        return Resampled(np.full(RESAMPLES, np.nan), np.full(RESAMPLES, np.nan))
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    drawn, placements = np.unique(scores.sentences, return_inverse=True)[1], scores.placements
    parts = [
        np.tensordot(draws[:, drawn[chosen]], scores.speech.values[chosen], axes=1)
        for chosen in np.equal.outer(range(len(placements.names)), placements.numbers)
    ]
    samples = Pooled(Sums(np.stack(parts, axis=1)), placements.speakers)
    return Resampled(channel_mean(samples.rmse), channel_mean(samples.r))


def interval(samples: Floats) -> tuple[float, float]:
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def interval_note(scores: Scores) -> str:
    count = len(set(scores.sentences))
    if not count or count >= AMPLE_SENTENCES:
        return ""
    outcome = "too few for intervals" if count < LEAST_SENTENCES else "too few for reliable intervals"
    return f"only {count} test sentence{'s' * (count > 1)}: {outcome}"


def paired_t_test(first: Sums, second: Sums) -> tuple[float, float]:
    """Return t and the two-sided p for the RMSEs of paired units; NaN with fewer than two."""
    from scipy.special import stdtr  # slow to import, and a run of one condition compares nothing

    differences = channel_mean(first.rmse) - channel_mean(second.rmse)
    if len(differences) < 2:
        return np.nan, np.nan
    standard_error = max(differences.std(ddof=1) / np.sqrt(len(differences)), 1e-9)
    t = float(differences.mean() / standard_error)
    return t, float(2 * stdtr(len(differences) - 1, -abs(t)))


def comparable(first: Scores, second: Scores) -> bool:
    return bool(first.utterances) and first.utterances == second.utterances


def p_value(first: Scores, second: Scores) -> float:
    """The paired test by sentence, or NaN if the two were not tested on the same utterances."""
    if not comparable(first, second):
        return np.nan
    return paired_t_test(sentence_sums(first, first.speech), sentence_sums(second, second.speech))[1]
