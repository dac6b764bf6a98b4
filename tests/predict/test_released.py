"""Models saved by earlier releases, which every later one must open and predict with as they did.

They were trained briefly on five utterances of the demo corpus. Add files for a new format; replace none.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import emaflow
from emaflow.core.resources import DEMO_CORPUS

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


def sampled_prediction(path):
    predictor = emaflow.load(path)
    takes = predictor.model.condition.input
    track = predictor.predict(**{key: value for key, value in INPUTS.items() if takes in (key, "both")})
    return track.to_numpy()[:: len(track) // 10]


@pytest.mark.parametrize("name", FORMAT_1)
def test_a_released_model_predicts_as_it_did(name):
    path = Path(__file__).parent / "released" / "format-1" / f"{name}.emaflow"
    expected = np.array(json.loads(path.with_suffix(".json").read_text()))
    assert sampled_prediction(path) == pytest.approx(expected, abs=0.02)
