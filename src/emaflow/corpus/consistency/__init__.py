"""Whether a corpus's audio and EMA belong together, and to one placement of the sensors."""

from collections import defaultdict
from collections.abc import Sequence

from emaflow.corpus.consistency.halves import check_halves
from emaflow.corpus.consistency.listening import check_synchrony
from emaflow.corpus.consistency.session import Session
from emaflow.corpus.consistency.speech import check_speech
from emaflow.corpus.records import Corpus, Finding, Recording


def check_consistency(corpus: Corpus, offered: Sequence[str], test: Sequence[str]) -> list[Finding]:
    """Learn from the training side, `offered`, and judge both sides. The test side only ever gets notes."""
    sides: dict[str, tuple[list[Recording], list[Recording]]] = defaultdict(lambda: ([], []))
    training = set(offered)
    for recording in map(corpus.recordings.__getitem__, sorted({*offered, *test})):
        if recording.speech_s:  # silence is reported already
            sides[recording.placement][recording.id not in training].append(recording)
    return [
        finding for name, side in sides.items() for finding in _check(Session(name, *side, corpus.accept))
    ]


def _check(session: Session) -> list[Finding]:
    """One error is enough: it would upset the later checks."""
    halves = check_halves(session)
    if any(finding.severity == "error" for finding in halves):
        return halves
    unsynchronised = check_synchrony(session)
    not_speech = check_speech(
        session, suspects={finding.id for finding in unsynchronised if finding.kind != "lag"}
    )
    if errors := session.if_common(not_speech, share=0.25):
        return errors + not_speech
    explained = {finding.id for finding in not_speech}
    return halves + not_speech + [finding for finding in unsynchronised if finding.id not in explained]
