"""A recogniser of allophones under a bigram (Ben Youssef 2009, sections 4.4 and 5.1)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from emaflow.core.arrays import Bools, Floats, Ints
from emaflow.features.streams import EMA
from emaflow.hmm.model.allophones import NO_CONTEXT, SCHEMES, Allophones
from emaflow.hmm.model.graph import END, JUNCTION, START, DecodingGraph
from emaflow.hmm.model.system import Recogniser
from emaflow.hmm.model.tied import TiedHmms

DISCOUNT = 0.5


def bigram_recogniser(
    model: TiedHmms, sentences: Sequence[Ints], *, inheritance: bool, scale: float, insertion_penalty: float
) -> Recogniser:
    """Join the allophones by an interpolated, absolutely discounted bigram of the sentences' phone numbers.

    An unseen pair backs off through a junction that stands for the two classes either side of the boundary,
    so that neighbours' contexts always agree.

    Args:
        inheritance: Whether allophones that training lacked can be recognised, through inherited models.
    """
    allophones = model.allophones
    assert allophones is not None
    is_unit = _possible(allophones) if inheritance else allophones.seen
    keys = np.argwhere(is_unit)
    number = np.full(is_unit.shape, -1)
    number[is_unit] = np.arange(len(keys))
    spoken = [number[tuple(allophones.of_phones(phones).T)] for phones in sentences]
    nodes, source, target, probability = _arcs(allophones, keys, spoken)
    log_weight = scale * np.log(probability) - insertion_penalty * (nodes[target] != JUNCTION)
    hmms = model.hmms.only(*(name for name in model.hmms.gaussians if name != EMA))
    return Recogniser(hmms, model.units(keys), DecodingGraph(nodes, source, target, log_weight), keys[:, 1])


def _possible(allophones: Allophones) -> Bools:
    left, phone, right = np.indices(allophones.model.shape)
    looks_left, looks_right = SCHEMES[allophones.scheme]
    is_trained = phone < len(allophones.class_of) - 1
    return is_trained & (looks_left | (left == NO_CONTEXT)) & (looks_right | (right == NO_CONTEXT))


def _boundaries(allophones: Allophones, keys: Ints) -> tuple[Ints, Ints]:
    """Number the (class behind, class ahead) at the start and at the end of each allophone."""
    left, phone, right = keys.T
    looks_left, looks_right = SCHEMES[allophones.scheme]
    own, is_skipped, classes = allophones.class_of[phone], allophones.targetless[phone], len(allophones.model)
    before = left * classes + np.where(is_skipped, right, own) * looks_right
    after = np.where(is_skipped, left, own) * looks_left * classes + right
    return before, after


def _arcs(allophones: Allophones, keys: Ints, spoken: Sequence[Ints]) -> tuple[Ints, Ints, Ints, Floats]:
    """The nodes' units, then each arc's source, target and probability."""
    before, after = _boundaries(allophones, keys)
    first_unit = END + 1 + len(allophones.model) ** 2
    nodes = np.r_[np.full(first_unit, JUNCTION), np.arange(len(keys))]
    unit = first_unit + np.arange(len(keys))
    chains = [np.r_[START, np.where(units < 0, -1, first_unit + units), END] for units in spoken]
    pairs = np.vstack([np.column_stack([chain[:-1], chain[1:]]) for chain in chains])
    (source, target), count = _counted(pairs[(pairs >= 0).all(axis=1)])

    total = np.bincount(source, count, len(nodes))
    spare = np.where(total > 0, DISCOUNT * np.bincount(source, minlength=len(nodes)) / total.clip(1), 1.0)
    frequency = np.bincount(target, count, len(nodes))[unit] + DISCOUNT
    backed_off = np.zeros(len(nodes))
    backed_off[unit] = frequency / np.bincount(before, frequency)[before]
    backed_off[END] = len(spoken) / count.sum()
    opening, closing = keys[:, 0] == NO_CONTEXT, keys[:, 2] == NO_CONTEXT
    unseen: list[tuple[ArrayLike, ...]] = [
        (unit, END + 1 + after, spare[unit]),
        (END + 1 + before, unit, backed_off[unit]),
        (START, unit[opening], spare[START] * frequency[opening] / frequency[opening].sum()),
        (unit[closing], END, spare[unit[closing]] * backed_off[END]),
    ]
    seen = (source, target, (count - DISCOUNT) / total[source] + spare[source] * backed_off[target])
    parts = zip(*(np.broadcast_arrays(*arcs) for arcs in [seen, *unseen]), strict=True)
    source, target, probability = map(np.concatenate, parts)
    first = np.unique(source * len(nodes) + target, return_index=True)[1]
    return nodes, source[first], target[first], probability[first]


def _counted(pairs: Ints) -> tuple[Ints, Ints]:
    rows, counts = np.unique(pairs, axis=0, return_counts=True)
    return rows.T, counts
