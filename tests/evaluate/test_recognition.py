import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from emaflow.core.conditions import HmmCondition
from emaflow.core.transcript import Transcript
from emaflow.evaluate.recognition import RecognitionCounts, match_phones
from tests.evaluate.made_up import edit, make_corpus, predict, score


def test_counts_equal_those_that_hresults_gave():
    cases = json.loads(Path(__file__).with_name("hresults_cases.json").read_bytes())
    found = [vars(match_phones(case.pop("reference"), case.pop("hypothesis"))) for case in cases]
    assert len(cases) > 100
    assert found == cases


def test_rates_leave_out_silences(tmp_path):
    corpus = edit(make_corpus(tmp_path), "u04", transcript=Transcript(("sil", "p", "aa", "sp", "t", "iy")))
    result = predict(corpus, HmmCondition("a", "audio", recogniser="triphone"), test=["u04"])
    heard = Transcript(("p", "uw", "t", "iy", "k", "pau"), np.linspace(0, 1.2, 7))
    result.predictions["u04"] = replace(result.predictions["u04"], alignment=heard)
    counts = score(corpus, result).recognition
    assert counts == RecognitionCounts(hits=3, substitutions=1, insertions=1)
    assert (counts.correct_percent, counts.accuracy_percent) == (75, 50)
    assert (
        score(corpus, replace(result, condition=replace(result.condition, durations="labels"))).recognition
        is None
    )
