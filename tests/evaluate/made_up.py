"""Small made-up corpora and predictions whose errors are known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from scipy.cluster.hierarchy import linkage

from emaflow.core.conditions import HmmCondition, NetworkCondition, Split
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.corpus.records import Corpus, Fold, Recording
from emaflow.evaluate.results import FoldResult
from emaflow.evaluate.scoring import score_condition
from emaflow.hmm.train.context_classes import Dendrogram

REST = {"T3": (0, 5), "T2": (16, 7), "T1": (34, -3), "LI": (44, -20), "UL": (60, 4), "LL": (58, -16)}
CHANNELS = tuple(f"{sensor}_{axis}" for sensor in REST for axis in "xy")
MEAN = np.ravel(list(REST.values())).astype(float)
PHONES = ("aa", "iy", "uw", "p", "f", "t", "y", "k", "sh", "dh", "ng", "ax")


def make_corpus(folder: Path, count=16, repetitions=1, phones=PHONES, prefix="u", duration_s=1.2) -> Corpus:
    """Recordings that are loud from 0.2 s to 1 s, with EMA at 250 Hz."""
    rng = np.random.default_rng(0)
    audio = folder / "tone.wav"
    clock = np.arange(int(duration_s * 16000)) / 16000
    soundfile.write(audio, 0.3 * np.sin(2000 * clock) * ((clock >= 0.2) & (clock < 1)), 16000)
    times = np.arange(round(250 * duration_s)) / 250
    recordings = {}
    for index in range(count):
        waves = np.sin(times[:, None] * rng.uniform(5, 15, len(MEAN)) + rng.uniform(0, 6, len(MEAN)))
        spoken = ("pau", *map(str, rng.choice(phones, 6)), "pau")
        edges = np.array([0, *np.linspace(0.101, 1.101, 7), duration_s])
        name, sentence = f"{prefix}{index:02}", f"Sentence {index // repetitions}."
        recordings[name] = Recording(
            id=name,
            audio=audio,
            duration_s=duration_s,
            track=Track(times, CHANNELS, MEAN + 3 * waves),
            transcript=Transcript(spoken, edges),
            text=sentence,
            sentence=sentence,
        )
    palate = np.array([[0.0, 13], [20, 14], [40, 6], [47, 0]])
    return Corpus(recordings, CHANNELS, (), False, None, palate, True, "0123abcd", name="made-up")


def with_speakers(corpus, shift_mm=30.0):
    """Every other recording is of a second speaker, who sits elsewhere and moves more. Each has a mood."""
    for index, (name, recording) in enumerate(corpus.recordings.items()):
        second = index % 2
        positions = MEAN + (recording.track.positions - MEAN) * (1 + second) + shift_mm * second
        track, groups = (
            replace(recording.track, positions=positions),
            {"mood": ("calm", "glad")[index // 2 % 2]},
        )
        corpus = edit(corpus, name, track=track, speaker="AB"[second], groups=groups)
    return replace(corpus, palate=None)


def predict(corpus, condition=None, *, noise=1.0, test=None, **facts) -> FoldResult:
    """The measured movement plus smooth noise, on frames of 5 ms. All but four recordings are tested."""
    condition = condition or HmmCondition("plain", "text")
    rng = np.random.default_rng(round(1000 * noise))
    names = list(corpus.recordings)
    test = names[4:] if test is None else test
    train = [name for name in names if name not in test]
    times = np.arange(round(200 * corpus.recordings[names[0]].duration_s) + 1) * 0.005
    predictions = {}
    for recording in (corpus.recordings[name] for name in test):
        truth = np.nan_to_num(recording.track.at(times))
        error = noise * rng.uniform(0.8, 1.6) * np.sin(times[:, None] * rng.uniform(3, 20, truth.shape[1]))
        earlier = () if condition.input == "text" else (truth + 2 * error, truth + 1.5 * error)
        track = Track(times, corpus.channels, truth + error)
        width = np.full_like(truth, noise) if condition.method == "network" else None
        predictions[recording.id] = Prediction(track, recording.transcript, earlier, width)
    result = FoldResult(
        condition=condition,
        engine="builtin",
        fold=Fold(tuple(train[: round(len(train) * condition.split.train_share)]), tuple(test)),
        predictions=predictions,
        training_mean={"": MEAN[: len(corpus.channels)]},
        natural=reference_of(corpus),
        leaves={"ema": 200},
        models=41,
        unaligned_training=(),
        substitutes={},
        at_minimum=0.02,
    )
    return replace(result, **facts)


def by_speaker(corpus, condition, **options):
    """A fold for each speaker."""
    condition, folds = replace(condition, split=Split(kind="leave-one-out")), []
    for speaker in "AB":
        test = [name for name, recording in corpus.recordings.items() if recording.speaker == speaker]
        result = predict(corpus, condition, test=test, caveats=("own mean and scale",), **options)
        folds.append(replace(result, fold=replace(result.fold, held_out=speaker)))
    return folds


def with_faults(result, **faulty):
    return replace(result, fold=replace(result.fold, faulty=faulty))


def reference_of(corpus):
    transcripts = {name: recording.transcript for name, recording in corpus.recordings.items()}
    return {name: found for name, found in transcripts.items() if found and found.boundaries is not None}


def score(corpus, *folds):
    return score_condition(corpus, folds, reference_of(corpus))


def edit(corpus, name, **changes):
    changed = replace(corpus.recordings[name], **changes)
    return replace(corpus, recordings=corpus.recordings | {name: changed})


def every_kind_of_result(corpus, phones=PHONES):
    """Conditions that between them call for every table and figure."""
    schemes = HmmCondition("schemes", "audio", features="mfcc", context="l-ctx", recogniser="bigram")
    network = NetworkCondition("network", "audio")
    tree = Dendrogram("vowels", phones[:3], linkage([[0.0], [1.0], [4.0]], "average"))
    few = list(corpus.recordings)[4:7]
    degraded = {
        kind: predict(corpus, network, noise=noise, test=few).predictions
        for kind, noise in (("clean", 0.8), ("noise", 1.6))
    }
    return [
        predict(corpus, HmmCondition("text", "text"), noise=2.0, substitutes={phones[0]: phones[1]}),
        predict(corpus, HmmCondition("oracle", "text", durations="natural"), noise=0.4),
        predict(corpus, HmmCondition("both", "both"), noise=0.6, unaligned_training=("u00",)),
        predict(corpus, schemes, noise=1.5, dendrograms=(tree,), context_classes=(phones[:2], phones[2:3])),
        predict(corpus, network, noise=0.8, leaves={}, degraded=degraded),
        predict(corpus, replace(network, name="network@50", split=Split(train_share=0.5)), leaves={}),
    ]
