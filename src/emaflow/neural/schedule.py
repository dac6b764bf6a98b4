"""How many networks a system has. The workflow asks before it trains, so this imports little."""

from emaflow.core.conditions import NetworkCondition

_MEMBERS = 4


def most_members(condition: NetworkCondition) -> int:
    """A corpus whose movements are easy to predict gets fewer."""
    return max(1, round(_MEMBERS * min(condition.training.network_effort, 1)))
