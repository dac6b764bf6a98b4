"""`emaflow check`: the findings of a run, without the run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from emaflow.core.conditions import Split
from emaflow.core.errors import InputError
from emaflow.corpus.records import Corpus, Finding, Fold
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.formats.tables import write_table
from emaflow.text.frontend import FrontEnd

SEVERITIES = {
    "error": "Errors: training cannot start",
    "exclusion": "Exclusions: these stay out of training",
    "note": "Notes",
}
COLUMNS = ("id", "kind", "severity", "remedy", "cause", "files")
SHOWN = {"error": 20, "exclusion": 20, "note": 5}


def check(settings: CorpusSettings, front_end: FrontEnd, split: Split) -> list[Finding]:
    corpus = survey(settings, front_end)
    return all_findings(corpus, make_folds(corpus, split))


def all_findings(corpus: Corpus, folds: Iterable[Fold]) -> list[Finding]:
    """The findings of a corpus and its folds, the gravest first. What several folds find is given once."""
    found = dict.fromkeys(corpus.findings)
    seen: set[tuple[str, str, str]] = set()
    for fold in folds:
        keys = {
            finding: (finding.id or finding.cause, finding.kind, finding.severity)
            for finding in fold.findings
        }
        found |= dict.fromkeys(finding for finding, key in keys.items() if key not in seen)
        seen.update(keys.values())
    return sorted(
        found, key=lambda finding: (list(SEVERITIES).index(finding.severity), finding.kind, finding.id)
    )


def describe(findings: Sequence[Finding]) -> str:
    """Findings by severity and kind, each group with its remedy, and then their counts."""
    if not findings:
        return "No findings."
    lines = []
    for severity, title in SEVERITIES.items():
        groups = defaultdict(list)
        for finding in findings:
            if finding.severity == severity:
                groups[finding.kind, finding.remedy].append(finding)
        if groups:
            lines += [title, *(line for group in groups.values() for line in _group(group)), ""]
    counts: Counter[str] = Counter(finding.severity for finding in findings)
    counts["exclusion"] = len({finding.id for finding in findings if finding.severity == "exclusion"})
    totals = [f"{counts[severity]} {severity}{'s' * (counts[severity] != 1)}" for severity in SEVERITIES]
    return "\n".join([*lines, f"{', '.join(totals)}."])


def write_findings(path: Path, findings: Sequence[Finding]) -> None:
    write_table(path, [vars(finding) | {"files": "; ".join(finding.files)} for finding in findings], COLUMNS)


def require_trainable(findings: Sequence[Finding]) -> None:
    """Raise one error that names every error, with the exclusions that may explain them."""
    if any(finding.severity == "error" for finding in findings):
        grave = [finding for finding in findings if finding.severity != "note"]
        raise InputError(f"The corpus cannot be trained on.\n\n{describe(grave)}")


def _group(findings: list[Finding]) -> list[str]:
    first = findings[0]
    limit = SHOWN[first.severity]
    lines = [f"  {first.kind}" + f" ({len(findings)})" * (len(findings) > 1)]
    lines += [
        f"    {finding.id}: {finding.cause}" if finding.id else f"    {finding.cause}"
        for finding in findings[:limit]
    ]
    if len(findings) > limit:
        lines.append(f"    and {len(findings) - limit} more, which `emaflow check --out FILE.tsv` lists")
    return [*lines, f"    Remedy: {first.remedy}"]
