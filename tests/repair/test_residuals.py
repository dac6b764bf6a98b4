import numpy as np
import pytest

from emaflow.repair.residuals import Residuals, anchors_of, fit_residuals


def covariance(times, brief=1.0, lasting=0.5):
    distance = 5**0.5 * np.abs(times[:, None] - times) / 0.08
    return brief * (1 + distance + distance**2 / 3) * np.exp(-distance) + lasting


@pytest.mark.parametrize("known", [0, 1, 7])
def test_conditioning_equals_that_by_the_joint_precision(known):
    rng = np.random.default_rng(known)
    times, errors = rng.permutation(np.arange(12) * 0.03), rng.normal(size=(known, 2))
    variances = np.tile([0, 0, 0, 0, 1.0, 0, 0, 0, 0, 0.5], (2, 1))
    residuals = Residuals(variances, np.array([1.0, 0]), np.ones(2))
    mean, deviation = residuals.given(errors, np.full(2, 0.1), times, np.ones(12))

    joint = covariance(times) + 0.01 * np.eye(12)
    precision = np.linalg.inv(joint)
    rest = np.linalg.inv(precision[known:, known:])
    assert mean == pytest.approx(-rest @ precision[known:, :known] @ errors, abs=1e-4)
    size = (10 + np.trace(errors.T @ np.linalg.inv(joint[:known, :known]) @ errors) / 2) / (10 + known)
    assert deviation[:, 0] ** 2 == pytest.approx(size * (np.diag(rest) - 0.01) + 0.01, rel=1e-3)


def test_intervals_hold_nine_tenths_of_a_known_process_in_gaps_of_any_length():
    rng = np.random.default_rng(0)
    times = np.arange(150) * 0.02
    runs = np.linalg.cholesky(covariance(times) + 1e-9 * np.eye(150)) @ rng.normal(size=(400, 150, 2))
    residuals = fit_residuals(np.vstack(runs[:200]), np.ones(200 * 150), np.repeat(np.arange(1, 201), 150))
    for first, stop in ((70, 75), (60, 80), (0, 40), (0, 150)):
        anchors = anchors_of(times, np.r_[:first, stop:150], first, stop)
        rows, covered = np.r_[anchors, first:stop], []
        for run in runs[200:]:
            mean, deviation = residuals.given(run[anchors], np.zeros(2), times[rows], np.ones(len(rows)))
            covered.append(np.abs(run[first:stop] - mean) < deviation * residuals.quantile)
        assert np.mean(covered) == pytest.approx(0.9, abs=0.04)
