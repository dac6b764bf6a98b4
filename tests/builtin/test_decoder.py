from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
from small_models import all_durations, path_scorer, random_hmms, random_statics

from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.engines.builtin.state_graph import state_graph
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.hmms import Units

LOOP, FIRST = 2, 3


def network_of(weights):
    source, target = np.array(list(weights)).T
    return DecodingGraph(
        np.array([JUNCTION] * 3 + [0, 1, 2]), source, target, np.array(list(weights.values()))
    )


def random_weights(rng):
    arcs = [
        arc for unit in range(FIRST, 6) for arc in [(START, unit), (unit, END), (unit, LOOP), (LOOP, unit)]
    ]
    return {arc: rng.normal(1, 2) for arc in [*arcs, (3, 4), (5, 5)]}


@pytest.mark.parametrize("seed", range(6))
def test_decoding_finds_the_best_of_all_sequences(seed):
    rng = np.random.default_rng(seed)
    (hmms, units), statics, weights = random_hmms(rng), random_statics(rng, 8), random_weights(rng)
    score = path_scorer(hmms, statics)

    def grammar(models):
        nodes = [FIRST + model for model in models]
        links = [
            max(weights.get((a, b), -np.inf), weights[a, LOOP] + weights[LOOP, b]) for a, b in pairwise(nodes)
        ]
        return weights[START, nodes[0]] + sum(links) + weights[nodes[-1], END]

    _, models, durations = max(
        (score(models, durations) + grammar(models), models, tuple(durations))
        for length in range(1, 5)
        for models in product(range(3), repeat=length)
        for durations in all_durations(8, 2 * length)
    )
    (found,) = BuiltinEngine().decode(hmms, units, network_of(weights), [statics], np.inf)
    assert (tuple(found.units), tuple(found.durations.ravel())) == (models, durations)


def test_a_long_recording_keeps_its_whole_history():
    rng = np.random.default_rng(0)
    hmms, units = random_hmms(rng)
    hmms = hmms.only("lsf")
    hmms.gaussians["lsf"].mean[:, :3] *= 30
    hmms.gaussians["lsf"].variance[:, 3:] = 1e6
    spoken = rng.integers(3, size=700)
    statics = {
        "lsf": np.repeat(hmms.gaussians["lsf"].mean[units.leaves["lsf"][spoken].ravel(), :3], 3, axis=0)
    }
    (found,) = BuiltinEngine().decode(hmms, units, network_of(random_weights(rng)), [statics], 1e4)
    assert found.units.tolist() == spoken.tolist()
    assert (found.durations == 3).all()


def test_a_recording_shorter_than_any_path_gives_none():
    rng = np.random.default_rng(0)
    hmms, units = random_hmms(rng)
    assert BuiltinEngine().decode(
        hmms, units, network_of(random_weights(rng)), [random_statics(rng, 1)], 9.0
    ) == [None]


@pytest.mark.parametrize("seed", range(6))
def test_units_that_begin_alike_share_a_state_and_decode_as_if_they_did_not(seed):
    rng = np.random.default_rng(seed)
    (hmms, units), statics, weights = random_hmms(rng), random_statics(rng, 40), random_weights(rng)
    del weights[3, 4]
    weights |= {(source, 4): weights[source, 3] for source in (START, LOOP)}
    graph, leaves = network_of(weights), np.array([[0, 1], [0, 3], [0, 5]])
    shared = Units(dict.fromkeys(hmms.gaussians, leaves), np.zeros(3, int))
    # The third unit begins alike too, but other arcs enter it.
    assert len(state_graph(graph, [leaves], hmms.stay[[0, 0, 0]]).unit) == 3 + 2 + 3

    copies = replace(hmms, gaussians={name: pool[leaves.ravel()] for name, pool in hmms.gaussians.items()})
    apart = replace(units, transitions=shared.transitions)
    (found,), (expected,) = (
        BuiltinEngine().decode(*model, graph, [statics], np.inf)
        for model in ((hmms, shared), (copies, apart))
    )
    assert found.units.tolist() == expected.units.tolist()
