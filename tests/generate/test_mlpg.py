from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from scipy.linalg import block_diag
from small_models import path_scorer, random_hmms, random_statics, transform_of, with_deltas

from emaflow.core.query import Recognition
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.generate.iterations import iterate
from emaflow.hmm.model.mlpg import generate, mlpg


def dense_solution(hmms, leaves, y):
    """Ling's eq. 26 as it is printed, without the edge frames' delta rows."""
    frames = len(leaves)
    basis = np.eye(frames * 2).reshape(-1, frames, 2)
    window = np.column_stack([with_deltas(unit).ravel() for unit in basis])

    def parts(name):
        pool = hmms.gaussians[name]
        precision = 1 / pool.variance[leaves]
        precision[[0, -1], hmms.stream(name).order :] = 0
        return pool.mean[leaves].ravel(), np.diag(precision.ravel())

    (mean_x, inverse_x), (mean_y, inverse_y) = parts("ema"), parts("lsf")
    a = block_diag(*(transform_of(hmms, leaf) for leaf in leaves))
    left = window.T @ (inverse_x + a.T @ inverse_y @ a) @ window
    right = window.T @ (inverse_x @ mean_x + a.T @ inverse_y @ (y.ravel() - mean_y))
    return np.linalg.solve(left, right).reshape(frames, 2)


def case(seed, phones, longest):
    rng = np.random.default_rng(seed)
    hmms, units = random_hmms(rng, dependent=True)
    path = Recognition(rng.integers(3, size=phones), rng.integers(1, longest + 1, size=(phones, 2)))
    return hmms, units, path, random_statics(rng, path.durations.sum())


@pytest.mark.parametrize(("phones", "longest"), [(1, 1), (1, 2), (2, 1), (3, 4), (8, 6)])
def test_eq_26_equals_a_dense_solve_and_without_transforms_plain_mlpg(phones, longest):
    hmms, units, path, statics = case(phones, phones, longest)
    y = with_deltas(statics["lsf"])
    leaves = np.repeat(units.leaves["ema"][path.units].ravel(), path.durations.ravel())
    assert generate(hmms, units, path, y) == pytest.approx(dense_solution(hmms, leaves, y), abs=1e-9)

    zero = replace(hmms, dependency=replace(hmms.dependency, blocks=0 * hmms.dependency.blocks))
    plain = mlpg(hmms.gaussians["ema"].mean[leaves], hmms.gaussians["ema"].variance[leaves], 3)
    assert generate(zero, units, path, y) == pytest.approx(plain, abs=1e-9)
    assert plain == pytest.approx(dense_solution(zero, leaves, y), abs=1e-9)


@pytest.mark.parametrize("windows", [1, 2, 3])
@pytest.mark.parametrize("frames", [1, 2, 50])
def test_a_constant_mean_holds_to_the_edges(frames, windows):
    mean = np.tile([50.0, 0, 0][:windows], (frames, 1))
    assert mlpg(mean, np.ones_like(mean), windows) == pytest.approx(np.full((frames, 1), 50))


@pytest.mark.parametrize("variances", [(1e6, 1e-6, 1e-6), (1e-6, 1e6, 1e6), (1e12, 1e-12, 1e-12)])
def test_variances_many_orders_apart_give_a_sensible_track(variances):
    mean = np.column_stack([np.random.default_rng(0).uniform(40, 60, 500), np.zeros((500, 2))])
    track = mlpg(mean, np.tile(variances, (500, 1)), 3)
    assert ((track >= 39.9) & (track <= 60.1)).all()


@pytest.mark.parametrize("seed", range(8))
def test_the_joint_probability_never_falls_between_generation_and_realignment(seed):
    hmms, units, path, statics = case(seed, 10, 8)
    heard = {name: statics[name] for name in ("lsf", "f0")}
    scores, scorer = [], None
    for (track,), (durations,) in islice(iterate(hmms, units, BuiltinEngine(), [path], [heard]), 6):
        if scorer:
            scores.append(scorer(path.units, durations.ravel()))
        scorer = path_scorer(hmms, heard | {"ema": track}, drop_edge_deltas=True)
        scores.append(scorer(path.units, durations.ravel()))
    assert np.diff(scores).min() > -1e-3
    assert scores[-1] > scores[0] + 1
