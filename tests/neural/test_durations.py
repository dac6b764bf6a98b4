from itertools import combinations

import numpy as np
import pytest

from emaflow.core.transcript import Transcript
from emaflow.neural.duration_model import PhoneDurationModel, fit_duration_model, smoothed_over_timing
from emaflow.neural.oracle import closest_path

PHONES = Transcript(("sil", "a", "b", "a", "sil", "b", "a", "sil"))
MODEL = PhoneDurationModel(
    np.zeros(1), np.ones(1), np.log([0.1, 0.3, 0.2, 0.4]), np.array([0.1, 0.15, 0.1, 0.05]), 0.06
)
FEATURES = np.linspace(-0.3, 0.3, 8)[:, None]


@pytest.mark.parametrize("duration_s", [0.01, 0.5, 2.0, 900.0])
def test_phones_fill_any_given_length(duration_s):
    boundaries, _ = MODEL.times(FEATURES, PHONES, duration_s, 1.0)
    assert boundaries[[0, -1]] == pytest.approx([0, duration_s])
    assert (np.diff(boundaries) > 0).all()


def test_timing_uncertainty_matches_sampled_utterances_of_that_length():
    boundaries, uncertainty = MODEL.times(FEATURES, PHONES, None, 1.0)
    rng = np.random.default_rng(0)
    own = rng.normal(size=(200_000, 8)) * MODEL.spread[[1, 0, 0, 0, 2, 0, 0, 3]]
    shared = rng.normal(size=(200_000, 1)) * MODEL.tempo_spread * PHONES.is_speech
    ends = (np.diff(boundaries) * (1 + own + shared)).cumsum(axis=1)
    matching = ends[np.abs(ends[:, -1] - boundaries[-1]) < 0.003]
    np.testing.assert_allclose(uncertainty[1:], matching.std(axis=0), atol=0.002)


def test_fitting_recovers_the_durations_behind_a_sample():
    rng = np.random.default_rng(0)
    features, timed = rng.normal(size=(400, 8, 1)), []
    for values in features:
        logs = np.log([0.3, 0.1, 0.1, 0.1, 0.2, 0.1, 0.1, 0.4]) + 0.3 * values[:, 0] * PHONES.is_speech
        timed.append(Transcript(PHONES.phones, np.r_[0, np.exp(logs + rng.normal(0, 0.1, 8)).cumsum()]))
    duration_model = fit_duration_model(list(features), timed, list(map(str, range(400))))
    assert duration_model.slopes == pytest.approx([0.3], abs=0.02)
    assert np.exp(duration_model.log_mean) == pytest.approx([0.1, 0.3, 0.2, 0.4], rel=0.03)


def test_smoothing_spares_certain_times_and_never_flattens_syllables():
    wave = np.sin(2 * np.pi * 2.5 * np.arange(400) / 100)[:, None]
    ends = np.array([0.0, 4.0])
    np.testing.assert_allclose(smoothed_over_timing(wave, ends, np.zeros(2)), wave, atol=1e-12)
    assert 0.75 < smoothed_over_timing(wave, ends, np.full(2, 10.0)).std() / wave.std() < 0.95


def test_natural_durations_give_the_least_squared_error_of_all_paths():
    rng = np.random.default_rng(0)
    targets, positions, units = rng.normal(size=(3, 5, 2)), rng.normal(size=(14, 2)), np.array([2, 0])

    def error(durations):
        return ((np.repeat(targets[units].reshape(10, 2), durations, axis=0) - positions) ** 2).sum()

    best = min((np.diff([0, *cuts, 14]) for cuts in combinations(range(1, 14), 9)), key=error)
    found, too_short = (closest_path(targets[units], positions[:count]) for count in (14, 9))
    assert found.ravel().tolist() == best.tolist()
    assert too_short is None
