from dataclasses import replace

import numpy as np
import pytest

from emaflow.core.conditions import HmmCondition
from emaflow.evaluate import breakdowns
from emaflow.evaluate.rows import summary_row
from tests.evaluate.made_up import by_speaker, edit, make_corpus, predict, score, with_speakers


@pytest.fixture
def corpus(tmp_path):
    return with_speakers(make_corpus(tmp_path))


def alone(corpus, result, keep):
    """The summary of a test on some recordings only."""
    test = tuple(name for name in result.fold.test if keep(corpus.recordings[name]))
    return summary_row(score(corpus, replace(result, fold=replace(result.fold, test=test))))


def test_r_and_size_are_the_means_of_the_speakers_own(corpus):
    result = predict(corpus, noise=3, test=list(corpus.recordings)[5:])
    row = summary_row(score(corpus, result))
    each = [alone(corpus, result, lambda recording, who=who: recording.speaker == who) for who in "AB"]
    for column in ("r", "r_all_frames", "movement_size", "nrmse"):
        assert row[column] == pytest.approx(np.mean([own[column] for own in each]))
    assert row["r_low"] < row["r"] < row["r_high"] < 0.9
    assert row["mean_baseline_rmse_mm"] < 5


def test_predicting_each_speakers_mean_explains_nothing(corpus):
    result = predict(corpus)
    for name, made in result.predictions.items():
        made.track.positions[:] = 30 * (corpus.recordings[name].speaker == "B")
    scores = score(corpus, result)
    rows = [*breakdowns.phone_rows(scores), *breakdowns.group_rows(scores), *breakdowns.channel_rows(scores)]
    assert {row["r"] for row in [*rows, summary_row(scores)]} == {0}
    assert summary_row(scores)["movement_size"] == 0


def test_a_speakers_sessions_share_one_speakers_weight(corpus):
    for name in ("u04", "u06"):
        corpus = edit(corpus, name, session="2")
    result = predict(corpus, noise=3)
    each = {
        key: alone(corpus, result, lambda found, key=key: found.placement == key)["r"]
        for key in ("A", "A/2", "B")
    }
    expected = ((4 * each["A"] + 2 * each["A/2"]) / 6 + each["B"]) / 2
    assert summary_row(score(corpus, result))["r"] == pytest.approx(expected)


def test_each_group_scores_as_it_would_alone(corpus):
    result = predict(corpus)
    rows = list(breakdowns.group_rows(score(corpus, result)))
    assert [row["value"] for row in rows] == ["A", "B", "calm", "glad"]
    for row in rows:
        own = alone(
            corpus, result, lambda found, row=row: row["value"] in (found.speaker, found.groups["mood"])
        )
        shared = row.keys() & own.keys()
        assert {"rmse_mm", "r", "test_utterances"} < shared
        assert {key: row[key] for key in shared} == pytest.approx(
            {key: own[key] for key in shared}, nan_ok=True
        )


def test_ellipses_keep_the_speakers_apart(corpus):
    rows = list(breakdowns.ellipse_rows(score(corpus, predict(corpus))))
    for speaker, place in (("A", 0), ("B", 30)):
        own = [row for row in rows if (row["placement"], row["sensor"]) == (speaker, "T3")]
        assert own
        assert all(abs(row["x_mm"] - place) < 8 and row["major_mm"] < 12 for row in own)


def test_folds_say_what_they_held_out(corpus):
    scores = score(corpus, *by_speaker(corpus, HmmCondition("a", "text")))
    first, second = breakdowns.fold_rows(scores)
    assert [(row["group"], row["held_out"]) for row in (first, second)] == [
        ("speaker", "A"),
        ("speaker", "B"),
    ]
    assert second["ids"].startswith("u01, u03")
    assert [row["fold"] for row in breakdowns.utterance_rows(scores)][:3] == [1, 2, 1]
    assert summary_row(scores)["r"] == pytest.approx((first["r"] + second["r"]) / 2)
