"""Each engine against what the real binaries made of the same work."""

import numpy as np
import pytest
from hts import outputs
from hts.recorded import GENERATED_UTTERANCES, TREE_STATE, hts_engine, needs_hts, recorded, work
from hts.work import LAYOUTS

from emaflow.features.streams import Stream
from emaflow.hmm.engines.builtin.chain import posteriors
from emaflow.hmm.engines.builtin.densities import Scorer
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.interface import Utterance
from emaflow.hmm.generate.iterations import iterate
from emaflow.hmm.model.hmms import Gaussians, Hmms, Units

each_layout = pytest.mark.parametrize("layout", LAYOUTS)


@pytest.fixture(scope="module", params=["builtin", pytest.param("hts", marks=needs_hts)])
def engine(request):
    return BuiltinEngine(threads=1) if request.param == "builtin" else hts_engine()


@each_layout
@pytest.mark.parametrize("step", outputs.TRAINING_STEPS)
def test_gaussians_agree_within_a_thousandth_of_a_deviation(engine, layout, step):
    expected = recorded(layout).training[step]
    actual = outputs.TRAINING_STEPS[step](engine, work(layout))
    distances = outputs.distances(actual, expected)
    assert len(distances) >= 30
    assert distances.max() <= 0.001
    assert actual.stay == pytest.approx(expected.stay, abs=0.002)
    assert actual.log_likelihood == pytest.approx(expected.log_likelihood, rel=1e-5)
    for name, estimates in expected.estimates.items():
        assert actual.estimates[name].frames[estimates.rows] == pytest.approx(estimates.frames, 1e-3, 0.02)


@each_layout
def test_viterbi_boundaries_are_identical(engine, layout):
    same = outputs.same_boundaries(outputs.aligned(engine, work(layout)), recorded(layout).durations)
    assert same.mean() >= 0.999


@each_layout
def test_decoded_units_and_durations_are_identical(engine, layout):
    pairs = zip(outputs.decoded(engine, work(layout)), recorded(layout).recognitions, strict=True)
    assert all(outputs.same_record(*pair) for pair in pairs)


@each_layout
def test_trajectories_agree_within_a_micrometre(engine, layout):
    actual = outputs.generated(engine, work(layout), GENERATED_UTTERANCES)
    np.testing.assert_allclose(actual, recorded(layout).trajectories, rtol=0, atol=0.001)


@pytest.mark.parametrize("kind", outputs.TREE_KINDS)
def test_trees_are_identical(engine, kind):
    expected = recorded("ling").trees[kind]
    assert expected.leaves > 3
    assert outputs.same_record(outputs.tree(engine, work("ling"), kind, TREE_STATE), expected)


def test_the_builtin_engine_widens_a_beam_that_loses_the_path():
    # The middle phone fits its one frame 1800 nats worse than the last phone does, and no other at all.
    values = np.float32([0] * 20 + [10.6] + [5] * 20)[:, None]
    gaussians = Gaussians(np.array([[0.0], [10], [5]]), np.array([[1], [1e-4], [25]]), np.full(1, 1e-4))
    hmms = Hmms((Stream("ema", 1, 1),), {"ema": gaussians}, np.full((3, 1), 0.5))
    units = Units({"ema": np.arange(3)[:, None]}, np.arange(3))
    scorer = Scorer(hmms)
    densities = scorer.densities({"ema": np.arange(3)})
    assert posteriors(densities, hmms.stay.ravel(), scorer.observe({"ema": values}), beam=1500) is None
    utterance = Utterance("", {"ema": values}, np.arange(3))
    statistics = BuiltinEngine(beam=1500).accumulate(hmms, units, [utterance])
    assert statistics.occupancy.ravel() == pytest.approx([20, 1, 20], abs=0.01)


def test_trajectories_without_delta_deltas_do_not_zigzag(engine):
    def reversals(tracks):
        steps = [np.diff(track, axis=0) for track in tracks]
        return np.vstack([step[1:] * step[:-1] < 0 for step in steps]).mean()

    def rmse(tracks):
        return np.sqrt(
            np.mean((np.vstack(tracks) - np.vstack([u.statics["ema"] for u in w.utterances])) ** 2)
        )

    w = work("benyoussef")
    plain = engine.generate(w.hmms, w.units, w.paths)
    tracks, _ = next(iterate(w.hmms, w.units, engine, w.paths, [{}] * len(w.paths)))
    assert reversals(tracks) < 0.15 < reversals(plain)
    assert rmse(tracks) <= rmse(plain)
