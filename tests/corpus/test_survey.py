import shutil

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.conditions import Split
from emaflow.core.errors import InputError
from emaflow.corpus.check import all_findings, require_trainable
from emaflow.corpus.cleaning import for_training
from emaflow.corpus.groups import delay_of
from emaflow.corpus.records import Corpus
from emaflow.corpus.splits import make_folds


def setting(index, value):
    return lambda positions: positions.__setitem__(index, value)


def adding(index, value):
    return lambda positions: positions.__setitem__(index, positions[index] + value)


def test_the_demo_corpus_is_sound_and_can_be_stored(demo, tmp_path):
    assert {finding.severity for finding in all_findings(demo, make_folds(demo, Split()))} <= {"note"}
    assert (len(demo.recordings), len(demo.channels), demo.simulated, demo.palate.shape[1]) == (
        100,
        12,
        True,
        2,
    )
    store.save(tmp_path / "corpus", demo)
    first = store.load(tmp_path / "corpus", Corpus).recordings["sim_0001"]
    assert first.text == "A squirrel buried acorns beside the shed."
    assert first.transcript.phones[:3] == ("pau", "ax", "s")
    assert len(first.samples()) == first.duration_s * 16000


def test_every_fault_is_named_at_once_and_only_those_recordings_are_left_out(folder):
    folder.path("ema", 1).unlink()
    folder.path("audio", 2).write_bytes(b"")
    folder.edit_audio(3, np.zeros_like)
    folder.edit_track(4, setting(np.s_[100:200, 4], np.nan))
    folder.edit_labels(5, lambda rows: [*rows[:3], [rows[3][0] - 200000, *rows[3][1:]], *rows[4:]])
    found = folder.check()
    kinds = {name[-1]: kind for name, kind, severity in found if severity == "exclusion"}
    assert kinds == {"1": "unpaired", "2": "unreadable", "3": "silent", "4": "dropout", "5": "label-times"}
    assert "sim_0005.lab line 4" in found["sim_0005", "label-times", "exclusion"].cause
    assert all(finding.files and finding.remedy for finding in found.values())
    assert [int(name[-2:]) for name in folder.fold.train] == [6, 7, 8, 9, 11, 12]
    require_trainable(folder.findings)


@pytest.mark.parametrize(
    ("what", "edit", "kind", "cause"),
    [
        (
            "track",
            lambda p: np.s_[: len(p) * 3 // 4],
            "mismatch",
            "EMA lasts 2.63 s, but the audio lasts 3.51 s",
        ),
        ("labels", lambda rows: [[a * 3 // 4, b * 3 // 4, c] for a, b, c in rows], "mismatch", "2.63 s, but"),
        ("labels", lambda rows: [[a * 5 // 4, b * 5 // 4, c] for a, b, c in rows], "mismatch", "4.39 s, but"),
        ("audio", lambda samples: samples[: len(samples) * 3 // 4], "mismatch", "audio lasts 2.63 s"),
        ("labels", lambda rows: [row[2:] for row in rows] * 6, "mismatch", "cannot fit"),
        ("labels", lambda rows: [[a, b, "aa"] for a, b, _ in rows], "contexts", "full contexts"),
        ("track", lambda p: np.r_[:100, 160 : len(p)], "dropout", "0.30 s from 0.50 s"),
        ("track", setting(np.s_[100:200, :2], 0), "dropout", "T3 is missing for 0.50 s"),
        ("track", setting(np.s_[:, :2], np.nan), "dropout", "T3 is missing throughout"),
        ("track", adding(np.s_[:, 4], 10), "displaced", "T1 sits"),
        ("track", adding(np.s_[:, 9], 7), "displaced", "UL sits"),
        ("track", lambda p: setting(np.s_[:], p / 10)(p), "units", "mm is usual"),
        (
            "track",
            lambda p: setting(np.s_[200:300, 4:6], p[199, 4:6])(p),
            "dropout",
            "T1 is missing for 0.50 s",
        ),
        ("track", adding(np.s_[:], 15), "displaced", "LL sits"),
        ("track", adding(np.s_[600:, 2], 10), "jump", "T2 jumps by 10 mm at 3.00 s"),
        ("track", lambda p: setting(np.s_[:, 4:6], p[:, 4:6].mean(axis=0))(p), "detached", "T1 moves by"),
    ],
)
def test_a_damaged_recording_stays_out_of_training(folder, what, edit, kind, cause):
    getattr(folder, f"edit_{what}")(1, edit)
    found = folder.check()
    assert cause in found["sim_0001", kind, "exclusion"].cause
    assert {name for name, _, _ in found} == {"sim_0001"}
    assert len(folder.fold.train) == 10


@pytest.mark.parametrize(
    ("what", "edit", "kind"),
    [
        ("audio", lambda samples: np.clip(8 * samples, -1, 1), "clipped"),
        ("audio", lambda samples: np.c_[np.zeros_like(samples), samples], "stereo"),
        ("track", setting(np.s_[100:106, 4], np.nan), "dropout"),
        ("audio", lambda samples: samples / np.abs(samples).max(), None),
        ("audio", lambda samples: samples / 30, None),
        ("audio", lambda samples: np.r_[samples, np.zeros(8000)], None),
        ("track", lambda p: np.s_[:-35], None),
        ("labels", lambda rows: [[0, 0, name] for _, _, name in rows], None),
    ],
)
def test_a_blemish_is_at_most_a_note_and_leaves_no_gap_in_training(folder, what, edit, kind):
    getattr(folder, f"edit_{what}")(1, edit)
    assert list(folder.check()) == ([("sim_0001", kind, "note")] if kind else [])
    assert "sim_0001" in folder.fold.train
    recording = for_training(folder.corpus.recordings["sim_0001"])
    assert np.isfinite(recording.track.positions).all()
    assert recording.samples().std() > 0


def test_the_few_frames_of_a_mostly_lost_sensor_are_not_judged(folder):
    folder.edit_track(1, setting(np.s_[15:, 10], np.nan))
    assert list(folder.check()) == [("sim_0001", "dropout", "exclusion")]
    assert (folder.fold.partial, folder.fold.faulty) == (("sim_0001",), {})


def test_short_gaps_are_bridged_for_training_but_stay_in_the_measured_track(folder):
    folder.edit_track(1, setting(np.s_[100:103, 4], np.nan))
    folder.check()
    recording = folder.corpus.recordings["sim_0001"]
    measured = recording.track.positions[99:104, 4]
    assert np.isnan(measured[1:-1]).all()
    bridged = for_training(recording).track.positions[99:104, 4]
    np.testing.assert_allclose(bridged, np.linspace(measured[0], measured[-1], 5))


def test_labels_that_all_end_early_share_a_span_without_a_warning(folder):
    for number in range(1, 13):
        folder.edit_labels(
            number, lambda rows: [*rows[:-1], [rows[-1][0], rows[-1][1] - 150000, rows[-1][2]]]
        )
    folder.edit_track(2, lambda p: np.s_[:-20])
    assert not folder.check()
    for name, lost_s in (("sim_0001", 0.015), ("sim_0002", 0.1)):
        recording = folder.corpus.recordings[name]
        cut = for_training(recording)
        assert cut.duration_s == cut.transcript.boundaries[-1] == pytest.approx(recording.duration_s - lost_s)


def test_silences_that_labels_leave_out_at_the_ends_are_added(folder):
    folder.edit_labels(1, lambda rows: rows[1:-1])
    folder.edit_labels(2, lambda rows: [row[2:] for row in rows[1:-1]])
    assert not folder.check()
    for recording in list(folder.corpus.recordings.values())[:2]:
        assert recording.transcript.is_speech[[0, 1, -2, -1]].tolist() == [False, True, True, False]
        assert len(recording.transcript.linguistic) == len(recording.transcript.phones)
    assert folder.corpus.recordings["sim_0001"].transcript.boundaries[-1] == 3.51


def test_misnamed_labels_stop_training_and_show_both_sides(folder):
    for path in list((folder.root / "labels").iterdir()):
        path.rename(path.with_stem(f"{path.stem}_phones"))
    folder.check()
    with pytest.raises(InputError, match="only 0 of") as caught:
        require_trainable(folder.findings)
    assert "audio/sim_0001.flac" in str(caught.value)
    assert "labels/sim_0001_phones.lab" in str(caught.value)


@pytest.mark.parametrize(("scale", "unit"), [(0.1, "cm"), (100, "0.01mm")])
def test_an_implausible_unit_is_an_error_until_it_is_given(folder, scale, unit):
    for number in range(1, 13):
        folder.edit_track(number, lambda p: setting(np.s_[:], p * scale)(p))
    assert ("", "units", "error") in folder.check()
    assert not folder.check(unit=unit)


def test_a_still_sensor_is_flagged_but_kept_until_the_config_drops_it(folder):
    for number in range(1, 13):
        folder.edit_track(number, setting(np.s_[:, 8:10], (50, 5)))
    assert "UL hardly moves" in folder.check()["", "still", "note"].cause
    assert ("UL_x" in folder.corpus.channels, len(folder.fold.train)) == (True, 11)
    assert not folder.check(sensors=["T1", "LL"])
    assert folder.corpus.channels == ("T1_x", "T1_y", "LL_x", "LL_y")


def test_without_labels_prompts_give_the_phones(folder):
    shutil.rmtree(folder.root / "labels")
    prompts = folder.root / "prompts.tsv"
    prompts.write_text(prompts.read_text().replace("squirrel", "squirble").replace("sim_0002", "other"))
    found = folder.check()
    assert "squirble" in found["sim_0001", "unknown-word", "note"].cause
    assert ("sim_0002", "unpaired", "exclusion") in found
    assert folder.corpus.from_prompts
    assert folder.corpus.recordings["sim_0003"].transcript.linguistic is not None
    prompts.unlink()
    assert not folder.check()
    assert len(folder.fold.train) == 11


def test_one_master_label_file_can_hold_all_labels(folder):
    paths = sorted((folder.root / "labels").iterdir())
    entries = "".join(f'"*/{path.name}"\n{path.read_text()}.\n' for path in paths)
    (folder.root / "all.mlf").write_text(f"#!MLF!#\n{entries}")
    assert not folder.check(labels="all.mlf")
    assert folder.corpus.recordings["sim_0001"].transcript.boundaries[1] == 0.377


def test_clutter_is_passed_over_but_one_name_in_two_folders_is_not(folder):
    for name in ("audio/._sim_0001.flac", "audio/Thumbs.db", "labels/sim_0001.lab~", "ema/README.txt"):
        (folder.root / name).write_text("clutter")
    (folder.root / "audio" / "day 2").mkdir()
    shutil.copy(folder.path("audio", 2), folder.root / "audio" / "day 2")
    assert list(folder.check()) == [("sim_0002", "duplicate", "exclusion")]


def test_exclude_reaches_the_test_list_and_refuses_a_misspelt_id(folder):
    (folder.root / "test.txt").write_text("sim_0009\nsim_0010\n")
    found = folder.check(exclude=["sim_001*"])
    assert (folder.fold.test, folder.fold.train[-1]) == (("sim_0009",), "sim_0008")
    assert [finding.cause[-35:] for finding in found.values()] == ["im_0012; 1 of them on the test list"]
    assert "sim_0001" in folder.check(exclude=["sim0001"])["", "excluded", "error"].remedy


def test_a_folder_in_another_layout_points_to_init(folder):
    shutil.rmtree(folder.root / "ema")
    assert "emaflow init" in folder.check()["", "missing", "error"].remedy


def test_a_delay_moves_the_ema_onto_the_audios_clock(folder, demo):
    def starts(delay):
        folder.check(ema_delay_s=delay)
        return [
            demo.recordings[n].track.times[0] - r.track.times[0] for n, r in folder.corpus.recordings.items()
        ]

    assert starts(0.02) == pytest.approx([0.02] * 12)
    assert starts({"sim_001*": 0.02, "sim_0012": -0.01}) == pytest.approx([0] * 9 + [0.02, 0.02, -0.01])
    assert delay_of({"sim_001*": 0.02, "Bo/*": 1}, folder.path("ema", 10)) == 0.02
    assert delay_of({"Bo/*": 1}, folder.root / "Bo/ema/1.csv") == 1
    assert ("", "delay", "error") in folder.check(ema_delay_s={"sim0001": 0.02})


def test_a_table_of_phone_strings_serves_every_take_of_a_sentence(folder):
    (folder.root / "phones.tsv").write_text(
        "sentence\tphones\n" + "".join(f"{n}\tb a{n} t\n" for n in range(10))
    )
    folder.check(labels="phones.tsv", id_pattern=r"(?P<sentence>\d)$")
    assert folder.corpus.recordings["sim_0012"].transcript.phones == ("sil", "b", "a2", "t", "sil")


def test_label_files_of_words_are_prompts(folder, demo):
    (folder.root / "prompts.tsv").unlink()
    for number in range(1, 13):
        folder.path("labels", number).write_text(demo.recordings[f"sim_{number:04}"].text)
    assert not [key for key in folder.check() if key[2] != "note"]
    assert folder.corpus.from_prompts
    assert folder.corpus.recordings["sim_0001"].transcript.phones[:3] == ("pau", "ax", "s")


def test_a_file_of_an_unknown_kind_is_named(folder):
    (folder.root / "audio/sim_0013.xyz").write_text("sound")
    assert "sim_0013.xyz" in folder.check()["", "passed-over", "note"].cause


def test_the_survey_does_not_depend_on_where_the_corpus_lies(folder, tmp_path):
    folder.check()
    before = folder.corpus
    folder.root = shutil.copytree(folder.root, tmp_path / "elsewhere", copy_function=shutil.copy)
    folder.check()
    assert (folder.corpus.digest, list(folder.corpus.recordings)) == (before.digest, list(before.recordings))
