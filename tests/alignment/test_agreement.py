from dataclasses import replace

import numpy as np
import pytest

from emaflow.alignment.agreement import agreement, judge
from emaflow.alignment.aligner import AlignerInput, train_aligner
from emaflow.alignment.robust import RobustAligner, train_robust_aligner
from emaflow.core import store
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.transcript import Transcript
from emaflow.features.degradation import TEST_DEGRADATIONS, degraded
from emaflow.features.extract import acoustic_features
from emaflow.formats.audio import list_audio, read_speech
from emaflow.neural.analysis import analyse
from emaflow.text.labels import read_transcript

UNHEARD = 8


@pytest.fixture(scope="module")
def spoken():
    paths = list_audio(DEMO_CORPUS / "audio")[:32]
    return [
        (read_speech(path), read_transcript(DEMO_CORPUS / "labels" / f"{path.stem}.lab")) for path in paths
    ]


def example(samples, transcript):
    return AlignerInput(acoustic_features(samples, "mfcc")["mfcc"], transcript)


@pytest.fixture(scope="module")
def aligner(spoken):
    return train_aligner([example(*pair) for pair in spoken[UNHEARD:]])


@pytest.mark.parametrize("change", [np.asarray, *TEST_DEGRADATIONS.values()])
def test_the_right_phones_belong_and_those_of_another_sentence_do_not(aligner, spoken, change):
    right = [example(change(samples), transcript) for samples, transcript in spoken[:UNHEARD]]
    wrong = [replace(each, transcript=spoken[number + 1][1]) for number, each in enumerate(right)]
    assert all(judge(aligner, each).belongs for each in right)
    assert sum(judge(aligner, each).belongs for each in wrong) <= 2


def test_the_wrong_part_of_a_passage_is_found(aligner, spoken):
    passage = spoken[:12]
    samples = np.concatenate([samples for samples, _ in passage])
    ends_s = np.cumsum([len(samples) for samples, _ in passage]) / 16_000

    def verdict(sentences):
        return judge(aligner, example(samples, Transcript(sum((each.phones for _, each in sentences), ()))))

    assert verdict(passage).belongs and not verdict(passage).foreign
    assert not verdict(spoken[12:24]).belongs
    ((start_s, end_s),) = verdict([*passage[:4], *spoken[20:24], *passage[8:]]).foreign
    assert ends_s[2] < start_s < end_s < ends_s[8]


def test_a_word_is_not_judged_unless_far_more_is_said(aligner, spoken):
    samples, transcript = spoken[0]
    word = example(samples[: round(16_000 * transcript.boundaries[6])], Transcript(transcript.phones[:6]))
    assert agreement(aligner, word) is None
    assert judge(aligner, word).belongs
    assert not judge(aligner, example(np.tile(samples, 3), word.transcript)).belongs


@pytest.mark.parametrize("encoder", [None, "openai/whisper-tiny"])
def test_the_robust_aligner_holds_in_noise(aligner, spoken, encoder, tmp_path):
    rng = np.random.default_rng(0)
    pairs = [
        (each, phones) for samples, phones in spoken[UNHEARD:] for each in (samples, degraded(samples, rng))
    ]
    store.save(tmp_path / "saved", train_robust_aligner((analyse(x, encoder), phones) for x, phones in pairs))
    robust, errors = store.load(tmp_path / "saved", RobustAligner), []
    missed = 0
    for number, (samples, transcript) in enumerate(spoken[:UNHEARD]):
        noisy = TEST_DEGRADATIONS["noise"](samples)
        analysis = analyse(noisy, encoder)
        found = robust.timed(analysis, transcript.untimed()), aligner.align(example(noisy, transcript))
        errors.append([np.abs(each.boundaries - transcript.boundaries).mean() for each in found])
        assert judge(robust.aligner, robust.example(analysis, transcript)).belongs
        missed += judge(robust.aligner, robust.example(analysis, spoken[number + 1][1])).belongs
    assert missed <= (0 if encoder else 1)  # cepstra alone pass a few wrong sentences in noise
    robust_s, plain_s = np.mean(errors, axis=0)
    assert robust_s < min(0.02, plain_s)
