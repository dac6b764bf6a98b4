from dataclasses import replace

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.conditions import HmmCondition, NetworkCondition, Split
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.evaluate import breakdowns
from emaflow.evaluate.rows import summary_row
from emaflow.evaluate.scoring import Scores, score_condition
from tests.evaluate.made_up import (
    CHANNELS,
    MEAN,
    edit,
    every_kind_of_result,
    make_corpus,
    predict,
    reference_of,
    score,
    with_faults,
)


@pytest.fixture
def corpus(tmp_path):
    return make_corpus(tmp_path)


def frames(corpus, result, start, end):
    """All measured and predicted frames from `start` to `end`, the slow way."""
    measured, predicted = [], []
    for name, prediction in result.predictions.items():
        track = corpus.recordings[name].track
        keep = (track.times >= start) & (track.times <= end)
        measured.append(track.positions[keep])
        columns = prediction.track.positions.T
        predicted.append(
            np.transpose([np.interp(track.times[keep], prediction.track.times, c) for c in columns])
        )
    return np.vstack(measured), np.vstack(predicted)


def rmse(measured, predicted):
    return np.sqrt(np.nanmean((measured - predicted) ** 2, axis=0)).mean()


def test_scores_equal_those_of_the_stacked_frames(corpus):
    result = predict(corpus, NetworkCondition("a", "audio"))
    row = summary_row(score(corpus, result))
    measured, predicted = frames(corpus, result, 0.101, 1.101)
    errors = measured - predicted
    assert row["rmse_mm"] == pytest.approx(rmse(measured, predicted))
    assert row["r"] == pytest.approx(np.corrcoef(measured.T, predicted.T).diagonal(12).mean())
    assert row["nrmse"] == pytest.approx(rmse(errors / measured.std(axis=0), 0))
    assert row["movement_size"] == pytest.approx((predicted.std(axis=0) / measured.std(axis=0)).mean())
    assert row["mean_baseline_rmse_mm"] == pytest.approx(rmse(measured, MEAN))
    assert row["coverage"] == pytest.approx((abs(errors) <= 1).mean())
    measured, predicted = frames(corpus, result, 0, 2)
    assert row["rmse_all_frames_mm"] == pytest.approx(rmse(measured, predicted))
    assert row["max_error_mm"] == pytest.approx(abs(measured - predicted).max())


@pytest.mark.parametrize("transcript", [None, Transcript(("pau", "aa", "pau"))])
def test_without_label_times_speech_is_where_the_audio_is_loud(corpus, transcript):
    for name in corpus.recordings:
        corpus = edit(corpus, name, transcript=transcript)
    result = predict(corpus)
    assert summary_row(score(corpus, result))["rmse_mm"] == pytest.approx(
        rmse(*frames(corpus, result, 0.2, 1))
    )


def test_folds_pool_to_the_score_of_their_union(corpus):
    whole = predict(corpus)
    halves = [replace(whole, fold=replace(whole.fold, test=whole.fold.test[start::2])) for start in (0, 1)]
    assert summary_row(score(corpus, *halves)) == pytest.approx(
        summary_row(score(corpus, whole)), nan_ok=True
    )


def test_gaps_and_still_channels_give_no_nan(corpus):
    result = predict(corpus)
    for recording in corpus.recordings.values():
        recording.track.positions[50:90, 2] = np.nan
        recording.track.positions[:, 5] = 133.37
    row = summary_row(score(corpus, result))
    assert row["rmse_mm"] == pytest.approx(rmse(*frames(corpus, result, 0.101, 1.101)))
    assert np.isfinite([row[key] for key in ("r", "nrmse", "movement_size", "max_error_mm", "r_low")]).all()
    assert score(corpus, result).pooled.r[5] == 0


def test_predicted_channels_are_matched_by_name(corpus):
    result = predict(corpus)
    expected = summary_row(score(corpus, result))["rmse_mm"]
    for name, made in result.predictions.items():
        track = replace(
            made.track, channels=made.track.channels[::-1], positions=made.track.positions[:, ::-1]
        )
        result.predictions[name] = replace(made, track=track)
    assert summary_row(score(corpus, result))["rmse_mm"] == expected


def test_what_cannot_be_scored_is_named(corpus):
    result = predict(corpus)
    corpus.recordings["u07"].track.positions[:] = np.nan
    scores = score(edit(corpus, "u04", track=None), result)
    assert scores.unscored == {
        "u04": "no readable EMA",
        "u07": "no EMA during speech",
    }
    assert len(scores.utterances) == 10


@pytest.mark.parametrize("test", [None, []])
def test_scores_survive_saving(corpus, tmp_path, test):
    condition = HmmCondition("a", "audio", recogniser="triphone", split=Split(seed=3))
    scores = score(corpus, predict(corpus, condition, test=test))
    store.save(tmp_path / "scores", scores)
    loaded = store.load(tmp_path / "scores", Scores)
    assert loaded.condition == condition
    assert list(loaded.phone_types) == list(scores.phone_types)
    assert summary_row(loaded) == pytest.approx(summary_row(scores), nan_ok=True)


def test_phones_share_out_the_speech_frames(corpus):
    scores = score(corpus, predict(corpus))
    assert np.allclose(sum(phone.sums.total.values for phone in scores.phones), scores.pooled.total.values)
    assert {phone.phone: phone.type for phone in scores.phones}["ng"] == "velar"


def test_utterances_missing_from_the_reference_count_only_in_the_totals(corpus):
    scores = score_condition(corpus, [predict(corpus)], {"u04": reference_of(corpus)["u04"]})
    assert np.allclose(sum(phone.sums.total.values for phone in scores.phones), scores.speech.values[0])


def test_each_round_is_scored(corpus):
    scores = score(corpus, predict(corpus, HmmCondition("a", "both")))
    errors = [row["rmse_mm"] for row in breakdowns.iteration_rows(scores)]
    assert errors[-1] == pytest.approx(summary_row(scores)["rmse_mm"])
    assert np.divide(errors, errors[-1]) == pytest.approx([2, 1.5, 1], abs=0.01)


def test_duration_errors_of_vowels_and_consonants(corpus):
    def timed(*edges):
        return Transcript(("pau", "t", "aa", "pau"), np.array([0, *edges, 1.2]))

    result = predict(
        corpus,
        test=["u04"],
        natural={"u04": timed(0.1, 0.2, 0.5)},
    )
    result.predictions["u04"] = replace(
        result.predictions["u04"], alignment=timed(0.11, 0.2, 0.5), first_alignment=timed(0.1, 0.23, 0.57)
    )
    found = {(error.stage, error.group): error.rmse_ms for error in score(corpus, result).durations}
    assert found == pytest.approx(
        {
            ("first", "consonants"): 30,
            ("first", "vowels"): 40,
            ("first", "all"): 50 / 2**0.5,
            ("final", "consonants"): 10,
            ("final", "vowels"): 0,
            ("final", "all"): 10 / 2**0.5,
        }
    )


def test_an_ellipse_follows_the_spread_of_the_midpoints(tmp_path):
    corpus = make_corpus(tmp_path, count=3, phones=("t",))
    for step, recording in enumerate(corpus.recordings.values()):
        recording.track.positions[:, :2] = [3 * step, 4 * step]
    row = next(breakdowns.ellipse_rows(score(corpus, predict(corpus, test=list(corpus.recordings)))))
    assert (row["sensor"], row["source"], row["instances"]) == ("T3", "measured", 18)
    expected = {"x_mm": 3, "y_mm": 4, "major_mm": 5 * (12 / 17) ** 0.5, "minor_mm": 0, "angle_deg": 53.130102}
    assert {key: row[key] for key in expected} == pytest.approx(expected, abs=1e-5)


def test_faulty_channels_are_not_scored_and_the_score_with_them_is_kept(corpus):
    result = predict(corpus)
    corpus.recordings["u04"].track.positions[:] /= 10
    corpus.recordings["u05"].track.positions[:, 4:6] += 15
    unaware = summary_row(score(corpus, result))
    row = summary_row(score(corpus, with_faults(result, u04=CHANNELS, u05=("T1_x", "T1_y"))))
    assert (row["rmse_with_faulty_mm"], row["r_with_faulty"]) == pytest.approx(
        (unaware["rmse_mm"], unaware["r"])
    )
    assert (row["faulty"], row["unscored"], row["test_utterances"]) == (2, 1, 11)
    corpus.recordings["u04"].track.positions[:] = np.nan
    corpus.recordings["u05"].track.positions[:, 4:6] = np.nan
    assert row["rmse_mm"] == pytest.approx(rmse(*frames(corpus, result, 0.101, 1.101)))
    assert row["max_error_mm"] < 2 < unaware["rmse_mm"]


def cut(track, kept=slice(None), columns=slice(None)):
    return Track(track.times[kept], track.channels[columns], track.positions[kept, columns])


def with_hole(track):
    return replace(
        track, positions=np.where(abs(track.times[:, None] - 0.5) < 0.099, np.inf, track.positions)
    )


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda track: None, "no prediction"),
        (lambda track: cut(track, columns=slice(10)), "no LL_x, LL_y"),
        (lambda track: cut(track, slice(101)), "it ends at 0.50 s, but the speech at 1.10 s"),
        (lambda track: cut(track, slice(100, None)), "it starts at 0.50 s, but the speech at 0.10 s"),
        (lambda track: cut(track, np.r_[:80, 140:241]), "values are missing between 0.45 and 0.65 s"),
        (with_hole, "values are missing between 0.40 and 0.60 s"),
    ],
)
def test_leaving_out_the_hardest_recording_does_not_pay(corpus, caplog, spoil, words):
    result = predict(corpus)
    whole = score(corpus, result)
    hardest = max(breakdowns.utterance_rows(whole), key=lambda row: row["rmse_mm"])["id"]
    made = result.predictions.pop(hardest)
    if track := spoil(made.track):
        result.predictions[hardest] = replace(made, track=track)
    scores = score(corpus, result)
    assert (scores.incomplete, scores.caveats) == ({hardest: words}, ("incomplete",))
    assert f"{hardest}, incomplete: {words}" in caplog.text
    assert np.array_equal(scores.speech.frames, whole.speech.frames)
    assert summary_row(scores)["rmse_mm"] > summary_row(whole)["rmse_mm"]


def test_a_track_that_covers_only_the_speech_is_complete(corpus):
    result = predict(corpus)
    expected = summary_row(score(corpus, result))["rmse_mm"]
    for name, made in result.predictions.items():
        result.predictions[name] = replace(made, track=cut(made.track, slice(20, 222)))
    row = summary_row(score(corpus, result))
    assert (row["rmse_mm"], row["incomplete"]) == (expected, 0)


def test_measures_equal_those_of_the_stacked_frames(corpus):
    result = predict(corpus)
    apertures = [np.hypot(*(both[:, 8:10] - both[:, 10:]).T) for both in frames(corpus, result, 0.101, 1.101)]
    rows = {row["measure"]: row for row in breakdowns.measure_rows(score(corpus, result))}
    assert rows["LA"]["rmse"] == pytest.approx(rmse(*apertures))
    assert rows["LA"]["r"] == pytest.approx(np.corrcoef(apertures)[0, 1])
    assert (rows["T1_speed"]["unit"], rows["TTCD"]["palate"]) == ("mm/s", "traced")
    untraced = breakdowns.measure_rows(score(replace(corpus, palate=None), result))
    assert {row["palate"] for row in untraced} == {None, "estimated"}


def test_simulated_recordings_are_scored_on_the_same_few_utterances(corpus):
    result = every_kind_of_result(corpus)[4]
    alone = summary_row(
        score(corpus, predict(corpus, result.condition, noise=1.6, test=["u04", "u05", "u06"]))
    )
    result.degraded["room"] = {"u04": replace(result.predictions["u04"], doubts=("It echoes.",))}
    clean, noise, room = breakdowns.robustness_rows(score(corpus, result))
    for column in ("rmse_mm", "r", "movement_size", "coverage", "mean_baseline_rmse_mm"):
        assert noise[column] == pytest.approx(alone[column])
    assert noise["rmse_over_clean"] == pytest.approx(noise["rmse_mm"] / clean["rmse_mm"])
    assert noise["interval_width_mm"] == pytest.approx(3.2)
    assert (room["test_utterances"], room["warned"], room["incomplete"]) == (3, 1, 2)
