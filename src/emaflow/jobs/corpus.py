"""Reading a corpus, dividing it, and saying what is wrong with it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from emaflow.core import store
from emaflow.corpus.check import all_findings, describe, require_trainable, write_findings
from emaflow.corpus.records import Corpus, Finding, Fold
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.survey import survey
from emaflow.text.frontend import load_front_end

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _FoldOnly:
    fold: Fold


def read_corpus(
    output: str, front_end_output: str, corpus: Mapping[str, Any], text: Mapping[str, Any]
) -> None:
    front_end = load_front_end(text)
    surveyed = survey(corpus_settings(corpus), front_end)
    require_trainable(surveyed.findings)
    store.save(Path(output), surveyed)
    store.save(Path(front_end_output), front_end)


def gather_findings(corpus: Corpus, folds: Sequence[str]) -> list[Finding]:
    return all_findings(corpus, [store.load(Path(path), _FoldOnly).fold for path in folds])


def list_findings(corpus: str, folds: Sequence[str], output: str) -> None:
    findings = gather_findings(store.load(Path(corpus), Corpus), folds)
    write_findings(Path(output), findings)
    if findings:
        logger.warning("\n%s\n", describe(findings))
