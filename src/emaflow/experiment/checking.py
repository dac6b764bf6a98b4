"""The last check of a fold, which `emaflow check` and a run share: do the phones belong to the audio?"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from emaflow.alignment.aligner import AlignerInput, ForcedAligner, train_aligner
from emaflow.alignment.frame_fit import frame_fit
from emaflow.core.conditions import Split
from emaflow.core.parallel import ordered_map
from emaflow.corpus.check import all_findings
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.consistency.session import Session, spread
from emaflow.corpus.records import Corpus, Finding, Fold, Recording
from emaflow.corpus.splits import make_folds
from emaflow.features.streams import FEATURE_SETS
from emaflow.text.frontend import FrontEnd
from emaflow.text.sentence import Sentence

LEAST_SENTENCES = 8  # with fewer, the aligner learns wrong phones as well as right ones
LEARNT_SHARE, UNSEEN_SHARE = 0.5, 0.4  # the least of the speaker's usual fit, on each side of the fold
DOUBTFUL = 0.65  # a median fit that wrong phones can reach by being trained on
TRIED, RIVALS = 30, 4
REMEDY = "Check that the labels or prompts have the ids of their own recordings, and are of what was said."


def check_corpus(corpus: Corpus, split: Split, front_end: FrontEnd, threads: int = 1) -> list[Finding]:
    """All that a run with this split would find."""
    folds = (_checked(corpus, fold, front_end, threads)[0] for fold in make_folds(corpus, split))
    return all_findings(corpus, folds)


def checked_fold(
    corpus: Corpus, fold: Fold, front_end: FrontEnd, threads: int = 1
) -> tuple[Fold, ForcedAligner | None]:
    """The fold without training recordings whose phones are foreign, and the aligner of those left.

    There is no aligner if the corpus has no phones, or has errors already.
    """
    checked, aligner = _checked(corpus, fold, front_end, threads)
    if checked.train != fold.train:
        aligner = train_aligner(list(_examples(corpus, checked.train, front_end).values()), threads)
    return checked, aligner


def aligner_input(
    corpus: Corpus, recording: Recording, front_end: FrontEnd
) -> tuple[AlignerInput, Sentence | None]:
    """For a recording with a transcript. The sentence is its prompt, if the phones come from that."""
    assert recording.transcript is not None and recording.mfcc is not None
    sentence = front_end.read(recording.text) if corpus.from_prompts and recording.text else None
    frames = recording.mfcc[: FEATURE_SETS["mfcc"].frames(recording.duration_s)]
    return AlignerInput(frames, recording.transcript, sentence.pause_slots if sentence else ()), sentence


def _examples(corpus: Corpus, names: Sequence[str], front_end: FrontEnd) -> dict[Recording, AlignerInput]:
    spoken = (recording for name in names if (recording := corpus.recordings[name]).transcript)
    return {recording: aligner_input(corpus, for_training(recording), front_end)[0] for recording in spoken}


def _checked(
    corpus: Corpus, fold: Fold, front_end: FrontEnd, threads: int
) -> tuple[Fold, ForcedAligner | None]:
    has_errors = any(finding.severity == "error" for finding in (*corpus.findings, *fold.findings))
    if has_errors or not (training := _examples(corpus, fold.train, front_end)):
        return fold, None
    aligner = train_aligner(list(training.values()), threads)
    if len({example.transcript.phones for example in training.values()}) < LEAST_SENTENCES:
        return fold, aligner
    offered = training | _examples(corpus, fold.partial, front_end)
    tested = {
        recording: aligner_input(corpus, recording, front_end)[0]
        for recording in map(corpus.recordings.__getitem__, fold.test)
        if recording.transcript and recording not in offered
    }
    examples = offered | tested
    each = ordered_map(lambda example: frame_fit(aligner, example), examples.values(), threads)
    fits = dict(zip(examples, each, strict=True))
    session = Session("", list(offered), list(tested), corpus.accept)
    found = _foreign(session, fits)
    found += session.if_common(found)
    is_doubtful = all(finding.id for finding in found) and np.median([*map(fits.get, training)]) < DOUBTFUL
    if is_doubtful and _are_mostly_foreign(training, threads):
        cause = "in most recordings, the phones of other sentences fit the audio as well as its own do"
        found.append(session.overall("error", "foreign-text", cause, REMEDY))
    dropped = {finding.id for finding in found if finding.severity == "exclusion"}
    train, partial = (
        tuple(name for name in side if name not in dropped) for side in (fold.train, fold.partial)
    )
    return replace(fold, train=train, partial=partial, findings=(*fold.findings, *found)), aligner


def _foreign(session: Session, fits: Mapping[Recording, float]) -> list[Finding]:
    """What is usual for a speaker comes from the training side, unless the speaker is only tested."""
    usual: dict[str, float] = {}
    for side in (session.test, session.train):
        by_speaker = defaultdict(list)
        for recording in side:
            by_speaker[recording.speaker].append(fits[recording])
        usual |= {speaker: float(np.percentile(own, 75)) for speaker, own in by_speaker.items()}
    found = []
    for side, share in ((session.train, LEARNT_SHARE), (session.test, UNSEEN_SHARE)):
        for recording in side:
            if (fit := fits[recording]) < share * (norm := usual[recording.speaker]):
                cause = f"its phones do not fit its audio (a fit of {fit:.2f}, where {norm:.2f} is usual)"
                found.append(session.about(recording, "foreign-text", cause, REMEDY, recording.labels))
    return found


def _are_mostly_foreign(training: Mapping[Recording, AlignerInput], threads: int) -> bool:
    """Have an aligner choose among transcripts of like length, for sentences that it has not learnt."""
    by_phones = defaultdict(list)
    for example in training.values():
        by_phones[example.transcript.phones].append(example)
    sentences = sorted(by_phones.values(), key=lambda examples: len(examples[0].transcript.phones))
    wins = []
    for half in (0, 1):
        learnt = [example for examples in sentences[1 - half :: 2] for example in examples]
        aligner = train_aligner(spread(learnt, 2 * TRIED), threads)
        unseen = [(n, example) for n in range(half, len(sentences), 2) for example in sentences[n]]
        for number, example in spread(unseen, TRIED):
            # The nearest in length come first, and the very first is its own.
            choices = sorted(range(half, len(sentences), 2), key=lambda n: abs(n - number))[: RIVALS + 1]
            inputs = [AlignerInput(example.mfcc, sentences[n][0].transcript.untimed()) for n in choices]
            wins.append(np.argmax([frame_fit(aligner, each) for each in inputs]) == 0)
    return bool(np.mean(wins) < 0.55)
