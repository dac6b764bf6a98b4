"""Notes on what a training set has too little of."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from emaflow.core.transcript import SILENCES
from emaflow.corpus.findings import Findings, some
from emaflow.corpus.records import Corpus, Finding
from emaflow.corpus.screening import MIN_TRAINING

SMALL_CORPUS = 50
SMALL_SPEAKER = 10
RARE_PHONE = 5


def check_coverage(corpus: Corpus, train: Sequence[str], test: Sequence[str]) -> list[Finding]:
    findings = Findings()
    if MIN_TRAINING <= len(train) < SMALL_CORPUS:
        minutes = sum(corpus.recordings[name].duration_s for name in train) / 60
        cause = f"the training set is small: {len(train)} recordings, {minutes:.1f} minutes"
        findings.add("note", "small", cause, "Expect larger errors. A few hundred sentences train well.")
    sizes = Counter(corpus.recordings[name].placement for name in train)
    if len(sizes) > 1 and (few := [f"{name} ({n})" for name, n in sizes.items() if n < SMALL_SPEAKER]):
        cause = f"these have so few training recordings that their mean positions are rough: {some(few, 20)}"
        remedy = "Expect larger errors for them. Record more, or join sessions if the sensors did not move."
        findings.add("note", "small", cause, remedy)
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
