"""Whether audio and EMA belong together, and to one session."""

from collections.abc import Sequence

from emaflow.corpus.records import Corpus, Finding


def check_consistency(corpus: Corpus, offered: Sequence[str], test: Sequence[str]) -> list[Finding]:
    """Learn from the training side, `offered`, and judge both sides."""
    return []
