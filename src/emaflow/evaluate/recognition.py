"""Phone recognition rates, counted as HTK's HResults counts them."""

from collections.abc import Sequence
from dataclasses import dataclass

SUBSTITUTION_COST = 10
GAP_COST = 7


@dataclass(frozen=True)
class RecognitionCounts:
    """How recognised phones line up with the true ones."""

    hits: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "RecognitionCounts") -> "RecognitionCounts":
        return RecognitionCounts(*(count + vars(other)[name] for name, count in vars(self).items()))

    @property
    def phones(self) -> int:
        return self.hits + self.substitutions + self.deletions

    @property
    def correct_percent(self) -> float:
        return 100 * self.hits / self.phones

    @property
    def accuracy_percent(self) -> float:
        return 100 * (self.hits - self.insertions) / self.phones


def match_phones(true: Sequence[str], recognised: Sequence[str]) -> RecognitionCounts:
    """Count the cheapest alignment. Ties go to a hit or substitution, then to a deletion."""
    # Each cell holds the cost, hits and substitutions of the best path to it; the gaps follow from those.
    above = [(GAP_COST * column, 0, 0) for column in range(len(true) + 1)]
    for heard in recognised:
        row = [(above[0][0] + GAP_COST, 0, 0)]
        for said, diagonal, inserting in zip(true, above, above[1:], strict=False):
            wrong = said != heard
            cost = diagonal[0] + SUBSTITUTION_COST * wrong
            gap = inserting if inserting[0] < row[-1][0] else row[-1]
            if cost <= gap[0] + GAP_COST:
                row.append((cost, diagonal[1] + (not wrong), diagonal[2] + wrong))
            else:
                row.append((gap[0] + GAP_COST, gap[1], gap[2]))
        above = row
    _, hits, substitutions = above[-1]
    paired = hits + substitutions
    return RecognitionCounts(hits, substitutions, len(true) - paired, len(recognised) - paired)
