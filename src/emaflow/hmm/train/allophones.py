"""Giving allophones models of their own (Ben Youssef 2009, sections 4.2 to 4.4)."""

from dataclasses import replace

import numpy as np

from emaflow.core.conditions import ContextClasses
from emaflow.hmm.model.allophones import NO_CONTEXT, SCHEMES, Allophones
from emaflow.hmm.model.statistics import Statistics
from emaflow.hmm.model.tied import TiedHmms
from emaflow.hmm.train.context_classes import context_classes, targetless_phones
from emaflow.hmm.train.data import TrainingData
from emaflow.text.quinphones import CENTRE

LEAST_EXAMPLES = 3  # HTK's default for re-estimating a model


def start_allophones(parent: TiedHmms, data: TrainingData, scheme: str, settings: ContextClasses) -> TiedHmms:
    """Copy the parent's model for each allophone with enough examples. The others go on inheriting it."""
    hmms = parent.hmms
    inherited = len(hmms.stay)
    allophones = replace(parent.allophones or _without_context(data, settings), scheme=scheme)
    spoken = np.vstack([allophones.of_phones(contexts[:, CENTRE]) for contexts in data.contexts])
    examples = np.zeros(allophones.model.shape, int)
    np.add.at(examples, tuple(spoken.T), 1)
    model = allophones.model.copy()
    looks_left, looks_right = SCHEMES[scheme]
    is_own = (examples >= LEAST_EXAMPLES) & (looks_left or looks_right)
    copied = np.r_[np.arange(inherited), model[is_own]]
    model[is_own] = np.arange(inherited, len(copied))
    # A side that the scheme ignores has the same model in every class.
    model[:] = model[: None if looks_left else 1, :, : None if looks_right else 1].copy()
    rows = (copied[:, None] * hmms.states + np.arange(hmms.states)).ravel()
    hmms = replace(
        hmms, gaussians={name: pool[rows] for name, pool in hmms.gaussians.items()}, stay=hmms.stay[copied]
    )
    return TiedHmms(
        hmms, scheme, allophones=replace(allophones, model=model, seen=examples > 0, inherited=inherited)
    )


def without_inherited(statistics: Statistics, allophones: Allophones) -> Statistics:
    """Keep inherited models from being trained again on only the rare allophones that borrow them."""
    is_own = np.arange(len(statistics.visits)) >= allophones.inherited
    keep = np.repeat(is_own, statistics.occupancy.shape[1])
    moments = {name: sums.map(lambda rows: (rows.T * keep).T) for name, sums in statistics.moments.items()}
    return replace(statistics, moments=moments, visits=statistics.visits * is_own)


def _without_context(data: TrainingData, settings: ContextClasses) -> Allophones:
    inventory = data.inventory
    classes, _ = context_classes(settings, inventory, data.midpoints)
    number_of = {phone: number for number, members in enumerate(classes, 1) for phone in members}
    # The pooled speech model, last, has no position of its own to pass on.
    class_of = np.array([*(number_of.get(phone, NO_CONTEXT) for phone in inventory.phones), NO_CONTEXT])
    targetless = np.append(np.isin(inventory.phones, targetless_phones(settings, inventory)), True)
    model = np.tile(np.arange(len(class_of))[:, None], (len(classes) + 1, 1, len(classes) + 1))
    return Allophones("no-ctx", class_of, targetless, model, np.zeros(model.shape, bool), len(class_of))
