from collections import defaultdict
from itertools import groupby

import numpy as np
import pytest

from emaflow.core.conditions import ContextClasses, HmmCondition
from emaflow.core.errors import ConfigError
from emaflow.core.transcript import Transcript
from emaflow.hmm.engines.builtin.engine import BuiltinEngine
from emaflow.hmm.model.graph import END, JUNCTION, START
from emaflow.hmm.train import recipe
from emaflow.hmm.train.bigram import bigram_recogniser
from emaflow.hmm.train.context_classes import context_classes
from emaflow.hmm.train.phone_loop import phone_loop
from emaflow.hmm.train.specs import first_pass_spec, main_spec

CLASSES = ContextClasses(vowels=2, consonants=2)


def trained(spec, data):
    return spec and recipe.train(spec, trained(spec.parent, data), data, BuiltinEngine()).model


def allophone_model(data, scheme):
    return trained(main_spec(HmmCondition("", "audio", context=scheme, classes=CLASSES)), data)


def bigram(model, data, *, inheritance=True):
    sentences = [contexts[:, 2] for contexts in data.contexts]
    return bigram_recogniser(model, sentences, inheritance=inheritance, scale=1.0, insertion_penalty=0.0)


def random_paths(network, count):
    rng, following = np.random.default_rng(0), defaultdict(list)
    for source, target in zip(network.source, network.target, strict=True):
        following[source].append(target)
    while count:
        nodes = [START]
        while following[nodes[-1]]:
            nodes.append(rng.choice(following[nodes[-1]]))
        if nodes[-1] == END:
            count -= 1
            yield np.array([network.unit[node] for node in nodes if network.unit[node] != JUNCTION])


def assert_every_path_uses_its_contexts_models(recogniser, model, inventory):
    for path in random_paths(recogniser.network, 60):
        phones = tuple(inventory.phones[phone] for phone in recogniser.phone_of_unit[path])
        units, (sequence,) = model.bind([inventory.encode(Transcript(phones))])
        assert (units.leaves["lsf"][sequence] == recogniser.units.leaves["lsf"][path]).all()


@pytest.mark.parametrize("kind", ["monophone", "triphone"])
def test_the_phone_loop_expands_contexts_rightly_and_recognises(speaker, kind):
    data = speaker()
    model = trained(first_pass_spec(HmmCondition("", "audio", recogniser=kind), "quin"), data)
    loop = phone_loop(model, data.inventory, 20.0)
    assert_every_path_uses_its_contexts_models(loop, model, data.inventory)
    (heard,) = BuiltinEngine().decode(
        loop.hmms, loop.units, loop.network, [data.utterances[0].statics], 250.0
    )
    # A doubled phone sounds much like a long one.
    found, spoken = loop.phone_of_unit[heard.units], data.contexts[0][:, 2]
    assert [phone for phone, _ in groupby(found)] == [phone for phone, _ in groupby(spoken)]


@pytest.mark.parametrize("inheritance", [True, False])
@pytest.mark.parametrize("scheme", ["no-ctx", "l-ctx", "ctx-r", "l-ctx-r"])
def test_the_bigram_keeps_neighbouring_contexts_consistent(speaker, scheme, inheritance):
    data = speaker(20)
    model = allophone_model(data, scheme)
    recogniser = bigram(model, data, inheritance=inheritance)
    assert_every_path_uses_its_contexts_models(recogniser, model, data.inventory)
    if not inheritance:
        assert len(recogniser.units) == len(
            np.unique(np.vstack([model.keys(c) for c in data.contexts]), axis=0)
        )


def test_a_seen_pair_is_weighted_by_its_discounted_count(speaker):
    data = speaker()
    network = bigram(allophone_model(data, "no-ctx"), data).network
    opening = (network.source == START) & (network.unit[network.target] == data.inventory.silence)
    share_of_silence = (2 * 40 + 0.5) / (12 * 40 + 0.5 * 9)
    assert np.exp(network.log_weight[opening]) == pytest.approx([(39.5 + 0.5 * share_of_silence) / 40])


def test_contexts_look_past_schwa_and_the_short_pause(speaker):
    data = speaker()
    allophones, number = allophone_model(data, "l-ctx-r").allophones, data.inventory.phones.index
    p, a = allophones.class_of[[number("p"), number("a")]]
    found = allophones.of_phones(np.array([number(phone) for phone in ("p", "ə", "_", "a")]))
    assert found[:, [0, 2]].tolist() == [[0, a], [p, a], [p, a], [p, 0]]


def test_a_missing_model_is_inherited_from_the_right_context_and_then_from_the_phone(speaker):
    data = speaker(12)
    both, right, plain = (allophone_model(data, scheme) for scheme in ("l-ctx-r", "ctx-r", "no-ctx"))

    def means(model, chosen):
        return model.hmms.gaussians["ema"].mean[2 * model.allophones.model[chosen]]

    missing = ~both.allophones.seen
    assert (means(both, missing) == means(right, missing)).all()
    assert (means(both, missing) != means(plain, missing)).any()
    missing &= ~right.allophones.seen[:1]
    assert (means(both, missing) == means(plain, missing)).all()


def test_classes_group_nearby_phones_with_vowels_and_consonants_apart(speaker):
    places = {"a": 0, "ɛ̃": 9, "ø": 1, "p": 0, "t": 8, "ʁ": 9}
    midpoints = {phone: np.array([place, 0.0]) for phone, place in places.items()}
    classes, dendrograms = context_classes(CLASSES, speaker().inventory, midpoints)
    assert set(classes) == {("a", "ø"), ("ɛ̃",), ("p",), ("t", "ʁ"), ("__",)}
    assert [dendrogram.group for dendrogram in dendrograms] == ["vowels", "consonants"]


def test_given_classes_must_cover_the_phones(speaker):
    inventory, given = speaker().inventory, (("a", "ɛ̃", "ø"), ("p", "t", "ʁ"))
    assert context_classes(ContextClasses(given=given), inventory, {})[0] == (*given, ("__",))
    with pytest.raises(ConfigError, match="lacks or repeats: p t ʁ"):
        context_classes(ContextClasses(given=given[:1]), inventory, {})
