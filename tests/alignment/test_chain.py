from itertools import product

import numpy as np
import pytest

from emaflow.alignment.chain import Chain, log_likelihood, posterior


def every_path(chain, frames, done):
    """Each way to fill the frames, as (length, stretch) for each segment passed."""
    choices = [
        [(d, extra) for d in np.flatnonzero(np.isfinite(row)) for extra in range(frames - d + 1 if d else 1)]
        for row in chain.lengths
    ]
    for count in range(done, len(choices) + 1):
        yield from (path for path in product(*choices[:count]) if sum(map(sum, path)) == frames)


@pytest.mark.parametrize(("frames", "done"), [(6, 3), (7, 3), (13, 3), (12, 1)])
def test_posterior_sums_every_path(frames, done):
    rng = np.random.default_rng(frames)
    lengths = rng.normal(size=(3, 7))
    lengths[:, 1:3] = lengths[[0, 2], 0] = lengths[1, 5] = -np.inf
    chain = Chain(np.array([1, 0, 1]), lengths, rng.uniform(-2, 0, 3))
    scores = rng.normal(size=(2, 3, frames))

    total, durations, skips, occupancy = 0.0, np.zeros(3), np.zeros(3), np.zeros_like(scores)
    for path in every_path(chain, frames, done):
        log_weight, cells = 0.0, []
        for n, (d, extra) in enumerate(path):
            log_weight += lengths[n, d] + extra * chain.stretch[n]
            edge = round(d / 3)
            cells += [
                (chain.units[n], part) for part in np.repeat([0, 1, 2], [edge, d - 2 * edge, edge + extra])
            ]
        cells = (*np.transpose(cells), np.arange(frames))
        weight = np.exp(log_weight + scores[cells].sum())
        total += weight
        occupancy[cells] += weight
        durations[: len(path)] += weight * np.sum(path, axis=1)
        skips[: len(path)] += weight * (np.sum(path, axis=1) == 0)

    if done == 3:
        assert log_likelihood(chain, scores) == pytest.approx(np.log(total), abs=1e-4)
    found = posterior(chain, scores, done)
    assert found.durations == pytest.approx(durations / total, abs=1e-4)
    assert found.skips == pytest.approx(skips / total, abs=1e-4)
    assert found.occupancy == pytest.approx(occupancy / total, abs=1e-4)
