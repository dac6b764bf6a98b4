"""Networks for audio that was recorded as the corpus was.

They use fine details of the spectrum that any other microphone or room destroys.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from emaflow.core.arrays import Floats, Singles
from emaflow.neural.ensemble import Ensemble, member_positions
from emaflow.neural.examples import Example, hold_out, unpacked
from emaflow.neural.fitting import Plan
from emaflow.neural.network import Layers

_FOLDS = 4
_MOST_GAIN = 1.15
_PRIOR_RECORDINGS = 15
_TRUSTED = (1.0, 2.0)  # the distances up to which these networks answer alone, and at all


@dataclass(frozen=True, eq=False)
class Studio:
    """An ensemble, and how to know the recordings that it is for.

    Attributes:
        centre: The mean summary of the training recordings.
        metric: (width, width), in which nine in ten new sentences from the studio lie within 1 of `centre`.
    """

    ensemble: Ensemble
    centre: Floats
    metric: Floats

    def likeness(self, summary: Singles) -> float:
        """From 0 to 1: this ensemble's share in the answer."""
        return float(np.interp(_distances(summary - self.centre, self.metric), _TRUSTED, (1, 0)))


def fit_studio(ensemble: Ensemble, examples: Sequence[Example]) -> Studio:
    summaries = np.array([example.versions[0].summary for example in examples], np.float64)
    distances = []
    for turn in range(_FOLDS):
        trained, held = hold_out(examples, 1 / _FOLDS, turn)
        centre, metric = _gaussian(summaries[trained])
        distances.append(_distances(summaries[held] - centre, metric))
    centre, metric = _gaussian(summaries)
    return Studio(ensemble, centre, metric / max(np.quantile(np.concatenate(distances), 0.9), 1))


def with_studio_size(plan: Plan, members: Sequence[Layers], studio: Ensemble) -> Plan:
    """Scale up the movements of the networks for other recordings, to the size of the studio's.

    The less a network hears, the nearer it stays to the mean, which would pass for hypoarticulation.
    """
    wanted, found = [], []
    for number, (general, own) in enumerate(zip(members, studio.members, strict=True)):
        for example in map(plan.examples.__getitem__, plan.split(number)[1]):
            versions = [unpacked(inputs) for inputs in example.versions[:3]]
            speech = versions[0].speech
            wanted.append(member_positions([own], plan.positions, versions[0])[0, speech])
            found += [member_positions([general], plan.positions, each)[0, speech] for each in versions[-2:]]
    gain = np.vstack(wanted).std(axis=0).sum() / max(np.vstack(found).std(axis=0).sum(), 1e-6)
    scale = plan.positions.scale * np.float32(np.clip(gain, 1, _MOST_GAIN))
    return replace(plan, positions=replace(plan.positions, scale=scale))


def _gaussian(summaries: Floats) -> tuple[Floats, Floats]:
    """The mean, and the inverse of a covariance that is drawn towards its diagonal."""
    offsets = summaries - summaries.mean(axis=0)
    scatter = offsets.T @ offsets + _PRIOR_RECORDINGS * np.diag(offsets.var(axis=0) + 1e-4)
    return summaries.mean(axis=0), np.linalg.inv(scatter / (len(summaries) + _PRIOR_RECORDINGS))


def _distances(offsets: Floats, metric: Floats) -> Floats:
    """Squared, for each row."""
    return (offsets @ metric * offsets).sum(axis=-1)
