from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from small_models import all_durations, path_scorer, random_hmms, random_statics, with_deltas

from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.model.update import update

CASES = pytest.mark.parametrize(
    ("frames", "models", "dependent"),
    [(2, [1], False), (7, [0], False), (6, [2, 0, 2], False), (11, [1, 0, 1], False), (10, [0, 2], True)],
)


def enumerate_paths(frames, models, dependent):
    rng = np.random.default_rng(frames)
    hmms, units = random_hmms(rng, dependent=dependent)
    utterance = Utterance("u", random_statics(rng, frames), np.array(models))
    paths, score = all_durations(frames, 2 * len(models)), path_scorer(hmms, utterance.statics)
    return hmms, units, utterance, paths, np.array([score(models, path) for path in paths])


def leaf_posteriors(units, utterance, paths, scores):
    leaves = units.leaves["ema"][utterance.units].ravel()
    weights = np.exp(scores - logsumexp(scores))
    return sum(w * np.eye(6)[np.repeat(leaves, path)] for w, path in zip(weights, paths, strict=True))


@CASES
def test_statistics_sum_over_every_path(frames, models, dependent):
    hmms, units, utterance, paths, scores = enumerate_paths(frames, models, dependent)
    found = BuiltinEngine().accumulate(hmms, units, [utterance])
    posterior = leaf_posteriors(units, utterance, paths, scores)
    assert found.log_likelihood == pytest.approx(logsumexp(scores), rel=1e-6)
    assert found.occupancy.ravel() == pytest.approx(posterior.sum(axis=0), abs=1e-3)
    assert found.visits.tolist() == np.bincount(models, minlength=3).tolist()
    values = {name: with_deltas(statics) for name, statics in utterance.statics.items()}
    for name, moments in found.moments.items():
        assert moments.total == pytest.approx(posterior.T @ np.nan_to_num(values[name]), abs=1e-3)
        assert moments.squares == pytest.approx(posterior.T @ np.nan_to_num(values[name]) ** 2, abs=5e-3)
    assert found.moments["f0"].voiced == pytest.approx(posterior.T @ np.isfinite(values["f0"]), abs=1e-3)
    if dependent:
        x, y = values["ema"].reshape(frames, 3, -1), values["lsf"].reshape(frames, 3, -1)
        assert found.cross.xy == pytest.approx(np.einsum("tl,twc,two->lwco", posterior, x, y), abs=5e-3)
        assert found.cross.xx == pytest.approx(np.einsum("tl,twc,twd->lwcd", posterior, x, x), abs=5e-3)


@CASES
def test_alignment_is_the_best_path(frames, models, dependent):
    hmms, units, utterance, paths, scores = enumerate_paths(frames, models, dependent)
    (durations,) = BuiltinEngine().align(hmms, units, [utterance])
    assert durations.ravel().tolist() == paths[scores.argmax()].tolist()


def test_initialisation_keeps_to_the_phone_boundaries():
    hmms, units, utterance, paths, scores = enumerate_paths(11, [1, 0], False)
    scores[[path[:2].sum() != 4 for path in paths]] = -np.inf
    posterior = leaf_posteriors(units, utterance, paths, scores)[:, :4]
    timed = replace(utterance, boundaries=np.array([0, 4, 11]))
    mean = BuiltinEngine().initialise(hmms, units, [timed], 1).gaussians["ema"].mean
    expected = posterior.T @ with_deltas(utterance.statics["ema"]) / posterior.sum(axis=0)[:, None]
    assert mean[:4] == pytest.approx(expected, abs=1e-3)
    assert (mean[4:] == hmms.gaussians["ema"].mean[4:]).all()


@pytest.mark.parametrize("fault", ["too short", "not a number"])
def test_an_utterance_without_a_path_is_named(fault):
    rng = np.random.default_rng(0)
    hmms, units = random_hmms(rng)
    bad = Utterance("bad", random_statics(rng, 3 if fault == "too short" else 9), np.array([0, 1]))
    if fault == "not a number":
        bad.statics["ema"][4] = np.nan
    good = Utterance("good", random_statics(rng, 9), np.array([0, 1]))
    found = BuiltinEngine().accumulate(hmms, units, [bad, good])
    assert (found.skipped, found.occupancy.sum()) == (("bad",), pytest.approx(9, abs=1e-3))
    assert [path is None for path in BuiltinEngine().align(hmms, units, [bad, good])] == [True, False]


@pytest.mark.parametrize("seed", range(5))
def test_threads_shards_and_the_tightest_beam_keep_every_frame(seed):
    rng = np.random.default_rng(seed)
    hmms, units = random_hmms(rng)
    spoken = [
        Utterance(str(i), random_statics(rng, rng.integers(100, 400)), rng.integers(3, size=50))
        for i in range(6)
    ]
    whole = update(hmms, BuiltinEngine().accumulate(hmms, units, spoken)).gaussians["lsf"]
    threaded = update(hmms, BuiltinEngine(threads=2).accumulate(hmms, units, spoken)).gaussians["lsf"]
    even, odd = (BuiltinEngine().accumulate(hmms, units, spoken[shard::2]) for shard in range(2))
    assert (whole.variance == threaded.variance).all()
    assert update(hmms, even + odd).gaussians["lsf"].variance == pytest.approx(whole.variance, rel=1e-12)
    pruned = BuiltinEngine(beam=0.1).accumulate(hmms, units, spoken)
    assert pruned.occupancy.sum() == pytest.approx(sum(len(u.statics["ema"]) for u in spoken), abs=0.1)
