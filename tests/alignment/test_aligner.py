from dataclasses import replace

import numpy as np
import pytest

from emaflow.alignment.aligner import AlignerInput, ForcedAligner, train_aligner
from emaflow.core import store
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import Transcript
from emaflow.features.extract import acoustic_features
from emaflow.formats.audio import read_speech
from emaflow.text.labels import read_transcript


@pytest.fixture(scope="module")
def examples():
    return [
        AlignerInput(
            acoustic_features(read_speech(path), "mfcc")["mfcc"],
            read_transcript(DEMO_CORPUS / "labels" / f"{path.stem}.lab"),
        )
        for path in sorted((DEMO_CORPUS / "audio").iterdir())[:50]
    ]


@pytest.fixture(scope="module")
def aligner(examples):
    return train_aligner(examples[10:])


def untimed(example):
    return AlignerInput(example.mfcc, Transcript(example.transcript.phones))


def mean_error(aligner, examples):
    errors = [aligner.align(untimed(e)).boundaries - e.transcript.boundaries for e in examples]
    return np.abs(np.concatenate(errors)).mean()


def with_silence(example, segment, frames):
    """Lengthen a silent segment, by repeating the opening frames."""
    times = example.transcript.boundaries.copy()
    middle = round(100 * times[segment : segment + 2].mean())
    times[segment + 1 :] += frames / 100
    mfcc = np.insert(example.mfcc, middle, np.resize(example.mfcc[:8], (frames, 13)), axis=0)
    return AlignerInput(mfcc, Transcript(example.transcript.phones, times))


def joined(examples):
    starts = np.cumsum([0, *(len(e.mfcc) / 100 for e in examples)])
    times = [e.transcript.boundaries[1:] + start for e, start in zip(examples, starts, strict=False)]
    phones = sum((e.transcript.phones for e in examples), ())
    return AlignerInput(
        np.vstack([e.mfcc for e in examples]), Transcript(phones, np.concatenate([[0], *times]))
    )


def inner_pauses(example):
    return np.flatnonzero(~example.transcript.is_speech[1:-1]) + 1


def test_timed_examples_teach_it_new_sentences(aligner, examples):
    assert mean_error(aligner, examples[:10]) < 0.012


def test_untimed_examples_get_their_times_and_few_phones_are_squeezed(examples):
    aligner = train_aligner([untimed(example) for example in examples])
    assert mean_error(aligner, examples) < 0.015
    lengths = np.concatenate([np.diff(aligner.align(example).boundaries) for example in examples])
    assert np.mean(lengths < 0.035) < 0.05


def test_threads_and_saving_change_nothing(examples, tmp_path):
    some = [examples[0], *map(untimed, examples[1:5])]
    store.save(tmp_path / "aligner", train_aligner(some, threads=2))
    loaded = store.load(tmp_path / "aligner", ForcedAligner)
    assert np.array_equal(loaded.align(some[1]).boundaries, train_aligner(some).align(some[1]).boundaries)


def test_given_times_are_ignored(aligner, examples):
    assert np.array_equal(
        aligner.align(examples[0]).boundaries, aligner.align(untimed(examples[0])).boundaries
    )


def test_a_hidden_pause_is_found_in_its_slot(aligner, examples):
    example = next(example for example in examples if len(inner_pauses(example)) == 1)
    (pause,), phones = inner_pauses(example), example.transcript.phones
    hidden = Transcript(phones[:pause] + phones[pause + 1 :])
    timing = aligner.align(AlignerInput(example.mfcc, hidden, tuple(range(len(hidden.phones)))))
    assert timing.pauses == (pause,)
    assert np.abs(timing.boundaries - example.transcript.boundaries).mean() < 0.015


def test_long_silences_without_a_slot_disturb_only_their_neighbours(aligner, examples):
    example = next(example for example in examples if len(inner_pauses(example)) == 1)
    (pause,) = inner_pauses(example)
    example = with_silence(with_silence(example, pause, 200), 0, 100)
    speech = example.transcript.is_speech
    timing = aligner.align(
        AlignerInput(example.mfcc, Transcript(tuple(np.array(example.transcript.phones)[speech])))
    )
    errors = timing.boundaries[:-1] - example.transcript.boundaries[:-1][speech]
    assert timing.pauses == ()
    assert np.abs(np.delete(errors, [0, pause - 1])).max() < 0.07


@pytest.mark.parametrize("frames", [300, 3000])
def test_long_opening_and_closing_silences(aligner, examples, frames):
    last = len(examples[0].transcript.phones) - 1
    assert mean_error(aligner, [with_silence(with_silence(examples[0], last, frames), 0, frames)]) < 0.015


def test_nearly_absent_opening_and_closing_silences(aligner, examples):
    times = examples[0].transcript.boundaries
    first, last = round(100 * times[1]), round(100 * times[-2])
    found = aligner.align(replace(examples[0], mfcc=examples[0].mfcc[first : last + 1])).boundaries
    assert np.abs(found[2:-2] + first / 100 - times[2:-2]).mean() < 0.015


def test_an_unseen_phone_is_placed(aligner, examples):
    phones, times = examples[0].transcript.phones, examples[0].transcript.boundaries
    found = aligner.align(
        AlignerInput(examples[0].mfcc, Transcript((*phones[:5], "ʁ", *phones[6:])))
    ).boundaries
    assert found[5:7] == pytest.approx(times[5:7], abs=0.04)


def test_a_long_recording_is_timed_as_well_as_its_sentences(aligner, examples):
    assert mean_error(aligner, [joined(examples[:25])]) < mean_error(aligner, examples[:25]) + 0.002


@pytest.mark.parametrize("seed", range(24))
def test_any_phones_on_any_audio_get_valid_times_or_none(aligner, examples, seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([1, 2, 9, 450])
    frames = 3 * count + rng.choice([0, 1, 2, 14, 1500])
    mfcc = joined(examples[:12]).mfcc[:frames] * np.float32(rng.choice([0, 1, 1]))
    phones = tuple(rng.choice(["pau", "s", "aa", "t", "?"], count))
    timing = aligner.align(AlignerInput(mfcc, Transcript(phones), tuple(range(0, count + 1, 2))))
    if frames == 3 * count:
        assert timing is None
        return
    assert len(timing.boundaries) == count + len(timing.pauses) + 1
    assert timing.boundaries[[0, -1]] == pytest.approx([0, (len(mfcc) - 1) / 100])
    assert np.diff(timing.boundaries).min() > 0.03 - 1e-9


def test_training_passes_over_examples_that_cannot_fit(examples):
    short = replace(untimed(examples[0]), mfcc=examples[0].mfcc[:5])
    assert train_aligner([short]).align(short) is None
