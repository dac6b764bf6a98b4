"""Festival utterance files, as in mngu0: phones, with the syllables and words that give their contexts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from emaflow.core.transcript import SILENCES
from emaflow.formats.reading import FileError
from emaflow.formats.segments import Segment
from emaflow.text.phrases import phrase_contexts
from emaflow.text.prosody import intone
from emaflow.text.words import Syllable, Token, fold

MAGIC = "EST_File utterance"
_FEATURE = re.compile(r'(\S+) +("(?:[^"\\]|\\.)*"|\S+) +; ?')
Items = dict[int, dict[str, str]]
Tree = list[tuple[int, "Tree"]]  # each item, with its daughters


def read_segments(path: Path, text: str) -> list[Segment]:
    """Phones, syllables and stress are the file's. The rest follows the text front end's rules."""
    try:
        items = _items(text)
        order = [item for item, _ in _relation(text, "Segment")]
        contexts = _contexts(items, order, _relation(text, "SylStructure"))
        ends = [float(items[item].get("end", 0)) for item in order]
        return [
            Segment(items[item]["name"], f"item {item}", (start, end), contexts.get(item))
            for item, start, end in zip(order, [0.0, *ends], ends, strict=False)
        ]
    except (KeyError, IndexError, ValueError) as error:
        raise FileError(
            path,
            "is a Festival utterance whose segments, syllables and words are incomplete",
            "Save it again, or set corpus.labels to plain label files.",
        ) from error


def _items(text: str) -> Items:
    lines = text.split("\nStream_Items\n")[1].split("\nEnd_of_Stream_Items")[0].split("\n")
    return {
        int(number): {key: value.strip('"') for key, value in _FEATURE.findall(features)}
        for number, _, features in (line.partition(" ") for line in lines if line)
    }


def _relation(text: str, name: str) -> Tree:
    """A node's line gives its number, its item, and the nodes above, below, after and before it."""
    body = text.split(f"\nRelation {name} ;")[1]
    lines = body[: body.index("End_of_Relation")].split("\n")[1:-1]
    nodes = {row[0]: row[1:] for row in ([int(cell) for cell in line.split()] for line in lines)}

    def sisters(node: int) -> Iterator[tuple[int, Tree]]:
        while node:
            item, _, below, node, _ = nodes.pop(node)  # popping ends any loop in a damaged file
            yield item, list(sisters(below))

    firsts = [node for node, (_, above, _, _, before) in nodes.items() if not above and not before]
    return list(sisters(firsts[0]))


def _leaves(tree: Tree) -> list[int]:
    """Some voices put onsets and rhymes between a syllable and its phones."""
    return [leaf for item, daughters in tree for leaf in _leaves(daughters) or [item]]


def _contexts(items: Items, order: list[int], structure: Tree) -> dict[int, tuple[int, ...]]:
    """The contexts of each segment. A phrase is what lies between two silences."""
    owners = {
        phone: (word, syllable)
        for word, syllables in structure
        for syllable, phones in syllables
        for phone in _leaves(phones)
    }
    runs = [
        (silent, list(run)) for silent, run in groupby(order, lambda item: items[item]["name"] in SILENCES)
    ]
    phrases = []
    for run in (run for silent, run in runs if not silent):
        tokens, pronunciations = [], []
        for word, phones in groupby(run, lambda item: owners[item][0]):
            tokens.append(Token(fold(items[word].get("name", ""))))
            pronunciations.append(
                tuple(
                    Syllable(
                        tuple(items[item]["name"] for item in group),
                        items[syllable].get("stress", "0") != "0",
                    )
                    for syllable, group in groupby(phones, lambda item: owners[item][1])
                )
            )
        tokens[-1] = replace(tokens[-1], mark=",")
        phrases.append(list(intone(tokens, pronunciations, english=True)))
    rows = phrase_contexts(phrases)
    if not runs[0][0]:
        next(rows)  # that of the opening silence
    contexts: dict[int, tuple[int, ...]] = {}
    for silent, run in runs:
        contexts |= dict.fromkeys(run, next(rows)) if silent else zip(run, rows, strict=False)
    return contexts
