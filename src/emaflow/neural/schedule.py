"""How much each system trains. The workflow asks before it starts, so this imports little."""

from dataclasses import dataclass

from emaflow.core.conditions import NetworkCondition


@dataclass(frozen=True)
class Recipe:
    """An ensemble's shape and training, at an effort of 1.

    Attributes:
        steps: For each member, on a corpus of about five minutes.
        members: On the easiest and on the hardest corpus, where averaging gains most.
        held_share: Of the sentences, by each member.
        dilations: One for each layer.
        tempo: On the hardest corpus, the largest change in an excerpt's log speed.
        drift: On the hardest corpus, the share of an excerpt's mean error that the loss forgives.
        follows_input: Whether the intervals widen where errors are likelier.
    """

    steps: int
    members: tuple[int, int]
    held_share: float
    dilations: tuple[int, ...]
    tempo: float
    drift: float = 0.0
    follows_input: bool = False


# Audio networks with a wider view learn the few training sentences by heart.
WITH_ENCODER = Recipe(680, (2, 4), 1 / 14, (1, 1, 1, 1, 2, 1), 0.4, drift=0.4, follows_input=True)
WITH_CEPSTRA = Recipe(1300, (2, 4), 1 / 14, (1, 1, 1, 1, 2, 1), 0.4, drift=0.4, follows_input=True)
FROM_TEXT = Recipe(350, (2, 4), 1 / 8, (1, 1, 2, 4, 1), 0.3)
ORACLE = Recipe(250, (1, 3), 1 / 14, (1, 1, 2, 4, 1), 0.3)


def recipe_of(condition: NetworkCondition) -> Recipe:
    return FROM_TEXT if condition.input == "text" else WITH_ENCODER if condition.encoder else WITH_CEPSTRA


def member_count(usual: float, effort: float) -> int:
    return max(1, round(usual * min(effort, 1)))


def most_members(condition: NetworkCondition) -> int:
    return member_count(max(recipe_of(condition).members), condition.training.network_effort)


def copy_count(encoder: str | None, training_s: float) -> int:
    """How many altered copies of each recording to train on. A large corpus meets enough rooms with few.

    The steps are coarse, so that the folds of a corpus mostly agree and share their copies.
    """
    count = 6 if training_s < 15 * 60 else 2 if training_s < 90 * 60 else 1
    return count if encoder else 2 * count
