import shutil
from dataclasses import replace

import numpy as np
import pytest

from emaflow.core.conditions import Split
from emaflow.corpus.sentences import sentences_of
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
    last = make_folds(repeated, Split("kfold", folds=26))[-1]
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


def test_sentences_are_linked_by_any_chain_of_marks():
    marks = {"a": [1], "b": [2], "c": [3], "d": [2, 4], "e": [4, 1], "f": []}
    assert sentences_of(marks) == {"a": "a", "b": "a", "c": "c", "d": "a", "e": "a", "f": "f"}
