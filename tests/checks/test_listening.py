from dataclasses import replace

import numpy as np
import pytest

from benchmarks.checks import HALVES, ema_findings, lag_s, lagged, moved, stretched, swapped
from emaflow.core.conditions import Split
from emaflow.corpus.consistency.frames import smoothed
from emaflow.corpus.consistency.listening import check_synchrony
from emaflow.corpus.consistency.session import Session
from emaflow.corpus.consistency.synchrony import LAGS, QuickModel, signals_of
from emaflow.corpus.splits import make_folds
from emaflow.experiment.checking import check_corpus, checked_fold
from emaflow.text.frontend import FrontEnd

MIXED = ["sim_0003", "sim_0016", "sim_0020", "sim_0027"]  # the third is tested


def heard(findings):
    return {
        (f.id, f.kind, f.severity): f
        for f in findings
        if f.kind not in ("small", "rare-phone", "unseen-phone")
    }


def on_both_sides(kind):
    return {(name, kind, "note" if name == "sim_0020" else "exclusion") for name in MIXED}


def checked(corpus):
    return checked_fold(corpus, make_folds(corpus, Split())[0], FrontEnd())


@pytest.mark.parametrize("count", [4, 6, 9, 14, 25])
def test_a_sound_corpus_of_any_size_raises_nothing(whole_demo, count):
    recordings = dict(list(whole_demo.recordings.items())[50 : 50 + count])
    assert not heard(
        check_corpus(replace(whole_demo, recordings=recordings, listed_test=None), Split(), FrontEnd())
    )


@pytest.mark.parametrize("lag", [0.06, -0.06, 0.33, -0.8])
def test_a_lag_throughout_is_one_error_with_its_size(demo, lag):
    [finding] = heard(ema_findings(lagged(demo, demo.recordings, lag))).values()
    assert (finding.id, finding.kind, finding.severity) == ("", "lag", "error")
    assert lag_s(finding) == pytest.approx(lag, abs=0.0201)


@pytest.mark.parametrize("lag", [0.06, -0.11])
def test_a_lag_in_some_recordings_excludes_them_with_its_size(demo, lag):
    found = heard(ema_findings(lagged(demo, MIXED, lag)))
    assert found.keys() == on_both_sides("lag")
    assert list(map(lag_s, found.values())) == pytest.approx([lag] * 4, abs=0.0201)


@pytest.mark.parametrize("stretch", [1.05, 0.95, 1.25, 0.5])
def test_a_wrong_rate_is_one_error_that_gives_the_true_one(demo, stretch):
    errors = [finding for finding in ema_findings(stretched(demo, stretch)) if finding.severity != "note"]
    assert [(finding.kind, "corpus.rate_hz to 200." in finding.remedy) for finding in errors] == [
        ("rate", True)
    ]


def test_ema_that_merely_runs_on_is_not_at_a_wrong_rate(demo):
    def longer(recording):
        track = recording.track
        rows = np.minimum(np.arange(len(track.times) + 50), len(track.times) - 1)
        return replace(
            recording, track=replace(track, times=np.arange(len(rows)) / 200, positions=track.positions[rows])
        )

    assert not heard(
        ema_findings(replace(demo, recordings={n: longer(r) for n, r in demo.recordings.items()}))
    )


@pytest.mark.parametrize("what", ["ema", "text"])
def test_a_swapped_file_is_excluded_from_training_and_only_noted_in_the_test(demo, what):
    fold, _ = checked(swapped(demo, MIXED, what))
    assert heard(fold.findings).keys() == on_both_sides(f"foreign-{what}")
    assert set(fold.train) == demo.recordings.keys() - {*MIXED, *demo.listed_test}
    assert fold.test == demo.listed_test and not fold.faulty and not fold.partial


def test_untimed_phones_of_another_sentence_are_found_and_do_not_reach_the_aligner(demo):
    damaged = swapped(demo, MIXED, "text").recordings
    untimed = {name: replace(r, transcript=r.transcript.untimed()) for name, r in list(damaged.items())[:27]}
    corpus = replace(demo, recordings=untimed)
    fold, aligner = checked(corpus)
    assert heard(fold.findings).keys() == on_both_sides("foreign-text")
    _, again = checked_fold(corpus, replace(fold, findings=()), FrontEnd())
    np.testing.assert_array_equal(aligner.acoustic_model.weights, again.acoustic_model.weights)


@pytest.mark.parametrize("what", ["ema", "text"])
@pytest.mark.parametrize("count", [28, 40])
def test_most_files_swapped_is_an_error(demo, what, count):
    findings = check_corpus(swapped(demo, list(demo.recordings)[:count], what), Split(), FrontEnd())
    assert [finding.kind for finding in findings if finding.severity == "error"] == [f"foreign-{what}"]


def test_the_test_side_decides_nothing_about_training(demo):
    corpus = swapped(demo, ["sim_0003", "sim_0016"], "ema")
    tested = list(demo.listed_test)
    tampered = lagged(swapped(moved(corpus, tested, lambda p: p[::-1] * 3), tested, "text"), tested, 0.2)
    graves = [[f for f in checked(each)[0].findings if f.severity != "note"] for each in (corpus, tampered)]
    assert graves[0] == graves[1] and len(graves[0]) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    list(zip(HALVES, ["another unit", "have moved", "T3 and T2 have changed places"], strict=True)),
)
def test_two_halves_are_one_error_that_names_both(demo, fault, words):
    [error] = [
        f
        for f in ema_findings(moved(demo, list(demo.recordings)[20:], HALVES[fault]))
        if f.severity != "note"
    ]
    assert error.kind == "two-groups"
    assert all(part in error.cause for part in ("sim_0001 to sim_0019", "sim_0021 to sim_0039", words))


def test_each_session_is_judged_alone(demo):
    later = list(demo.recordings)[20:]
    corpus = lagged(moved(demo, later, lambda positions: positions + 12), later, 0.1)
    recordings = {
        n: replace(r, speaker="F1", session="b" if n in later else "a") for n, r in corpus.recordings.items()
    }
    [error] = [f for f in ema_findings(replace(corpus, recordings=recordings)) if f.severity != "note"]
    assert error.cause.startswith("F1/b: the EMA lags")


def test_a_lost_or_wild_sensor_is_not_taken_for_a_foreign_file(demo):
    def damage(positions):
        positions = positions.copy()
        positions[:, :4] = np.nan
        positions[:, 4:6] += np.random.default_rng(0).normal(0, 30, (len(positions), 2))
        return positions

    assert not {"lag", "foreign-ema"} & {finding.kind for finding in ema_findings(moved(demo, MIXED, damage))}


def test_a_sensor_that_most_recordings_lack_does_not_make_the_others_foreign(demo):
    corpus = moved(demo, list(demo.recordings)[6:], lambda p: np.where(np.arange(12) < 6, np.nan, p))
    assert check_synchrony(Session("", list(corpus.recordings.values()), ())) == []


def test_single_words_are_not_excluded_by_chance_but_show_a_common_lag(whole_demo):
    def word(recording):
        times = np.arange(90) / 200
        track = replace(recording.track, times=times, positions=recording.track.at(times + 0.8))
        return replace(recording, mfcc=recording.mfcc[80:125], duration_s=0.45, track=track)

    words = [word(recording) for recording in whole_demo.recordings.values()]
    assert check_synchrony(Session("", words, ())) == []
    late = [replace(r, track=replace(r.track, times=r.track.times + 0.08)) for r in words]
    assert list(map(lag_s, check_synchrony(Session("", late, ())))) == pytest.approx([0.08], abs=0.0201)


def test_smoothing_equals_the_mean_of_each_window():
    values = np.random.default_rng(0).normal(size=(12, 2))
    for gap in (0.0, np.nan):
        values[4, 0] = gap
        for width in (1, 5, 31):
            slow = [
                np.nanmean(values[max(t - width // 2, 0) : t + width // 2 + 1], 0) if width > 1 else values[t]
                for t in range(12)
            ]
            np.testing.assert_allclose(smoothed(values, width), np.where(np.isnan(values), np.nan, slow))


def test_correlations_equal_those_of_each_lag_alone(demo):
    *learnt, judged = (signals_of(r.mfcc, r.track) for r in list(demo.recordings.values())[:9])
    model = QuickModel(learnt, [0] * 8)
    inputs, targets = np.vstack([s.contexts() for s in learnt]), np.vstack([s.moved(0) for s in learnt])
    predicted = judged.contexts() @ np.linalg.solve(inputs.T @ inputs + 20 * np.eye(65), inputs.T @ targets)
    metric = np.linalg.inv(targets.T @ targets / np.square(targets).sum(axis=0).mean() + 0.2 * np.eye(12))
    for lag in (-17, 0, 4):
        measured = judged.moved(lag)
        inner = [
            ((a @ metric) * b).sum() for a, b in ((predicted, measured), (predicted,) * 2, (measured,) * 2)
        ]
        assert model.correlations(judged)[lag == LAGS] == pytest.approx(
            inner[0] / (inner[1] * inner[2]) ** 0.5, abs=1e-3
        )
