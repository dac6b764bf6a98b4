"""The findings of a corpus, gathered and put into words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from emaflow.core.errors import InputError
from emaflow.corpus.findings import some
from emaflow.corpus.records import Corpus, Finding, Fold
from emaflow.formats.tables import write_table

SEVERITIES = {
    "error": "Errors: training cannot start",
    "exclusion": "Exclusions: these stay out of training",
    "note": "Notes",
}
COLUMNS = ("id", "kind", "severity", "remedy", "cause", "files")
LISTED = {"error": 20, "exclusion": 20, "note": 5}  # lines of one kind
# Behind an error of each kind, findings of these kinds would only mislead.
SYMPTOMS = {
    "rate": {"mismatch"},
    "lag": {"mismatch"},
    "two-groups": {"units", "displaced", "detached", "jump", "drift", "still"},
}


def all_findings(corpus: Corpus, folds: Iterable[Fold]) -> list[Finding]:
    """The findings of a corpus and its folds, the gravest first. What several folds find is given once."""
    found = dict.fromkeys(corpus.findings)
    seen: set[tuple[str, str, str]] = set()
    for fold in folds:
        keys = {finding: _key(finding) for finding in fold.findings}
        found |= dict.fromkeys(finding for finding, key in keys.items() if key not in seen)
        seen.update(keys.values())
    return sorted(
        _root_causes(list(found)),
        key=lambda finding: (list(SEVERITIES).index(finding.severity), finding.kind, finding.id),
    )


def describe(findings: Sequence[Finding]) -> str:
    """Findings by severity and kind, each group with its remedy, and then their counts."""
    if not findings:
        return "No findings."
    lines = []
    said = {finding.remedy for finding in findings if finding.severity == "error"}
    for severity, title in SEVERITIES.items():
        groups = _groups(
            f for f in findings if f.severity == severity and (severity == "error" or f.remedy not in said)
        )
        if groups:
            lines += [title, *(line for group in groups for line in _group_lines(group)), ""]
    counts: Counter[str] = Counter(finding.severity for finding in findings)
    counts["exclusion"] = len({finding.id for finding in findings if finding.severity == "exclusion"})
    totals = [f"{counts[severity]} {severity}{'s' * (counts[severity] != 1)}" for severity in SEVERITIES]
    summary = f"{', '.join(totals)}."
    if len(findings) > LISTED["note"]:
        summary += " `emaflow check --out FILE.tsv` lists each one."
    return "\n".join([*lines, summary])


def write_findings(path: Path, findings: Sequence[Finding]) -> None:
    write_table(path, [vars(finding) | {"files": "; ".join(finding.files)} for finding in findings], COLUMNS)


def require_trainable(findings: Sequence[Finding]) -> None:
    """Raise one error that names every error, with the exclusions that may explain them."""
    if any(finding.severity == "error" for finding in findings):
        grave = [finding for finding in findings if finding.severity != "note"]
        raise InputError(f"The corpus cannot be trained on.\n\n{describe(grave)}")


def _key(finding: Finding) -> tuple[str, str, str]:
    """Each fold measures a fault of the whole corpus a little differently."""
    cause = _figureless(finding.cause) if finding.severity == "error" else finding.cause
    return finding.id or cause, finding.kind, finding.severity


def _root_causes(findings: list[Finding]) -> list[Finding]:
    """Drop what an error explains, and have a corpus that is too small name its main cause."""
    errors = {finding.kind for finding in findings if finding.severity == "error"}
    symptoms = {symptom for kind in errors for symptom in SYMPTOMS.get(kind, ())}
    if errors - {"too-few", "no-test", "test-list", "excluded"}:
        symptoms.add("too-few")
    exclusions = [finding for finding in findings if finding.severity == "exclusion"]
    # Repeating a test sentence is no fault of a file, and its remedy is not this error's.
    main = max(_groups(each for each in exclusions if each.kind != "test-sentence"), key=len, default=[])
    if "too-few" in errors and len(main) > max(0.8 * len({finding.id for finding in exclusions}), 2):
        symptoms.add("no-test")
        findings = [
            replace(each, cause=f"{_summary(main)}. So {each.cause}", remedy=main[0].remedy)
            if each.kind == "too-few"
            else each
            for each in findings
        ]
    return [finding for finding in findings if finding.kind not in symptoms]


def _groups(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.kind, finding.remedy].append(finding)
    return list(groups.values())


def _group_lines(group: list[Finding]) -> list[str]:
    """Findings that differ only in their file share a line. So do many that differ only in their figures."""
    first, alike = group[0], defaultdict(list)
    limit = LISTED[first.severity]
    for finding in group:
        cause = finding.cause.replace(finding.id.rpartition("/")[2], "")
        alike[_figureless(cause) if finding.id and len(group) > limit else cause].append(finding)
    lines = [_summary(same, limit if len(group) <= limit else 3) for same in alike.values()]
    if len(lines) > limit:
        lines[limit:] = [f"and {len(lines) - limit} more"]
    title = f"  {first.kind}" + f" ({len(group)})" * (len(group) > 1)
    return [title, *(f"    {line}" for line in lines), f"    Remedy: {first.remedy}"]


def _summary(group: list[Finding], named: int = 3) -> str:
    """One line for several recordings, with the first as an example."""
    first, *others = dict.fromkeys(finding.id for finding in group)
    return f"{first}: " * bool(first) + group[0].cause + f". Likewise {some(others, named)}" * bool(others)


def _figureless(cause: str) -> str:
    return re.sub(r"(?<!\w)-?[\d.]+", "", cause)
