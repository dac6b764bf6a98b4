import shutil
from dataclasses import replace

import numpy as np
import pytest

from emaflow.core.conditions import Split
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.splits import make_folds


@pytest.fixture
def repeated(demo):
    """25 sentences, four times each, with no test list."""
    recordings = {name: replace(r, sentence=str(int(name[-3:]) % 25)) for name, r in demo.recordings.items()}
    return replace(demo, recordings=recordings, listed_test=None)


def shifted(corpus, names, channel, mm):
    recordings = dict(corpus.recordings)
    for name in names:
        track = recordings[name].track
        positions = track.positions + mm * (np.array(track.channels) == channel)
        recordings[name] = replace(recordings[name], track=replace(track, positions=positions))
    return replace(corpus, recordings=recordings)


@pytest.mark.parametrize("split", [Split(), Split("fraction", 1 / 3, seed=1), Split("kfold", folds=4)])
def test_repetitions_stay_on_one_side(repeated, split):
    folds = make_folds(repeated, split)
    assert len(folds) == (split.folds if split.kind == "kfold" else 1)
    for fold in folds:
        train, test = (
            {repeated.recordings[name].sentence for name in side} for side in (fold.train, fold.test)
        )
        assert not train & test
        assert len(train | test) == 25
    tested = sorted(name for fold in folds for name in fold.test)
    if split.kind == "kfold":
        assert tested == sorted(repeated.recordings)
    else:
        assert abs(len(tested) - 100 * split.test_fraction) <= 2


def test_the_seed_decides_the_split(repeated):
    first, again, other = (make_folds(repeated, Split(seed=seed))[0].test for seed in (0, 0, 1))
    assert first == again != other


def test_closed_and_none_train_on_all_that_is_sound(demo):
    damaged = shifted(demo, ["sim_0001"], "T1_x", 15)
    [closed], [none] = make_folds(damaged, Split("closed")), make_folds(damaged, Split("none"))
    assert (len(closed.train), len(closed.test), len(none.train), none.test) == (99, 100, 99, ())


def test_smaller_training_sets_nest_and_are_counted_after_exclusions(demo):
    damaged = shifted(demo, list(demo.recordings)[:8], "T1_x", 15)
    few, half = (
        set(make_folds(damaged, split)[0].train) for split in (Split(train_count=9), Split(train_share=0.5))
    )
    assert (len(few), len(half)) == (9, 41)
    assert few < half
    assert min(half) > "sim_0008"


def test_too_many_folds_is_an_error(repeated):
    few = {name: r for name, r in repeated.recordings.items() if r.sentence in ("1", "2", "3")}
    last = make_folds(replace(repeated, recordings=few), Split("kfold", folds=4))[-1]
    assert [finding.kind for finding in last.findings if finding.severity == "error"] == ["no-test"]


def test_the_test_side_is_reported_but_never_thinned_and_sets_no_threshold(demo):
    damaged = shifted(demo, ["sim_0001"], "T1_x", 9)
    [before] = make_folds(damaged, Split())
    [after] = make_folds(shifted(damaged, before.test, "T1_x", 30), Split())
    assert "sim_0001" not in before.train
    assert (after.train, after.test) == (before.train, before.test)
    assert {f.id for f in after.findings if (f.kind, f.severity) == ("displaced", "note")} == set(before.test)


def test_a_test_recording_keeps_its_phones_whatever_its_ema_and_times(folder):
    folder.check()
    before, phones = folder.fold, folder.corpus.recordings["sim_0010"].transcript.phones
    folder.path("ema", 10).write_text("junk")
    folder.edit_labels(10, lambda rows: [[end, start, name] for start, end, name in rows])
    assert ("", "test-faults", "note") in folder.check()
    assert (folder.fold.train, folder.fold.test) == (before.train, before.test)
    recording = folder.corpus.recordings["sim_0010"]
    assert (recording.track, recording.transcript.phones, recording.transcript.boundaries) == (
        None,
        phones,
        None,
    )


def test_a_repetition_of_a_listed_test_sentence_stays_out_of_training(folder):
    for kind in ("audio", "ema", "labels"):
        shutil.copy(path := folder.path(kind, 10), path.with_stem("again"))
    folder.edit_audio(10, lambda samples: samples / 2)
    assert "sim_0010" in folder.check()["again", "test-sentence", "exclusion"].cause
    assert "again" not in folder.fold.train


def test_a_sensor_that_moves_partway_is_reported_with_the_place(demo):
    [fold] = make_folds(shifted(demo, list(demo.recordings)[40:], "T2_y", 5), Split())
    [drift] = [finding for finding in fold.findings if finding.kind == "drift"]
    assert drift.cause.startswith("T2 ") and "sim_0041" in drift.cause


def test_a_slow_drift_is_reported(demo):
    for index, name in enumerate(demo.recordings):
        demo = shifted(demo, [name], "LL_x", index / 20)
    [fold] = make_folds(demo, Split())
    assert [finding.cause[:3] for finding in fold.findings if finding.kind == "drift"] == ["LL "]


def test_a_clean_corpus_is_split_as_it_always_was(demo):
    [fold] = make_folds(replace(demo, listed_test=None), Split())
    assert [int(name[-3:]) for name in fold.test] == [9, 25, 29, 33, 48, 53, 56, 61, 84, 95]


@pytest.mark.parametrize("split", [Split(), Split("kfold", folds=2)])
def test_a_random_split_draws_no_faulty_recording(repeated, split):
    [drawn] = make_folds(repeated, Split())
    bad = drawn.test[0]
    damaged = shifted(repeated, [bad], "T1_x", 15)
    folds = make_folds(damaged, split)
    for fold in folds:
        assert bad not in fold.test + fold.train
        assert (bad in fold.partial) != (
            repeated.recordings[bad].sentence in {repeated.recordings[n].sentence for n in fold.test}
        )


def test_the_fold_names_faulty_channels_and_what_networks_can_still_use(folder):
    folder.edit_track(1, lambda p: p.__setitem__(np.s_[:, :2], np.nan))
    folder.edit_track(2, lambda p: p.__setitem__(np.s_[100:200, 2], np.nan))
    folder.edit_track(3, lambda p: p.__setitem__(np.s_[:, 4], p[:, 4] + 15))
    folder.edit_track(10, lambda p: p.__setitem__(np.s_[:], p / 10))
    folder.edit_track(11, lambda p: np.s_[: len(p) // 2])
    (folder.root / "test.txt").write_text("sim_001[01]\n")
    found = folder.check()
    fold, everything = folder.fold, folder.corpus.channels
    assert fold.faulty == {
        "sim_0001": ("T3_x", "T3_y"),
        "sim_0003": ("T1_x", "T1_y"),
        "sim_0010": everything,
        "sim_0011": everything,
    }
    assert (fold.partial, fold.test) == (("sim_0001", "sim_0002", "sim_0003"), ("sim_0010", "sim_0011"))
    assert "sim_0010 (all), sim_0011 (all)" in found["", "test-faults", "note"].cause
    lost = [
        np.isnan(for_training(folder.corpus.recordings[name], fold.faulty.get(name, ())).track.positions)
        for name in fold.partial
    ]
    assert [np.flatnonzero(gaps.any(axis=0)).tolist() for gaps in lost] == [[0, 1], [2, 3], [4, 5]]
    assert lost[1].sum() == 200


def test_drawn_recordings_cannot_tip_a_sensor_into_the_channels(folder):
    (folder.root / "test.txt").unlink()
    for number in range(1, 6):
        folder.edit_track(number, lambda p: p.__setitem__(np.s_[:, :2], np.nan))
    folder.check()
    [fold] = make_folds(folder.corpus, Split(test_fraction=0.3))
    assert [f.cause for f in fold.findings if f.severity == "error"] == [
        "only 5 of 10 recordings on the training side have T3"
    ]
    for number in (6, 7):
        folder.edit_track(number, lambda p: p.__setitem__(np.s_[:, :2], np.nan))
    assert not [key for key in folder.check(sensors=["T3", "T1"]) if key[2] == "error"]
    assert (len(folder.corpus.channels), len(folder.fold.partial)) == (4, 7)
