"""Conditions that face the same task, as the papers' bar charts set them side by side."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from emaflow.core.conditions import Condition
from emaflow.corpus.records import Corpus
from emaflow.evaluate.records import Scores
from emaflow.report.descriptions import INPUT_NAMES, describe_split
from emaflow.report.lineup import Lineup
from emaflow.report.paper_tables import way_of_testing


@dataclass(frozen=True)
class Comparison:
    name: str
    caption: str
    members: list[Scores]


def find_comparisons(lineup: Lineup, corpus: Corpus) -> list[Comparison]:
    """One that would only repeat the ranking, or a comparison from the papers, is left out."""
    groups: dict[tuple[str, tuple[str, ...]], list[Scores]] = defaultdict(list)
    for topics in (_papers_topics, _general_topics):
        for scores in lineup.shown:
            for topic in topics(scores.condition):
                groups[topic, scores.utterances].append(scores)
    found: list[Comparison] = []
    for (caption, test_set), members in groups.items():
        if _is_worth_showing(caption, members, lineup) and all(members != other.members for other in found):
            if test_set != lineup.best.utterances:
                caption += f" {describe_split(members[0], corpus)}"
            found.append(Comparison(f"comparison_{len(found) + 1}", caption, members))
    return found


CROSS_STREAM = "From text and audio: letting the sound depend on the movement (as Ling et al., Fig. 6)."


def _is_worth_showing(caption: str, members: list[Scores], lineup: Lineup) -> bool:
    conditions = [scores.condition for scores in members]
    if caption == CROSS_STREAM:
        return len({condition.dependency for condition in conditions if condition.method == "hmm"}) > 1
    if caption in _general_topics(conditions[0]):
        return 1 < len(members) < len(lineup.shown) and any(each.method != "hmm" for each in conditions)
    return len(members) > 1


def _papers_topics(condition: Condition) -> Iterator[str]:
    if condition.method != "hmm":
        return
    if condition.features == "mfcc":
        yield f"{way_of_testing(condition)}: the context schemes (as a row of Ben Youssef et al., Table 2)."
    elif condition.input == "audio":
        yield "From audio: context and recogniser (as Ling et al., Fig. 9)."
    elif condition.input == "text":
        source, figure = ("natural", 3) if condition.is_oracle else ("predicted", 2)
        yield f"From text, with {source} durations: the effect of context (as Ling et al., Fig. {figure})."
    else:
        if condition.dependency == "none":
            yield "From text and audio: context and clustering (as Ling et al., Fig. 5)."
        if condition.dependency != "none" or (condition.context, condition.clustering) == (
            "quin",
            "separate",
        ):
            yield CROSS_STREAM


def _general_topics(condition: Condition) -> Iterator[str]:
    kind = "oracle" if condition.is_oracle else "system"
    yield f"Every {kind} that predicts from {INPUT_NAMES[condition.input]}. The papers have no such figure."
