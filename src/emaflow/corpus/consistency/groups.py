"""Items that are joined into groups, pair by pair."""

from collections.abc import Iterable


class Groups:
    """The numbers up to `count`, each alone at first."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._members = [[item] for item in range(count)]

    def members(self, item: int) -> list[int]:
        return self._members[item]

    def join(self, one: int, other: int) -> None:
        small, large = sorted((self._members[one], self._members[other]), key=len)
        if small is not large:
            self.count -= 1
            large += small
            for item in small:
                self._members[item] = large

    def join_all(self, pairs: Iterable[tuple[int, int]]) -> None:
        for pair in pairs:
            self.join(*pair)

    def firsts(self) -> list[int]:
        """For each item, the lowest in its group."""
        lowest: dict[int, int] = {}
        return [lowest.setdefault(members[0], item) for item, members in enumerate(self._members)]
