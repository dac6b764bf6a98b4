"""Awkward input, given to the real binaries."""

import tempfile
from dataclasses import replace

import numpy as np
import pytest
from hts import outputs
from hts.recorded import SMALL_CALLS, excerpt, hts_engine, needs_hts, recorded, small_call, too_short, work

from emaflow.core.parallel import ordered_map
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.interface import TreeTask
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.statistics import Moments
from emaflow.hmm.model.trees import Question

pytestmark = needs_hts


@pytest.fixture(scope="module")
def engine():
    return hts_engine()


@pytest.fixture
def w():
    return work("ling")


def with_nan(utterance):
    ema = utterance.statics["ema"].copy()
    ema[20] = np.nan
    return replace(utterance, statics=utterance.statics | {"ema": ema})


@pytest.mark.parametrize("spoil", [too_short, with_nan])
def test_an_utterance_without_a_path_is_named_and_adds_nothing(engine, w, spoil):
    good, bad = w.utterances[0], replace(spoil(w.utterances[1]), id='"née" à 2/3 *')
    both, alone = (engine.accumulate(w.hmms, w.units, some) for some in ([bad, good], [good]))
    assert both.skipped == (bad.id,)
    assert both.visits.tolist() == alone.visits.tolist()
    assert both.log_likelihood == alone.log_likelihood
    assert outputs.same_record(both.moments["f0"], alone.moments["f0"])
    assert [found is None for found in engine.align(w.hmms, w.units, [bad, good])] == [True, False]


@pytest.mark.parametrize("count", [0, 1])
def test_no_usable_utterance_gives_zeros(engine, w, count):
    utterances = [too_short(w.utterances[0])][:count]
    statistics = engine.accumulate(w.hmms, w.units, utterances)
    assert len(statistics.skipped) == count
    assert not statistics.occupancy.any()
    assert not any(sums.any() for sums in vars(statistics.moments["f0"]).values())
    assert engine.align(w.hmms, w.units, utterances) == [None] * count


def test_one_frame_per_state_gives_the_frames_back(engine, w):
    utterance = too_short(excerpt(w.utterances[0], 2, 4), frames=10)
    moments = engine.accumulate(w.hmms, w.units, [utterance], untied=True).moments["ema"]
    rows = (utterance.units[:, None] * 5 + np.arange(5)).ravel()
    assert moments.total[rows, :3] == pytest.approx(utterance.statics["ema"], rel=1e-4)
    assert moments.squares[rows, :3] == pytest.approx(utterance.statics["ema"] ** 2, rel=1e-3)
    assert np.flatnonzero(moments.occupancy).tolist() == sorted(rows)


def test_units_without_examples_keep_their_parameters(engine, w):
    utterance = excerpt(w.phone_utterances[0], 2, 4)
    hmms = engine.initialise(w.phone_hmms, w.phone_units, [utterance], 2)
    changed = (hmms.gaussians["ema"].mean != w.phone_hmms.gaussians["ema"].mean).any(axis=1)
    assert set(np.flatnonzero(changed) // 5) == set(utterance.units)
    assert set(np.flatnonzero((hmms.stay != w.phone_hmms.stay).any(axis=1))) == set(utterance.units)


def test_whispered_speech_and_a_still_sensor_train_alike(engine, w):
    def whisper(u):
        return replace(
            u, statics=u.statics | {"f0": u.statics["f0"] * np.nan, "ema": u.statics["ema"] * 0 + 7}
        )

    utterances = [whisper(excerpt(w.phone_utterances[0], 2, 6))]
    actual, expected = (
        one.initialise(w.phone_hmms, w.phone_units, utterances, 1) for one in (engine, BuiltinEngine())
    )
    for name in ("f0", "ema"):
        assert actual.gaussians[name].mean == pytest.approx(expected.gaussians[name].mean, abs=1e-4)
        assert actual.gaussians[name].variance == pytest.approx(expected.gaussians[name].variance, rel=1e-3)
    assert actual.gaussians["f0"].voiced == pytest.approx(expected.gaussians["f0"].voiced)
    assert not engine.accumulate(actual, w.phone_units, utterances).moments["f0"].voiced.any()


def test_loose_ends_and_impossible_arcs_are_ignored(engine, w):
    arcs = [(START, 2, 0), (2, 2, -1), (2, END, 0), (2, 3, 0), (4, END, 0), (START, 5, -np.inf), (5, END, 0)]
    network = DecodingGraph(
        np.array([JUNCTION, JUNCTION, 7, 1, 2, 3]), *map(np.array, zip(*arcs, strict=True))
    )
    statics = [excerpt(w.utterances[0], 2, 5).statics]
    (path,) = engine.decode(w.phone_hmms, w.phone_units, network, statics, np.inf)
    assert set(path.units) == {7}
    closed = replace(network, log_weight=np.full(len(arcs), -np.inf))
    assert engine.decode(w.phone_hmms, w.phone_units, closed, statics, np.inf) == [None]


def test_long_questions_and_equal_negative_or_empty_contexts(engine):
    rng = np.random.default_rng(0)
    contexts = np.column_stack([np.arange(900) // 2 - 1, np.arange(900) // 2 % 3 - 1])
    questions = [Question("none", 1, (9,)), Question("long", 0, tuple(range(300))), Question("x", 1, (-1,))]
    frames = rng.integers(0, 4, 900).astype(float)
    mean = (5.0 * questions[1].ask(contexts) + 3 * questions[2].ask(contexts))[:, None]
    task = TreeTask([Moments(frames, frames[:, None] * mean, frames[:, None] * (mean**2 + 1))], [np.ones(1)])
    assert engine.cluster(task, contexts, questions, 1.0, 10).question.tolist() == [1, 2, 2, -1, -1, -1, -1]
    assert engine.cluster(task, contexts, questions, 1e6, 10).leaves == 1
    assert engine.cluster(task, contexts, questions[:1], 1.0, 10).leaves == 1


@pytest.mark.parametrize(("mdl_factor", "min_frames"), [(0.3, 0), (2.5, 10), (1, 55.5)])
def test_tree_settings_reach_hhed(engine, w, mdl_factor, min_frames):
    arguments = w.tree_task(["ema"], 1), w.contexts, w.questions, mdl_factor, min_frames
    assert outputs.same_record(engine.cluster(*arguments), BuiltinEngine().cluster(*arguments))


def test_any_temporary_folder_works_and_the_users_htk_settings_do_not_count(tmp_path, monkeypatch, w):
    (temporary := tmp_path / "données d'été [1] = 音声").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    (tmp_path / "config").write_text("NATURALREADORDER = T\n")
    monkeypatch.setenv("HCONFIG", str(tmp_path / "config"))
    engine = hts_engine()
    for name in SMALL_CALLS:
        small_call(engine, name)
    assert outputs.same_boundaries(outputs.aligned(engine, w), recorded("ling").durations).all()


def test_threads_change_nothing(engine, w):
    two = hts_engine(threads=2)
    assert np.array_equal(outputs.aligned(two, w), outputs.aligned(engine, w))
    assert np.array_equal(outputs.generated(two, w, 3), outputs.generated(engine, w, 3))
    assert np.array_equal(outputs.initialised(two, w).stay, outputs.initialised(engine, w).stay)
    trees = ordered_map(lambda kind: outputs.tree(two, w, kind, 2), outputs.TREE_KINDS, 2)
    assert all(map(outputs.same_record, trees, recorded("ling").trees.values()))
