import numpy as np
import pytest

from emaflow.hmm.train.questions import make_questions
from emaflow.text.inventory import build_inventory
from emaflow.text.quinphones import CENTRE


@pytest.fixture(scope="module")
def corpus(labelled):
    inventory = build_inventory([transcript for _, transcript in labelled], {})
    return inventory, np.vstack([inventory.encode(transcript) for _, transcript in labelled])


def test_questions_are_distinct_and_split(corpus):
    inventory, contexts = corpus
    questions = make_questions(inventory, contexts, range(contexts.shape[1]))
    answers = [question.ask(contexts) for question in questions]
    assert all(answer.any() and not answer.all() for answer in answers)
    assert len({(q.field, a.tobytes()) for q, a in zip(questions, answers, strict=True)}) == len(questions)
    assert {question.field for question in questions} == set(range(contexts.shape[1]))
    assert len(questions) < 1100


def test_general_questions_come_first(corpus):
    names = [question.name for question in make_questions(*corpus, range(10))]
    expected = [
        "C-vowel",
        "C-labial",
        "C==p",
        "L-vowel",
        "R-velar",
        "L==p",
        "LL-vowel",
        "phone_in_syllable<=2",
    ]
    assert [name for name in names if name in expected] == expected


def test_only_the_given_fields_are_asked(corpus):
    inventory, contexts = corpus
    questions = {question.name: question for question in make_questions(inventory, contexts, [CENTRE, 5])}
    assert {question.field for question in questions.values()} == {CENTRE, 5}
    assert [inventory.phones[number] for number in questions["C-labial"].values] == ["b", "m", "p"]
    assert (questions["phone_in_syllable<=2"].ask(contexts) == np.isin(contexts[:, 5], [1, 2])).all()
