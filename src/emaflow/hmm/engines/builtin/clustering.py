"""Growing a decision tree by minimum description length (Shinoda and Watanabe 2000).

A node's statistics are one vector: the occupancy; the plain dimensions' sums, then their squares; and the
multi-space dimensions' sums, squares and voiced occupancies.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from emaflow.core.arrays import Array, Bools, Floats, Ints
from emaflow.core.jit import inner_loop, kernel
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
    histogram = np.empty((first_bin[-1], vectors.shape[1]))
    asked, children = [], []
    pending, nodes = deque([np.arange(len(contexts))]), 1
    while pending:
        members = pending.popleft()
        best = _best_question(vectors, members, tags, bins, first_bin, field_of, answers, histogram,
                              1 / plain_floor, voiced_floor, threshold, min_frames)  # fmt: skip
        asked.append(best)
        children.append((-1, -1) if best < 0 else (nodes, nodes + 1))
        if best >= 0:
            yes = answers[best][bins[members, field_of[best]]]
            pending += members[~yes], members[yes]
            nodes += 2
    return Tree(np.array(asked), np.array(children))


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
    bins = np.empty((len(contexts), len(fields)), np.int32)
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
def _best_question(
    vectors: Floats,
    members: Ints,
    tags: Ints,
    bins: Array,
    first_bin: Ints,
    field_of: Ints,
    answers: Bools,
    histogram: Floats,
    plain_scale: Floats,
    voiced_floor: Floats,
    threshold: float,
    min_frames: float,
) -> int:
    """The first question with the greatest gain above the threshold, or -1."""
    size = vectors.shape[1]
    parent, side, rest = np.zeros(size), np.empty(size), np.empty(size)
    bin_tag = np.zeros(len(histogram), np.int64)
    parent_tag = 0
    for member in members:
        parent_tag += tags[member]
        for k in range(size):
            parent[k] += vectors[member, k]
    if len(members) < 2 or parent[0] < 2 * min_frames:
        return -1
    bin_frames, fullest = np.zeros(len(histogram)), np.empty(bins.shape[1], np.int64)
    _count_bins(vectors, members, tags, bins, bin_tag, bin_frames)
    for field in range(len(fullest)):
        fullest[field] = first_bin[field] + np.argmax(bin_frames[first_bin[field] : first_bin[field + 1]])
    _fill_histogram(vectors, members, bins, bin_tag, fullest, histogram)
    parent_score = _score(parent, plain_scale, voiced_floor)
    tried = np.zeros(4 * len(field_of) + 1, np.int64)
    best, best_gain = -1, threshold
    for question in range(len(field_of)):
        first, last = first_bin[field_of[question]], first_bin[field_of[question] + 1]
        tag, frames = 0, 0.0
        for b in range(first, last):
            tag += bin_tag[b] * answers[question, b]
            frames += bin_frames[b] * answers[question, b]
        tag = min(tag, parent_tag - tag)
        if tag == 0 or min(frames, parent[0] - frames) < min_frames or not _is_new(tried, tag):
            continue
        for k in range(size):
            side[k] = 0.0
        for b in range(first, last):
            if bin_tag[b] and answers[question, b] != answers[question, fullest[field_of[question]]]:
                for k in range(size):
                    side[k] += histogram[b, k]
        for k in range(size):
            rest[k] = parent[k] - side[k]
        gain = (
            _score(side, plain_scale, voiced_floor) + _score(rest, plain_scale, voiced_floor) - parent_score
        )
        if gain > best_gain + _TIE * parent[0]:
            best, best_gain = question, gain
    return best


@inner_loop
def _count_bins(
    vectors: Floats, members: Ints, tags: Ints, bins: Array, bin_tag: Ints, bin_frames: Floats
) -> None:
    for member in members:
        for field in range(bins.shape[1]):
            bin_tag[bins[member, field]] += tags[member]
            bin_frames[bins[member, field]] += vectors[member, 0]


@inner_loop
def _fill_histogram(
    vectors: Floats, members: Ints, bins: Array, bin_tag: Ints, fullest: Ints, histogram: Floats
) -> None:
    """Sum the members into their bins, but for each field's fullest: a split needs one side only."""
    for b in range(len(histogram)):
        if bin_tag[b]:
            for k in range(vectors.shape[1]):
                histogram[b, k] = 0.0
    for member in members:
        for field in range(bins.shape[1]):
            b = bins[member, field]
            if b != fullest[field]:
                for k in range(vectors.shape[1]):
                    histogram[b, k] += vectors[member, k]


@inner_loop
def _is_new(table: Ints, tag: int) -> bool:
    """Add a tag to an open-addressed set."""
    slot = tag % len(table)
    while table[slot] != 0 and table[slot] != tag:
        slot = (slot + 1) % len(table)
    is_new = table[slot] == 0
    table[slot] = tag
    return bool(is_new)


@inner_loop
def _score(vector: Floats, plain_scale: Floats, voiced_floor: Floats) -> float:
    """A node's log-likelihood under its own floored Gaussians, less the terms that cancel in a gain."""
    frames, plain, spaces = vector[0], len(plain_scale), len(voiced_floor)
    if frames <= 0:
        return 0.0
    score, per_frame = 0.0, 1 / frames
    for start in range(0, plain, _FACTORS_PER_LOG):
        total, squares, scale = vector[1 + start :], vector[1 + plain + start :], plain_scale[start:]
        product = 1.0
        for d in range(min(_FACTORS_PER_LOG, plain - start)):
            ratio = (squares[d] - total[d] * total[d] * per_frame) * per_frame * scale[d]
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
