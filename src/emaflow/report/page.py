"""Writing report.html, with its figures as PDF and SVG and its tables as LaTeX."""

from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import matplotlib.style

from emaflow.core.files import atomic, write_text
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus, Finding
from emaflow.evaluate.records import Scores
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.utterances import collect_utterances
from emaflow.report import omissions, score_tables
from emaflow.report.chart import STYLE, chart_files
from emaflow.report.descriptions import describe_corpus, describe_split
from emaflow.report.examples import choose_utterances, make_examples
from emaflow.report.lineup import labelled, line_up
from emaflow.report.markup import render
from emaflow.report.run import RunFacts
from emaflow.report.sections import build_sections
from emaflow.report.table import Strong
from emaflow.report.verdict import cautions, remarks, verdict

MEDIA_TYPES = {
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".tex": "text/plain",
    ".yaml": "text/plain",
}


def write_report(
    out: Path,
    corpus: Corpus,
    scores: Sequence[Scores],
    load_folds: Callable[[str], Sequence[FoldResult]],
    reference: Mapping[str, Transcript],
    findings: Sequence[Finding],
    run: RunFacts,
) -> None:
    """Write out/report.html, out/figures and out/tables/*.tex. The page holds a copy of each of those files.

    Args:
        load_folds: Gives a condition's results by its name. It is called for four conditions at most.
    """
    lineup, counts = line_up(scores), score_tables.counts(scores)
    sections, examples, opening, files = [], [], [], {}
    footnotes = remarks(scores)
    if lineup:
        utterances = {
            chosen: {found.id: found for found in collect_utterances(corpus, load_folds(chosen.name))[0]}
            for chosen in lineup.featured
        }
        median = utterances[lineup.best][choose_utterances(lineup)["Median"]["id"]]
        with matplotlib.style.context(STYLE, after_reset=True):
            sections = build_sections(corpus, scores, lineup, utterances, reference, median)
            files = chart_files([chart for section in sections for chart in section.charts], footnotes)
        examples = make_examples(lineup, utterances, reference)
        opening = verdict(lineup, median.anatomy.sensors.meanings)
    for table in [*(table for section in sections for table in section.tables), counts]:
        files[f"tables/{table.name}.tex"] = table.latex(" ".join(footnotes)).encode(errors="replace")
    for name, content in files.items():
        with atomic(out / name) as partial:
            partial.write_bytes(content)
    files["config.yaml"] = run.config_text.encode(errors="replace")
    page = render(
        "report.html",
        title=f"{corpus.name or 'A corpus'}: predicted articulation",
        corpus=corpus,
        about=[describe_corpus(corpus), describe_split(lineup.best if lineup else scores[0], corpus)],
        best=lineup and labelled(lineup.best),
        verdict=opening,
        cautions=list(cautions(scores, lineup)),
        left_out=list(omissions.describe_omissions(findings, scores, run.skipped)),
        sections=sections,
        examples=examples,
        counts=counts,
        omissions=omissions.omissions(findings),
        findings=omissions.other_findings(findings),
        problems=omissions.problems(scores),
        run=run,
        embedded=lambda name: (
            f"data:{MEDIA_TYPES[Path(name).suffix]};base64,{b64encode(files[name]).decode()}"
        ),
        is_strong=lambda text: isinstance(text, Strong),
    )
    write_text(out / "report.html", page)
