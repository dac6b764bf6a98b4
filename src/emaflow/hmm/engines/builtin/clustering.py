"""Growing a decision tree by minimum description length (Shinoda and Watanabe 2000).

A node's statistics are one vector: the occupancy; the plain dimensions' sums, then their squares; and the
multi-space dimensions' sums, squares and voiced occupancies.
"""

from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Ints
from emaflow.core.jit import kernel
from emaflow.hmm.engines.interface import TreeTask
from emaflow.hmm.model.trees import Question, Tree

_TIE = 1e-9  # gains closer than this, relative to the node's occupancy, differ by rounding alone
_FACTORS_PER_LOG = 32  # as many variance ratios as can be multiplied without overflow


def grow_tree(
    task: TreeTask, contexts: Ints, questions: Sequence[Question], mdl_factor: float, min_frames: float
) -> Tree:
    """Split each node on its best question for as long as the gain pays for the parameters it adds."""
    vectors, plain_floor, voiced_floor = _vectors(task)
    bins, first_bin, field_of, answers = _bins(contexts, questions)
    parameters = 2 * len(plain_floor) + 3 * len(voiced_floor)
    threshold = mdl_factor * 0.5 * parameters * np.log(max(vectors[:, 0].sum(), 1.0))
    # Sums of these tell, exactly, which questions split a node alike.
    tags = np.random.default_rng(0).integers(1, 2**62 // len(contexts), len(contexts))
    # The pending nodes' sums by bin. Only a split's smaller side is summed: the larger is what remains.
    histograms = np.empty((len(contexts).bit_length() + 1, first_bin[-1], vectors.shape[1]))
    bin_tags = np.zeros(histograms.shape[:2], np.int64)
    everything, plain_scale = np.arange(len(contexts)), 1 / plain_floor
    _fill(vectors, everything, tags, bins, histograms[0], bin_tags[0])
    # Nodes are numbered as in a binary heap, so that sorting them goes breadth first.
    pending, asked = [(1, everything)], {}
    while pending:
        node, members = pending.pop()
        top = len(pending)
        asked[node] = best = _best_question(histograms[top], bin_tags[top], first_bin, field_of, answers,
                                            plain_scale, voiced_floor, threshold, min_frames)  # fmt: skip
        if best >= 0:
            yes = answers[best][bins[members, field_of[best]]]
            sides = (2 * node, members[~yes]), (2 * node + 1, members[yes])
            pending += sorted(sides, key=lambda side: -len(side[1]))
            _fill(vectors, pending[-1][1], tags, bins, histograms[top + 1], bin_tags[top + 1])
            _subtract(histograms[top], bin_tags[top], histograms[top + 1], bin_tags[top + 1])
    number = {node: number for number, node in enumerate(sorted(asked))}
    children = [(number.get(2 * node, -1), number.get(2 * node + 1, -1)) for node in number]
    return Tree(np.array([asked[node] for node in number]), np.array(children))


def _vectors(task: TreeTask) -> tuple[Floats, Floats, Floats]:
    plain = [(m, floor) for m, floor in zip(task.moments, task.floors, strict=True) if m.voiced is None]
    spaces = [(m, floor) for m, floor in zip(task.moments, task.floors, strict=True) if m.voiced is not None]
    columns = [task.moments[0].occupancy[:, None]]
    for streams, parts in ((plain, ("total", "squares")), (spaces, ("total", "squares", "voiced"))):
        columns += [getattr(moments, part) for part in parts for moments, _ in streams]
    plain_floor, voiced_floor = (np.concatenate([[], *(floor for _, floor in s)]) for s in (plain, spaces))
    return np.ascontiguousarray(np.hstack(columns)), plain_floor, voiced_floor


def _bins(contexts: Ints, questions: Sequence[Question]) -> tuple[Array, Ints, Ints, Bools]:
    """Number each value of each field that is asked about.

    Returns:
        The (contexts, fields) bins; each field's first bin, and the total; each question's field;
        and the (questions, bins) answers.
    """
    fields, field_of = np.unique(np.array([q.field for q in questions], np.int64), return_inverse=True)
    bins = np.empty((len(contexts), len(fields)), np.uint32)
    first_bin, bin_of = [0], []
    for column, field in enumerate(fields):
        # As np.unique, but the values are small, and counting them is faster than sorting.
        lifted = contexts[:, field].astype(np.int64) - (least := int(contexts[:, field].min()))
        is_used = np.bincount(lifted) > 0
        values = least + np.flatnonzero(is_used)
        bins[:, column] = (first_bin[-1] - 1 + is_used.cumsum())[lifted]
        bin_of.append({value: first_bin[-1] + number for number, value in enumerate(values.tolist())})
        first_bin.append(first_bin[-1] + len(values))
    answers = np.zeros((len(questions), first_bin[-1]), bool)
    for row, question, column in zip(answers, questions, field_of, strict=True):
        row[[bin_of[column][value] for value in question.values if value in bin_of[column]]] = True
    return bins, np.array(first_bin), field_of, answers


@kernel
def _fill(vectors: Floats, members: Ints, tags: Ints, bins: Array, histogram: Floats, bin_tag: Ints) -> None:
    """Sum the members into their bins. A bin whose tag is 0 is empty, whatever its row holds."""
    bin_tag[:] = 0
    for member in members:
        for field in range(bins.shape[1]):
            b = bins[member, field]
            if bin_tag[b] == 0:
                histogram[b] = 0.0
            bin_tag[b] += tags[member]
            for k in range(vectors.shape[1]):
                histogram[b, k] += vectors[member, k]


@kernel
def _subtract(histogram: Floats, bin_tag: Ints, part: Floats, part_tag: Ints) -> None:
    for b in range(len(histogram)):
        bin_tag[b] -= part_tag[b]
        if part_tag[b] and bin_tag[b]:
            for k in range(histogram.shape[1]):
                histogram[b, k] -= part[b, k]


@kernel
def _best_question(
    histogram: Floats,
    bin_tag: Ints,
    first_bin: Ints,
    field_of: Ints,
    answers: Bools,
    plain_scale: Floats,
    voiced_floor: Floats,
    threshold: float,
    min_frames: float,
) -> int:
    """The first question with the greatest gain above the threshold, or -1."""
    if not len(field_of):
        return -1
    size, used = histogram.shape[1], np.flatnonzero(bin_tag).astype(np.uint32)
    first_used = np.searchsorted(used, first_bin).astype(np.uint32)
    parent, parent_tag, side, rest = np.zeros(size), 0, np.empty(size), np.empty(size)
    for b in used[: first_used[1]]:
        parent_tag += bin_tag[b]
        parent += histogram[b]
    least = min_frames * (1 - 1e-12)  # what subtracting sums can lose
    if parent[0] < 2 * least:
        return -1
    parent_score = _score(parent, plain_scale, voiced_floor)
    tried = np.zeros(4 * len(field_of) + 1, np.int64)
    best, best_gain = -1, threshold
    for question in range(len(field_of)):
        first, last = first_used[field_of[question]], first_used[field_of[question] + 1]
        tag, count = 0, 0
        for at in range(first, last):
            tag += bin_tag[used[at]] * answers[question, used[at]]
            count += answers[question, used[at]]
        tag = min(tag, parent_tag - tag)
        if tag == 0 or not _is_new(tried, tag):
            continue
        side[:] = 0.0
        fewer = 2 * count <= last - first
        for at in range(first, last):
            if answers[question, used[at]] == fewer:
                for k in range(size):
                    side[k] += histogram[used[at], k]
        for k in range(size):
            rest[k] = parent[k] - side[k]
        if min(side[0], rest[0]) < least:
            continue
        gain = (
            _score(side, plain_scale, voiced_floor) + _score(rest, plain_scale, voiced_floor) - parent_score
        )
        if gain > best_gain + _TIE * parent[0]:
            best, best_gain = question, gain
    return best


@kernel
def _is_new(table: Ints, tag: int) -> bool:
    """Add a tag to an open-addressed set."""
    slot = tag % len(table)
    while table[slot] != 0 and table[slot] != tag:
        slot = (slot + 1) % len(table)
    is_new = table[slot] == 0
    table[slot] = tag
    return bool(is_new)


@kernel
def _score(vector: Floats, plain_scale: Floats, voiced_floor: Floats) -> float:
    """A node's log-likelihood under its own floored Gaussians, less the terms that cancel in a gain."""
    frames, plain, spaces = vector[0], len(plain_scale), len(voiced_floor)
    if frames <= 0:
        return 0.0
    score, per_frame = 0.0, 1 / frames
    for start in range(0, plain, _FACTORS_PER_LOG):
        product = 1.0
        for d in range(np.uint64(start), np.uint64(min(start + _FACTORS_PER_LOG, plain))):
            total, squares = vector[np.uint64(1) + d], vector[np.uint64(1 + plain) + d]
            ratio = (squares - total * total * per_frame) * per_frame * plain_scale[d]
            product *= ratio if ratio > 1.0 else 1.0
        score -= 0.5 * frames * np.log(product)
    for d in range(spaces):
        at = 1 + 2 * plain + d
        voiced = vector[at + 2 * spaces]
        if voiced > _TIE:
            variance = vector[at + spaces] / voiced - (vector[at] / voiced) ** 2
            score += voiced * (
                np.log(voiced * per_frame) - 0.5 * np.log(max(variance / voiced_floor[d], 1.0))
            )
        if frames - voiced > _TIE:
            score += (frames - voiced) * np.log(1 - voiced * per_frame)
    return score
