"""Corpora of several speakers and sessions, and the groups that a split can leave out."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from emaflow.cli.main import main
from emaflow.core.conditions import Split
from emaflow.core.errors import ConfigError, InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.discovery import list_files
from emaflow.corpus.settings import corpus_settings
from emaflow.corpus.splits import fold_count, make_folds
from emaflow.corpus.survey import survey
from emaflow.formats.tracks import write_track
from emaflow.text.frontend import FrontEnd

from .joining import made


def add(root, layout, demo, numbers, edit=lambda track: track):
    """Copy recordings of the demo to `layout`, a path with {kind} and {number} in it."""
    for number in numbers:
        recording = demo.recordings[f"sim_{number:04}"]
        audio, ema, labels = (
            made(root / layout.format(kind=kind, number=number)) for kind in ("audio", "ema", "labels")
        )
        shutil.copy(recording.audio, f"{audio}.flac")
        shutil.copy(recording.labels, f"{labels}.lab")
        write_track(ema.with_suffix(".ema"), edit(recording.track))


def scaled(factors, shift=0):
    return lambda track: replace(track, positions=track.positions * factors + shift)


def touched(root, *names):
    for name in names:
        for kind, suffix in (("audio", "wav"), ("ema", "csv")):
            made(root / f"{name.format(kind)}.{suffix}").touch()


def listed(root, **keys):
    identities = list_files(corpus_settings({"root": root, **keys})).identities
    return {name: identity.values for name, identity in identities.items()}


def read(root, split=None, **keys):
    corpus = survey(corpus_settings({"root": root, **keys}), FrontEnd())
    [fold] = make_folds(corpus, split or Split())
    return corpus, fold, {(f.kind, f.severity): f for f in (*corpus.findings, *fold.findings)}


def test_folders_are_speakers_and_sessions(tmp_path):
    touched(tmp_path, "Ann/{}/1", "Bo/mon/{}/1", "Bo/tue/{}/2")
    (tmp_path / "notes").mkdir()
    assert listed(tmp_path) == {
        "Ann/1": {"speaker": "Ann"},
        "Bo/mon/1": {"speaker": "Bo", "session": "mon"},
        "Bo/tue/2": {"speaker": "Bo", "session": "tue"},
    }


def test_ids_stay_short_where_they_do_not_repeat(tmp_path):
    touched(tmp_path, "Ann/{}/a1", "Bo/{}/b1")
    assert listed(tmp_path) == {"a1": {"speaker": "Ann"}, "b1": {"speaker": "Bo"}}


def test_two_folders_of_one_speaker_are_sessions(tmp_path):
    touched(tmp_path, "mon/{}/F1_1", "tue/{}/F1_2")
    assert listed(tmp_path, id_pattern="(?P<speaker>F1)")["F1_2"] == {"speaker": "F1", "session": "tue"}


def test_a_pattern_reads_groups_from_names_and_from_folders(tmp_path):
    touched(tmp_path, "{}/Ann/sad_1", "{}/Bo/sad_1")
    made(tmp_path / "labels/sad_1.lab").touch()
    made(tmp_path / "labels/Bo/sad_1.lab").touch()
    assert listed(tmp_path) == {"Ann/sad_1": {}, "Bo/sad_1": {}}
    pattern = r"(?P<speaker>\w+)/(?P<mood>\w+)_(?P<sentence>\d)"
    assert listed(tmp_path, id_pattern=pattern)["Bo/sad_1"] == {
        "speaker": "Bo",
        "mood": "sad",
        "sentence": "1",
    }
    labels = list_files(corpus_settings({"root": tmp_path})).labels
    assert [paths[0].parent.name for paths in labels.values()] == ["labels", "Bo"]


@pytest.mark.parametrize(
    "table",
    [
        "id\tspeaker\tmood\n001\tAnn\tvery sad\n002\tBo\t\n",
        "\ufeffSpeaker;ID;Mood;\r\nAnn;1;very sad;\r\n;;;\r\n Bo ;002.wav;;\r\n",
        'My study\n\n"file","speaker","mood"\n"audio\\001.wav","Ann","very sad"\n*2,Bo\n',
    ],
)
def test_a_table_gives_groups_as_people_save_it(tmp_path, table):
    touched(tmp_path, "{}/001", "{}/002")
    (tmp_path / "recordings.tsv").write_text(table, encoding="utf-8")
    assert listed(tmp_path) == {"001": {"speaker": "Ann", "mood": "very sad"}, "002": {"speaker": "Bo"}}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("001\tAnn\n", "no column named id"),
        ("id\tspeaker\n001\tAnn\n002\tann.\n", "line 3 has the speaker 'ann.', and an earlier line 'Ann'"),
        ("id\tspeaker\n001\tAnn\n0*\tBo\n", "line 3 gives 001 a second, different speaker"),
        ("id\tspeaker\n001\tAnn\tsad\n", "line 2 does not have"),
        ("id\tmood\tMood\n001\ta\tb\n", "each of its columns once"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, table, cause):
    touched(tmp_path, "{}/001")
    (tmp_path / "recordings.tsv").write_text(table)
    with pytest.raises(InputError, match=cause):
        listed(tmp_path)


def test_the_files_of_an_excluded_speaker_are_never_opened(tmp_path):
    touched(tmp_path, "Ann/{}/1", "Bo/{}/1")
    settings = corpus_settings({"root": tmp_path, "exclude": ["Bo/*"]})
    assert {path.parts[-3] for path in list_files(settings).paths()} == {"Ann"}
    with pytest.raises(ConfigError, match="only one speaker, Ann"):
        fold_count(settings, Split("leave-one-out"))


def test_each_speaker_is_checked_alone_and_has_their_own_lists(tmp_path, demo, capsys):
    add(tmp_path, "Ann/{kind}/{number}", demo, range(1, 11))
    add(tmp_path, "Bo/{kind}/{number}", demo, range(1, 11), scaled([-1, 1] * 6, 30))
    add(tmp_path, "Bo/{kind}/{number}", demo, [3], scaled([-1, 1] * 6, np.r_[45, [30] * 11]))
    (tmp_path / "Ann/test.txt").write_text("1\n")
    (tmp_path / "test.txt").write_text("B*/1\n")
    shutil.copy(DEMO_CORPUS / "palate.tsv", tmp_path / "Bo")
    corpus, fold, found = read(tmp_path)
    assert (fold.test, fold.partial, len(fold.train)) == (("Ann/1", "Bo/1"), ("Bo/3",), 17)
    assert fold.faulty == {"Bo/3": ("T3_x", "T3_y")}
    assert found["axes", "note"].cause == "in Bo, x points the other way, compared with Ann"
    assert (corpus.palate, corpus.palate_of("Ann"), corpus.palate_of("Bo").shape[1]) == (None, None, 2)
    assert not main(["check", str(tmp_path)])
    assert "each of Ann, Bo" in capsys.readouterr().out


def test_speakers_with_other_sensors_units_or_too_little_are_named(tmp_path, demo):
    add(tmp_path, "Ann/{kind}/{number}", demo, range(1, 6))
    add(
        tmp_path,
        "Bo/{kind}/{number}",
        demo,
        range(6, 9),
        lambda t: Track(t.times, t.channels[2:], t.positions[:, 2:]),
    )
    (tmp_path / "test.txt").write_text("8\n")
    corpus, fold, found = read(tmp_path)
    assert len(corpus.channels) == 10
    assert "T3 is not modelled, as most or all recordings of Bo lack it" in found["sensors", "note"].cause
    assert "exclude 'Bo/*'" in found["too-little", "exclusion"].remedy
    assert (fold.train, fold.calibration) == (tuple("12345"), tuple("678"))
    assert "'T9', which no recording has" in read(tmp_path, sensors=["T1", "T9"])[2]["sensors", "error"].cause
    add(tmp_path, "Bo/{kind}/{number}", demo, range(6, 9), scaled(0.1))
    assert read(tmp_path)[2]["units", "error"].cause.startswith("for Bo alone")
    add(
        tmp_path,
        "Bo/{kind}/{number}",
        demo,
        range(6, 9),
        lambda t: replace(t, channels=tuple(f"a{c}" for c in t.channels)),
    )
    assert "share no sensor" in read(tmp_path)[2]["sensors", "error"].cause


def test_a_recording_that_the_pattern_misses_is_an_error(folder):
    found = folder.check(id_pattern=r"(?P<speaker>sim)_000")
    assert "sim_0010, sim_0011, sim_0012" in found["", "speakers", "error"].cause


@pytest.fixture
def study(demo):
    """Two speakers say twelve sentences in two moods."""
    recordings = {}
    for index, recording in enumerate(list(demo.recordings.values())[:48]):
        speaker, mood, sentence = "AB"[index // 24], ("glad", "sad")[index // 12 % 2], f"{index % 12:02}"
        name = f"{speaker}_{mood}_{sentence}"
        recordings[name] = replace(
            recording, id=name, speaker=speaker, groups={"mood": mood}, sentence=sentence
        )
    groups = {"speaker": ("A", "B"), "mood": ("glad", "sad")}
    return replace(demo, recordings=recordings, groups=groups, listed_test=None)


def parts(names, index):
    return {name.split("_")[index] for name in names}


@pytest.mark.parametrize("listed_test", [None, ("A_glad_03", "A_sad_03")])
def test_leaving_a_speaker_out_holds_the_test_sentences_out_too(study, listed_test):
    folds = make_folds(replace(study, listed_test=listed_test), Split("leave-one-out"))
    assert [(fold.held_out, parts(fold.test, 0), parts(fold.train, 0)) for fold in folds] == [
        ("A", {"A"}, {"B"}),
        ("B", {"B"}, {"A"}),
    ]
    for fold in folds:
        assert parts(fold.test, 2) == ({"03"} if listed_test else parts(folds[0].test, 2))
        assert (len(fold.test), len(fold.train), len(fold.calibration)) == (2, 22, 22)
        assert not parts(fold.test, 2) & parts(fold.train + fold.calibration, 2)
        assert parts(fold.calibration, 0) == {fold.held_out}
        assert {finding.severity for finding in fold.findings} == {"note"}


def test_a_speaker_with_sentences_of_their_own_is_tested_on_all(study):
    recordings = {name: replace(r, sentence=name) for name, r in study.recordings.items()}
    fold = make_folds(replace(study, recordings=recordings), Split("leave-one-out"))[0]
    assert (len(fold.test), len(fold.train)) == (24, 24)


def test_shared_sentences_cross_but_copies_do_not(study):
    recordings = dict(study.recordings)
    recordings["A_sad_00"] = replace(
        recordings["A_sad_00"], audio_digest=recordings["A_glad_00"].audio_digest
    )
    fold = make_folds(
        replace(study, recordings=recordings), Split("leave-one-out", by="mood", sentences="shared")
    )[0]
    assert (parts(fold.test, 1), len(fold.test), parts(fold.train, 1), len(fold.train)) == (
        {"glad"},
        24,
        {"sad"},
        23,
    )
    assert "A_sad_00" not in fold.train
    assert not fold.calibration


def test_a_smaller_training_set_keeps_every_speaker(study):
    [fold] = make_folds(study, Split(train_count=2))
    assert sorted(name[0] for name in fold.train) == list("AAABBB")


def test_folds_are_counted_from_names_and_an_unknown_group_is_refused(tmp_path):
    touched(tmp_path, "{}/glad1", "{}/sad1", "{}/cross1")
    settings = corpus_settings({"root": tmp_path, "id_pattern": "(?P<mood>[a-z]+)"})
    assert fold_count(settings, Split("leave-one-out", by="mood")) == 3
    with pytest.raises(ConfigError, match=r"no group 'moods'.*Did you mean 'mood'"):
        fold_count(settings, Split("leave-one-out", by="moods"))
