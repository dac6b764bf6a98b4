"""Writing report.html, with its figures as PDF and SVG and its tables as LaTeX."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import matplotlib.style

from emaflow.core.files import write_text
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus, Finding
from emaflow.evaluate.breakdowns import problem_rows
from emaflow.evaluate.records import Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.utterances import collect_utterances
from emaflow.report import score_tables
from emaflow.report.chart import STYLE, Chart
from emaflow.report.examples import make_examples
from emaflow.report.lineup import line_up
from emaflow.report.markup import render
from emaflow.report.run import RunFacts
from emaflow.report.sections import Block, build_sections
from emaflow.report.table import Strong, Table
from emaflow.report.verdict import cautions, verdict


def write_report(
    out: Path,
    corpus: Corpus,
    scores: Sequence[Scores],
    load_folds: Callable[[str], Sequence[FoldResult]],
    reference: Mapping[str, Transcript],
    findings: Sequence[Finding],
    run: RunFacts | Mapping[str, str],
) -> None:
    """Write out/report.html, out/figures and out/tables/*.tex.

    Args:
        load_folds: Gives a condition's results by its name. It is called for three conditions at most.
    """
    lineup = line_up(scores)
    trials = {
        chosen: {
            trial.recording.id: trial for trial in collect_utterances(corpus, load_folds(chosen.name))[0]
        }
        for chosen in (lineup.featured if lineup else ())
    }
    counts = score_tables.counts(scores)
    with matplotlib.style.context(STYLE, after_reset=True):
        sections = build_sections(scores, lineup, trials, reference, corpus.palate) if lineup else {}
        blocks = [block for section in sections.values() for block in section]
        _save(out, [*blocks, counts], "Simulated data." if corpus.simulated else "")
    page = render(
        "report.html",
        title="emaflow report",
        corpus=corpus,
        minutes=sum(recording.duration_s for recording in corpus.recordings.values()) / 60,
        best=lineup and lineup.best,
        verdict=list(verdict(lineup)) if lineup else [],
        cautions=list(cautions(scores)),
        sections=sections,
        pictures={block.name: _picture(out, block) for block in blocks if isinstance(block, Chart)},
        examples=make_examples(lineup, trials, reference, corpus.palate) if lineup else [],
        counts=counts,
        findings=_by_kind(findings),
        problems=_problems(scores),
        provenance={
            "corpus hash": corpus.digest,
            **({k: str(v) for k, v in vars(run).items()} if isinstance(run, RunFacts) else run),
        },
        is_strong=lambda text: isinstance(text, Strong),
    )
    write_text(out / "report.html", page)


def _save(out: Path, blocks: Sequence[Block], remark: str) -> None:
    for block in blocks:
        if isinstance(block, Table):
            write_text(out / "tables" / f"{block.name}.tex", block.latex(remark))
        else:
            block.save(out / "figures", remark)


def _picture(out: Path, chart: Chart) -> str:
    return b64encode((out / "figures" / f"{chart.name}.svg").read_bytes()).decode()


def _by_kind(findings: Sequence[Finding]) -> dict[tuple[str, str], list[Finding]]:
    groups = defaultdict(list)
    for finding in dict.fromkeys(findings):
        groups[finding.severity, finding.kind].append(finding)
    return dict(sorted(groups.items()))


def _problems(run: Sequence[Scores]) -> dict[tuple[str, ...], list[str]]:
    """For each problem, the conditions that have it."""
    conditions = defaultdict(list)
    for scores in run:
        for row in problem_rows(scores):
            conditions[tuple(row.values())].append(scores.name)
    return dict(sorted(conditions.items()))
