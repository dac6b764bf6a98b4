from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import pytest

from emaflow.core.conditions import HmmCondition, HmmTraining
from emaflow.core.transcript import Transcript
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.train import recipe
from emaflow.hmm.train.durations import train_durations
from emaflow.hmm.train.specs import main_spec

ENGINE = BuiltinEngine(beam=np.inf)


def spec_for(prior_frames=0.0, **settings):
    return main_spec(
        HmmCondition("", "both", training=HmmTraining(transform_prior_frames=prior_frames), **settings)
    )


def trained(spec, data):
    return spec and recipe.train(spec, trained(spec.parent, data), data, ENGINE).model


def static_slopes(model):
    dependency = model.hmms.dependency
    return dependency.blocks[dependency.of_leaf][:, 0]


def test_training_recovers_all_three_blocks_of_a_global_transform(speaker, slopes):
    model = trained(spec_for(dependency="global"), speaker(one_slope=True))
    assert np.abs(model.hmms.dependency.blocks[0] - slopes[0]).max() < 0.02
    assert (
        model.hmms.gaussians["lsf"].variance[:-2, :3].max() <= 1.5 * model.hmms.gaussians["lsf"].floor.max()
    )


def test_training_recovers_a_transform_for_each_leaf(speaker, slopes):
    model = trained(spec_for(dependency="regression"), speaker(windows=1))
    assert np.abs(static_slopes(model)[:-2] - np.repeat(slopes, 2, axis=0)).max() < 0.05
    assert not static_slopes(model)[-2:].any()


def test_a_heavy_prior_draws_every_leaf_to_one_transform(speaker):
    data = speaker()
    free, tied = (
        static_slopes(trained(spec_for(prior, context="quin", dependency="regression"), data))[:-2]
        for prior in (0.0, 1e9)
    )
    assert tied.std(axis=0).max() < 1e-3 < 0.5 < free.std(axis=0).max()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"context": "quin"},
        {"context": "quin", "clustering": "shared"},
        {"context": "quin", "dependency": "global"},
        {"context": "quin", "dependency": "regression"},
    ],
    ids=str,
)
def test_the_likelihood_never_falls_between_passes(speaker, settings):
    data, spec = speaker(15), spec_for(**settings)
    model = recipe.start(replace(spec, initial_passes=0), trained(spec.parent, data), data, ENGINE)
    scores = []
    for _ in range(6):
        statistics = recipe.accumulate(model, data, ENGINE)
        scores.append(statistics.log_likelihood / statistics.occupancy.sum())
        model = recipe.maximise(spec, model, statistics).model
    assert np.diff(scores).min() > -1e-5
    assert scores[-1] > scores[0]


def test_shared_clustering_gives_the_streams_the_same_leaves(speaker):
    data = speaker()
    shared, separate = (
        trained(spec_for(context="quin", clustering=way), data) for way in ("shared", "separate")
    )
    leaves = shared.bind(data.contexts)[0].leaves
    assert (leaves["lsf"] == leaves["ema"]).all()
    assert separate.leaf_counts()["lsf"] != separate.leaf_counts()["ema"]


@pytest.mark.parametrize("context", ["mono", "quin", "l-ctx-r"])
def test_a_phone_of_no_known_class_takes_pooled_speech(speaker, context):
    data, spec = speaker(), spec_for(context=context)
    model = trained(spec, data)
    contexts = data.inventory.encode(Transcript(("__", "?!", "__")))
    units, (sequence,) = model.bind([contexts])
    mean = model.hmms.gaussians["ema"].mean[units.leaves["ema"][sequence[1]], :2].mean(axis=0)
    speech = np.vstack([e.statics["ema"][e.boundaries[1] : e.boundaries[-2]] for e in data.utterances])
    assert mean == pytest.approx(speech.mean(axis=0), abs=0.6)
    durations = train_durations(model, data, ENGINE, spec.trees).of(model, contexts)
    assert durations.mean == pytest.approx(np.full((3, 2), 6), abs=1.5)


@pytest.mark.parametrize(
    "settings", [{}, {"context": "ctx-r"}, {"context": "quin", "dependency": "global"}], ids=str
)
def test_more_shards_than_utterances_add_up_to_the_whole(speaker, settings):
    data, spec = speaker(4), spec_for(**settings)
    model = trained(spec, data)
    shards = [replace(data, utterances=data.utterances[shard::6]) for shard in range(6)]
    total = reduce(add, (recipe.accumulate(model, shard, ENGINE) for shard in shards))
    whole = recipe.accumulate(model, data, ENGINE)
    assert total.log_likelihood == pytest.approx(whole.log_likelihood)
    assert total.moments["ema"].total == pytest.approx(whole.moments["ema"].total)
    assert (total.cross is None) == (whole.cross is None)
