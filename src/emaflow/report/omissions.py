"""What was left out of training and why, and whatever else the check found."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from emaflow.corpus.records import Finding
from emaflow.evaluate.breakdowns import problem_rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.summary import sentence
from emaflow.report.descriptions import counted, listed

MOST_ITEMS = 100
BY_HAND = "excluded"  # the kind of finding that corpus.exclude gives


@dataclass(frozen=True)
class Item:
    subject: str
    words: str
    aside: str = ""


@dataclass(frozen=True)
class Listing:
    """Items of one kind.

    Attributes:
        source: The file that has them all.
    """

    title: str
    items: list[Item]
    source: str

    @property
    def shown(self) -> list[Item]:
        return self.items[:MOST_ITEMS]


def describe_omissions(
    findings: Sequence[Finding], run: Sequence[Scores], skipped: Mapping[str, str]
) -> Iterator[str]:
    excluded = {finding.id for finding in findings if finding.severity == "exclusion"}
    kinds = list(dict.fromkeys(finding.kind for finding in findings if finding.severity == "exclusion"))
    by_hand = [finding.cause for finding in dict.fromkeys(findings) if finding.kind == BY_HAND]
    unaligned = {name for scores in run for name in scores.model.unaligned} - excluded
    if excluded:
        yield f"The check left {counted(len(excluded), 'recording')} out of training ({', '.join(kinds)})."
    if partial := {name for scores in run for name in scores.model.partial}:
        yield f"The networks still trained on the good sensors of {len(partial):,} of them."
    if unaligned:
        yield f"Training lost {counted(len(unaligned), 'recording')} whose phones could not be aligned."
    yield from (f"As the config asks, {cause}." for cause in by_hand)
    if not (excluded or unaligned):
        yield f"No {'other ' * bool(by_hand)}recording was left out of training."
    reasons = defaultdict(list)
    for name, reason in skipped.items():
        reasons[reason.rstrip(".")].append(name)
    for reason, names in reasons.items():
        yield f"Not run: {listed(names)}, as {'each' if len(names) > 1 else 'it'} {reason}."


def omissions(findings: Sequence[Finding]) -> list[Listing]:
    return _by_kind([finding for finding in findings if finding.severity == "exclusion"])


def other_findings(findings: Sequence[Finding]) -> list[Listing]:
    return _by_kind(
        [finding for finding in findings if finding.severity != "exclusion" and finding.kind != BY_HAND]
    )


def _by_kind(findings: Sequence[Finding]) -> list[Listing]:
    """A remedy stands once, after the findings that share it."""
    kinds = defaultdict(list)
    for finding in dict.fromkeys(findings):
        kinds[finding.kind].append(finding)
    listings = []
    for kind, group in sorted(kinds.items()):
        next_remedies = [finding.remedy for finding in group[1:MOST_ITEMS]]
        items = [
            Item(finding.id, f"{finding.cause}.", finding.remedy * (finding.remedy != following))
            for finding, following in zip_longest(group, next_remedies)
        ]
        listings.append(Listing(kind.replace("-", " ").capitalize(), items, "findings.tsv"))
    return listings


def problems(run: Sequence[Scores]) -> list[Listing]:
    having = defaultdict(list)
    for scores in run:
        for row in problem_rows(scores):
            having[row["problem"], row["item"], row["detail"]].append(scores.name)
    items = defaultdict(list)
    for (problem, item, detail), names in sorted(having.items()):
        where = "every condition" if len(names) == len(run) else listed(names)
        items[problem].append(Item(item, f"{detail}.", f"In {where}."))
    return [Listing(sentence(problem)[:-1], found, "tables/problems.tsv") for problem, found in items.items()]
