import numpy as np
import pytest

from benchmarks.non_speech import NON_SPEECH
from benchmarks.refusals import CODECS, coded
from emaflow.core.resources import DEMO_CORPUS
from emaflow.features.degradation import TEST_DEGRADATIONS
from emaflow.features.speech import why_not_speech
from emaflow.formats.audio import list_audio, read_speech

TIMES = np.arange(32_000) / 16_000


@pytest.fixture(scope="module")
def sentences():
    return [read_speech(path) for path in list_audio(DEMO_CORPUS / "audio")[:6]]


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.full(8000, 0.1), "is silent"),
        (np.random.default_rng(0).normal(size=32_000), "steady noise"),
        (np.sin(2 * np.pi * 440 * TIMES), "tones"),
        (sum(np.sin(2 * np.pi * 50 * k * TIMES) / k for k in range(1, 40)), "hum"),
        ((np.arange(32_000) == 9000) * 1.0, "clicks"),
        (np.random.default_rng(0).normal(size=100), "no speech"),
    ],
)
def test_the_cause_is_named(samples, cause):
    assert cause in why_not_speech(samples)


@pytest.mark.parametrize("kind", NON_SPEECH)
def test_other_sounds_are_refused(kind):
    rng = np.random.default_rng(0)
    assert sum(why_not_speech(NON_SPEECH[kind](rng)) is None for _ in range(10)) <= 1


def test_speech_passes_however_it_was_recorded(sentences):
    changes = [*TEST_DEGRADATIONS.values(), *(lambda x, how=how: coded(x, *how) for how in CODECS.values())]
    changes += [lambda x: 1e-6 * x + 0.01, lambda x: x[6000:14_000]]
    assert not any(why_not_speech(change(samples)) for samples in sentences for change in changes)


def test_speech_is_found_beside_a_loud_beep_and_in_a_long_quiet_recording(sentences):
    room = np.random.default_rng(0).normal(0, 1e-3, 40 * 16_000)
    assert why_not_speech(np.concatenate([10 * np.sin(2 * np.pi * 1000 * TIMES), sentences[0]])) is None
    assert why_not_speech(np.concatenate([room, sentences[0], room])) is None
