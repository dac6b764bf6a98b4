"""The questions that trees may ask about a context."""

from collections.abc import Iterator, Sequence

import numpy as np

from emaflow.core.arrays import Ints
from emaflow.core.transcript import ABSENT
from emaflow.hmm.model.trees import Question
from emaflow.text.contexts import CATEGORIES, LINGUISTIC_FIELDS
from emaflow.text.inventory import Inventory
from emaflow.text.phonesets import ENDING
from emaflow.text.quinphones import CENTRE, QUINPHONE

# Larger counts are rare, and a question about just one of them would pick out a few sentences.
MAX_EXACT = 7
MAX_THRESHOLDS = 12
_CATEGORY_CLASSES = {
    "function-word": ("det", "in", "to", "cc", "aux", "md", "pps", "wp"),
    "rising": ("L-H%", "H-H%", "H-"),
}


def make_questions(inventory: Inventory, contexts: Ints, fields: Sequence[int]) -> tuple[Question, ...]:
    """The distinct questions about `fields` that split `contexts`.

    Of questions that split a node alike the first wins, so those that generalise best come first: the centre
    phone, its neighbours, their neighbours (each by class, then by identity), and the linguistic fields.
    """
    seen = {field: set(np.unique(contexts[:, field]).tolist()) for field in sorted(fields)}
    candidates: list[Question] = []
    for reach in range(CENTRE + 1):
        ring = [field for field in seen if abs(field - CENTRE) == reach]
        candidates += _class_questions(inventory, ring)
        candidates += _identity_questions(inventory, ring)
    for field, values in seen.items():
        if field >= len(QUINPHONE):
            candidates += _linguistic_questions(field, sorted(values - {ABSENT}))
    distinct: dict[tuple[int, frozenset[int]], Question] = {}
    for question in candidates:
        accepted = frozenset(seen[question.field].intersection(question.values))
        if 0 < len(accepted) < len(seen[question.field]):
            distinct.setdefault((question.field, accepted), question)
    return tuple(distinct.values())


def _class_questions(inventory: Inventory, fields: list[int]) -> Iterator[Question]:
    for name, members in inventory.classes.items():
        numbers = tuple(inventory.phones.index(phone) for phone in members)
        for field in fields:
            if field <= CENTRE or not name.startswith(ENDING):
                yield Question(f"{QUINPHONE[field]}-{name}", field, numbers)


def _identity_questions(inventory: Inventory, fields: list[int]) -> Iterator[Question]:
    for field in fields:
        yield Question(f"{QUINPHONE[field]}-absent", field, (ABSENT,))
        for number, phone in enumerate(inventory.phones):
            yield Question(f"{QUINPHONE[field]}=={phone}", field, (number,))


def _linguistic_questions(field: int, values: list[int]) -> Iterator[Question]:
    name = LINGUISTIC_FIELDS[field - len(QUINPHONE)]
    if categories := CATEGORIES.get(name):
        for group, members in _CATEGORY_CLASSES.items():
            codes = tuple(code for code, category in enumerate(categories) if category in members)
            yield Question(f"{name}-{group}", field, codes)
        for code, category in enumerate(categories):
            yield Question(f"{name}=={category}", field, (code,))
        return
    for value in _thresholds(values[:-1]):
        yield Question(f"{name}<={value}", field, tuple(range(value + 1)))
    for value in values:
        if value <= MAX_EXACT:
            yield Question(f"{name}=={value}", field, (value,))


def _thresholds(values: list[int]) -> list[int]:
    """All the values or, of many, the smallest and ever sparser ones after them."""
    if len(values) <= MAX_THRESHOLDS:
        return values
    ranks = np.linspace(0, 1, MAX_THRESHOLDS) ** 2 * (len(values) - MAX_THRESHOLDS)
    return [values[round(rank) + step] for step, rank in enumerate(ranks)]
