"""The checks that compare recordings. They learn from the training side, and never thin the test side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from emaflow.core.transcript import SILENCES
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.records import Corpus, Finding
from emaflow.corpus.sensors import ReferenceStatistics, SensorStatistics, report_faults

MIN_TRAINING = 3
SMALL_CORPUS = 50
RARE_PHONE = 5


def screen(
    corpus: Corpus, habits: Mapping[str, SensorStatistics], offered: Sequence[str], test: Sequence[str]
) -> tuple[list[str], list[Finding]]:
    """Of the recordings on the training side, those fit to train on; and what was found on both sides."""
    excluded = {finding.id for finding in corpus.findings if finding.severity == "exclusion"}
    held_out = sorted(set(test) - set(offered))
    each = {name: Findings(name) for name in sorted({*offered, *test})}
    overall = Findings()
    train = [name for name in offered if name not in excluded and _is_measured(habits.get(name))]
    train = _without_test_sentences(corpus, train, held_out, each)
    if train:
        norms = ReferenceStatistics(corpus.channels, [habits[name] for name in train])
        folders = [path.parent for name in train if (path := corpus.recordings[name].ema)]
        norms.check_still(overall, *folders)
        norms.check_drift(overall, train, *folders)
        faults = {name: norms.faults(habits[name]) for name in each if name in habits}
        for name, causes in faults.items():
            path = corpus.recordings[name].ema or corpus.recordings[name].audio
            report_faults(each[name], causes, "note" if name in held_out else "exclusion", path)
        train = [name for name in train if not faults[name]]
    if damaged := [name for name in held_out if name in excluded]:
        cause = f"these have faults, and are tested all the same: {some(damaged, 20)}"
        overall.add("note", "test-faults", cause, "Repair them: their faults can affect the scores.")
    found = [finding for findings in (overall, *each.values()) for finding in findings.found]
    return train, [*_check_remainder(corpus, found, offered, train), *found]


def check_coverage(corpus: Corpus, train: Sequence[str], test: Sequence[str]) -> list[Finding]:
    """Notes on what the final training set has too little of."""
    findings = Findings()
    if MIN_TRAINING <= len(train) < SMALL_CORPUS:
        minutes = sum(corpus.recordings[name].duration_s for name in train) / 60
        cause = f"the training set is small: {len(train)} recordings, {minutes:.1f} minutes"
        findings.add("note", "small", cause, "Expect larger errors. A few hundred sentences train well.")
    counts = _phone_counts(corpus, train)
    if rare := sorted(phone for phone, count in counts.items() if count < RARE_PHONE):
        listing = some([f"{phone} ({counts[phone]})" for phone in rare], 30)
        cause = f"phones with fewer than {RARE_PHONE} tokens in training: {listing}"
        remedy = "Check their spelling, merge them with similar phones, or record more."
        findings.add("note", "rare-phone", cause, remedy, *_files_with(corpus, train, set(rare)))
    if counts and (unseen := _phone_counts(corpus, test).keys() - counts.keys()):
        cause = (
            f"test phones that training lacks, for which similar phones stand in: {some(sorted(unseen), 30)}"
        )
        remedy = "Check their spelling, or train on sentences that have them."
        findings.add("note", "unseen-phone", cause, remedy, *_files_with(corpus, test, unseen))
    return findings.found


def _is_measured(habits: SensorStatistics | None) -> bool:
    return habits is not None and bool(np.isfinite(habits.centre).all())


def _phone_counts(corpus: Corpus, ids: Sequence[str]) -> Counter[str]:
    transcripts = filter(None, (corpus.recordings[name].transcript for name in ids))
    return Counter(
        phone for transcript in transcripts for phone in transcript.phones if phone not in SILENCES
    )


def _files_with(corpus: Corpus, ids: Sequence[str], phones: set[str]) -> list[Path]:
    recordings = map(corpus.recordings.__getitem__, ids)
    return [
        r.labels for r in recordings if r.labels and r.transcript and phones.intersection(r.transcript.phones)
    ]


def _without_test_sentences(
    corpus: Corpus, train: list[str], test: Sequence[str], each: Mapping[str, Findings]
) -> list[str]:
    tested = {corpus.recordings[name].sentence: corpus.recordings[name] for name in reversed(test)}
    kept = []
    for recording in map(corpus.recordings.__getitem__, train):
        if twin := tested.get(recording.sentence):
            cause = f"it repeats the sentence of the test recording {twin.id}, and would flatter the scores"
            remedy = "Put all repetitions of a sentence on the test list, or none; or use no list."
            each[recording.id].add("exclusion", "test-sentence", cause, remedy, recording.audio, twin.audio)
        else:
            kept.append(recording.id)
    return kept


def _check_remainder(
    corpus: Corpus, found: list[Finding], offered: Sequence[str], train: list[str]
) -> list[Finding]:
    """Losing most of a corpus points to one cause, which the user should see before hours of training."""
    exclusions = [finding for finding in (*corpus.findings, *found) if finding.severity == "exclusion"]
    unheard = {finding.id for finding in exclusions} - corpus.recordings.keys()
    total = len(offered) + len(unheard)
    findings = Findings()
    is_explained = any(
        finding.kind == "missing" and finding.severity == "error" for finding in corpus.findings
    )
    if (len(train) < MIN_TRAINING or 2 * len(train) < total) and not is_explained:
        cause = f"only {len(train)} of {total} recordings are fit for training"
        remedy = f"Training needs at least {MIN_TRAINING} recordings that are not test sentences."
        if exclusions:
            remedy = "Remedy the exclusions, or accept them by listing those recordings under corpus.exclude."
        findings.add("error", "too-few", cause, remedy)
    return findings.found
