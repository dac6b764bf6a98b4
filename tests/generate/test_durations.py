import numpy as np
import pytest

from emaflow.features.streams import FEATURE_SETS
from emaflow.hmm.generate.durations import fit_total, z_scored
from emaflow.hmm.model.hmms import Gaussians


def gaussians(mean, variance):
    return Gaussians(np.array(mean, float), np.array(variance, float), np.zeros(1))


def test_a_total_is_met_in_proportion_to_the_variances():
    assert fit_total(gaussians([[4, 6], [10, 5]], [[1, 2], [4, 1]]), 41).tolist() == [[6, 10], [18, 7]]


def test_a_phone_is_filled_in_proportion_to_the_standard_deviations():
    assert z_scored(gaussians([[4, 6, 5]], [[1, 4, 9]]), np.array([27])).tolist() == [[6, 10, 11]]


def test_a_state_squeezed_to_one_frame_leaves_the_rest_to_the_others():
    assert fit_total(gaussians([[3, 10, 10]], [[100, 1, 1]]), 11).tolist() == [[1, 5, 5]]


@pytest.mark.parametrize("seed", range(30))
def test_durations_are_whole_positive_and_add_up(seed):
    rng = np.random.default_rng(seed)
    expected = gaussians(rng.uniform(0.5, 30, (7, 5)), 10 ** rng.uniform(-2, 3, (7, 5)))
    lengths = 5 + rng.integers(10 ** rng.integers(4), size=7)
    by_phone, overall = z_scored(expected, lengths), fit_total(expected, lengths.sum())
    assert by_phone.sum(axis=1).tolist() == lengths.tolist()
    assert overall.sum() == lengths.sum()
    assert min(by_phone.min(), overall.min()) >= 1


@pytest.mark.parametrize("seed", range(30))
def test_frame_boundaries_give_every_state_a_frame(seed):
    rng = np.random.default_rng(seed)
    frames = 40 + rng.integers(60)
    boundaries = FEATURE_SETS["lsf"].frame_boundaries(np.sort(rng.uniform(0, 0.5, 9)), frames)
    assert (boundaries[0], boundaries[-1]) == (0, frames)
    assert np.diff(boundaries).min() >= 5


def test_roomy_boundaries_stay_where_they_are():
    assert FEATURE_SETS["lsf"].frame_boundaries(np.array([0, 0.1, 0.125, 0.3]), 61).tolist() == [
        0,
        20,
        25,
        61,
    ]
