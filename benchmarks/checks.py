"""How many planted faults the checks find: `python -m benchmarks.checks [CORPUS...]`.

The corpora must be in the default layout, with labels or prompts. The faults are made in memory.
"""

import argparse
import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.conditions import Split
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.check import all_findings
from emaflow.corpus.records import Corpus, Finding, Recording
from emaflow.corpus.sentences import sentences_of
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.splits import make_folds
from emaflow.corpus.survey import survey
from emaflow.experiment.checking import check_corpus
from emaflow.text.frontend import FrontEnd

LAGS_S = (0.06, -0.06, 0.09, -0.13, 0.27, -0.7)
STRETCHES = (1.05, 0.95, 1.11, 0.8, 2.0)
HALVES = {
    "in cm": lambda positions: positions / 10,
    "shifted by 8 mm": lambda positions: positions + 8 / 2**0.5,
    "with two sensors swapped": lambda positions: positions[:, [2, 3, 0, 1, *range(4, positions.shape[1])]],
}


def with_tracks(corpus: Corpus, ids: Collection[str], edit: Callable[[Track], Track]) -> Corpus:
    edited = {name: replace(r, track=edit(r.track)) for name, r in corpus.recordings.items() if name in ids}
    return replace(corpus, recordings=corpus.recordings | edited)


def lagged(corpus: Corpus, ids: Collection[str], lag_s: float) -> Corpus:
    return with_tracks(corpus, ids, lambda track: replace(track, times=track.times + lag_s))


def stretched(corpus: Corpus, stretch: float) -> Corpus:
    return with_tracks(corpus, corpus.recordings, lambda track: replace(track, times=track.times * stretch))


def moved(corpus: Corpus, ids: Collection[str], edit: Callable[[np.ndarray], np.ndarray]) -> Corpus:
    return with_tracks(corpus, ids, lambda track: replace(track, positions=edit(track.positions)))


def swapped(corpus: Corpus, ids: Sequence[str], what: str) -> Corpus:
    """Pass the "ema" or the "text" on to the recording next in length, and make it last just as long."""

    def taking(own: Recording, other: Recording) -> Recording:
        scale = own.duration_s / other.duration_s
        if what == "ema":
            return replace(own, track=replace(other.track, times=other.track.times * scale))
        times = other.transcript.boundaries
        transcript = replace(other.transcript, boundaries=None if times is None else times * scale)
        return replace(own, transcript=transcript, text=other.text)

    ring = sorted(map(corpus.recordings.get, ids), key=lambda recording: recording.duration_s)
    edited = {own.id: taking(own, other) for own, other in zip(ring, [*ring[1:], ring[0]], strict=True)}
    return replace(corpus, recordings=corpus.recordings | edited)


def ema_findings(corpus: Corpus) -> list[Finding]:
    return all_findings(corpus, make_folds(corpus, Split()))


def lag_s(finding: Finding) -> float:
    verb, milliseconds = re.search(r"(lags|leads) the audio by (\d+) ms", finding.cause).groups()
    return int(milliseconds) / (1000 if verb == "lags" else -1000)


def measure(root: Path, draws: int) -> Iterator[tuple[str, str]]:
    start = time.process_time()
    corpus = survey(CorpusSettings(root), FrontEnd())
    clean = check_corpus(corpus, Split(), FrontEnd())
    yield "CPU s of the whole check", f"{time.process_time() - start:.1f}"
    yield (
        "findings with no fault planted",
        ", ".join(f"{f.kind} {f.id}" for f in clean if _listens(f)) or "none",
    )
    ids, rng = list(corpus.recordings), np.random.default_rng(0)

    def draw(share: float) -> list[str]:
        return rng.choice(ids, round(share * len(ids)), replace=False).tolist()

    errors = [
        [abs(lag_s(f) - lag) for f in ema_findings(lagged(corpus, ids, lag)) if f.kind == "lag" and not f.id]
        for lag in LAGS_S
    ]
    yield "lag in all, to 20 ms", _share([bool(own) and own[0] < 0.021 for own in errors])
    for share in (0.1, 0.5):
        hits = []
        for lag in LAGS_S:
            found = ema_findings(lagged(corpus, late := draw(share), lag))
            right = {f.id for f in found if f.kind == "lag" and abs(lag_s(f) - lag) < 0.021}
            hits += [name in right for name in late]
        yield f"lag in {share:.0%}, to 20 ms", _share(hits)
    rate_hz = 1 / np.median(np.diff(corpus.recordings[ids[0]].track.times))
    causes = [" ".join(f.cause for f in ema_findings(stretched(corpus, stretch))) for stretch in STRETCHES]
    yield "wrong rate, with the true one", _share([f"at about {rate_hz:.0f} Hz" in cause for cause in causes])
    for what in ("ema", "text"):
        hits, false = [], 0
        for _ in range(draws):
            damaged = swapped(corpus, mixed := draw(0.1), what)
            found = ema_findings(damaged) if what == "ema" else check_corpus(damaged, Split(), FrontEnd())
            named = {finding.id for finding in found if _listens(finding)}
            # The text of a repetition is no fault.
            hits += [
                name in named
                for name in mixed
                if what == "ema" or _phones(damaged, name) != _phones(corpus, name)
            ]
            false += len(named - set(mixed))
        yield f"{what} swapped in 10%", f"{_share(hits)}, and {false} others"
    halves = [
        moved(corpus, half, edit) for edit in HALVES.values() for half in (ids[len(ids) // 2 :], draw(0.5))
    ]
    yield (
        f"half {', '.join(HALVES)}",
        _share([any(f.kind == "two-groups" for f in ema_findings(c)) for c in halves]),
    )
    yield "without labels: sentences split, merged", _sentences_by_ear(corpus, rng.permutation(len(ids)))


def _sentences_by_ear(corpus: Corpus, scrambled: np.ndarray) -> str:
    bare = [
        replace(recording, id=f"{number:06}", transcript=None, text=None, sentence="")
        for recording, number in zip(corpus.recordings.values(), scrambled, strict=True)
    ]
    heard = sentences_of(bare)
    pairs = {(r.sentence, heard[own.id]) for r, own in zip(corpus.recordings.values(), bare, strict=True)}
    true, found = (len(set(side)) for side in zip(*pairs, strict=True))
    return f"{len(pairs) - true}, {len(pairs) - found} of {true}"


def _phones(corpus: Corpus, name: str) -> tuple[str, ...]:
    return corpus.recordings[name].transcript.phones


def _listens(finding: Finding) -> bool:
    return finding.kind in ("lag", "rate", "foreign-ema", "foreign-text", "two-groups", "plane", "not-speech")


def _share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)} of {len(hits)}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="*", default=[DEMO_CORPUS])
    parser.add_argument("--draws", type=int, default=5, help="how often to swap files (default: 5)")
    options = parser.parse_args()
    for folder in options.corpora:
        for row in measure(folder.absolute(), options.draws):
            print(folder.name, *row, sep="\t", flush=True)
