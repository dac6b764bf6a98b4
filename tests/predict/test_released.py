"""Models saved by earlier releases, which every later one must open and predict with as they did.

They were trained briefly on five utterances of the demo corpus. Add files for a new format; replace none.
The track of audio-ctx-r is 0.1.0's convolved with [1, 2, 1] / 4, which is what takes out its zigzag.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import emaflow
from emaflow.core.resources import DEMO_CORPUS

FOLDER = Path(__file__).parent / "released" / "format-1"
FORMAT_1 = [
    "audio-best",
    "audio-ctx-r",
    "audio-encoder",
    "both-best",
    "both-quin-reg",
    "text-best",
    "text-full",
]
INPUTS = {
    "text": "A squirrel buried acorns beside the shed.",
    "audio": DEMO_CORPUS / "audio" / "sim_0001.flac",
}


def predicted(name):
    path = FOLDER / f"{name}.emaflow"
    predictor = emaflow.load(path)
    takes = predictor.model.condition.input
    track = predictor.predict(**{key: value for key, value in INPUTS.items() if takes in (key, "both")})
    return track.to_numpy()


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_released_model_predicts_as_it_did(name):
    track, expected = predicted(name), np.array(json.loads((FOLDER / f"{name}.json").read_text()))
    assert track[:: len(track) // 10] == pytest.approx(expected, abs=0.02)


def test_a_released_model_no_longer_zigzags():
    steps = np.diff(predicted("audio-ctx-r")[:, 1:], axis=0)
    assert (steps[1:] * steps[:-1] < 0).mean() <= 0.15
