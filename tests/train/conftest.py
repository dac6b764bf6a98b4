from dataclasses import replace

import numpy as np
import pytest
from small_models import EMA, SPECTRUM

from emaflow.core.transcript import Transcript
from emaflow.hmm.train.data import TrainingData, TrainingUtterance
from emaflow.text.inventory import build_inventory

SPEECH = ("a", "ɛ̃", "ø", "ə", "p", "t", "ʁ", "_")


@pytest.fixture(scope="session")
def slopes():
    """How the spectrum follows the EMA: one matrix for all phones, or one for each."""
    return np.random.default_rng(1).normal(size=(len(SPEECH) + 1, SPECTRUM.order, EMA.order))


@pytest.fixture(scope="session")
def speaker(slopes):
    """Makes French-like training data in which y = A x + mu + noise, with mu set by the phone and state."""

    def speak(utterances=40, *, one_slope=False, windows=3):
        rng = np.random.default_rng(0)
        transcripts = [Transcript(("__", *rng.choice(SPEECH, 10).tolist(), "__")) for _ in range(utterances)]
        inventory = build_inventory(transcripts, {})
        targets, timbres = (rng.normal(0, 3, (len(slopes), 2, stream.order)) for stream in (EMA, SPECTRUM))
        utterances = []
        for number, transcript in enumerate(transcripts):
            contexts = inventory.encode(transcript)
            durations = rng.integers(4, 9, size=(len(contexts), 2))
            position, state = np.divmod(np.repeat(np.arange(durations.size), durations.ravel()), 2)
            phone, previous = contexts[position, 2], contexts[position, 1]
            x = targets[phone, state] + 0.4 * targets[previous, 1] + rng.normal(size=(len(phone), EMA.order))
            y = (
                np.einsum("toc,tc->to", slopes[phone * (not one_slope)], x)
                + timbres[phone * (not one_slope), state * (not one_slope)]
            )
            statics = {"lsf": np.float32(y + rng.normal(0, 0.1, y.shape)), "ema": np.float32(x)}
            utterances.append(
                TrainingUtterance(str(number), statics, contexts, np.r_[0, durations.sum(axis=1).cumsum()])
            )
        streams = tuple(replace(stream, windows=windows) for stream in (SPECTRUM, EMA))
        midpoints = dict(zip(inventory.phones, targets.mean(axis=1), strict=True))
        return TrainingData(streams, 2, inventory, midpoints, utterances)

    return speak
