"""`emaflow check`, as a user runs it."""

import re
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import yaml
from corpora import copy_demo, table

from emaflow import read_corpus, train
from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings
from emaflow.corpus.tracks import load_track
from emaflow.formats.tracks import write_track


@pytest.fixture
def root(tmp_path):
    return copy_demo(tmp_path / "corpus", 14)


def edit_tracks(root, edit):
    for path in (root / "ema").iterdir():
        write_track(path, edit(load_track(path, CorpusSettings())))


def config(root, **keys):
    (path := root.parent / "my.yaml").write_text(yaml.safe_dump({"corpus": {"root": str(root), **keys}}))
    return path


def in_3d(track):
    """x is lateral, y front to back, and z vertical."""
    plane = track.positions.reshape(-1, 6, 2)
    sway = np.random.default_rng(0).normal(2, 0.3, (len(plane), 6, 1))
    names = tuple(f"{name[:-2]}_{axis}" for name in track.channels[::2] for axis in "xyz")
    return Track(track.times, names, np.dstack([sway, plane]).reshape(-1, 18))


@pytest.mark.parametrize(
    ("edit", "given", "key"),
    [
        (lambda track: replace(track, times=track.times + 0.12), {}, "ema_delay_s"),
        (lambda track: replace(track, times=track.times * 0.8), {}, "rate_hz"),
        (lambda track: replace(track, positions=track.positions[:, np.arange(12) ^ 1]), {}, "plane"),
        (in_3d, {"plane": ["x", "z"]}, "plane"),
        (in_3d, {"plane": ["y", "x"]}, "plane"),
        (in_3d, {"plane": ["z", "y"]}, "plane"),
    ],
)
def test_the_remedy_of_an_error_cures_it(root, emaflow, edit, given, key):
    edit_tracks(root, edit)
    status, printed = emaflow("check", "--config", config(root, **given))
    assert status == 1 and "1 error, 0 exclusions" in printed
    value = next(
        filter(None, re.search(rf"Add (\S+) to corpus.{key}|corpus.{key} to (\[.*\]|\d+)", printed).groups())
    )
    status, printed = emaflow("check", "--config", config(root, **{key: yaml.safe_load(value)}))
    assert status == 0 and "0 errors, 0 exclusions" in printed


@pytest.mark.parametrize(("kept", "lacking"), [([0, 2], "front-to-back"), ([1, 0], "vertical")])
def test_files_that_lack_an_axis_of_the_plane_are_an_error(root, emaflow, kept, lacking):
    edit_tracks(
        root, lambda t: replace(t, positions=in_3d(t).positions.reshape(-1, 6, 3)[:, :, kept].reshape(-1, 12))
    )
    status, printed = emaflow("check", root)
    assert status == 1 and f"Export the files again with their {lacking} axis" in printed


@pytest.mark.parametrize("edit", [lambda p: -p, lambda p: p - p.mean(axis=0)])
def test_mirrored_or_centred_positions_are_no_wrong_plane(root, emaflow, edit):
    edit_tracks(root, lambda track: replace(track, positions=edit(track.positions)))
    assert emaflow("check", root)[0] == 0


def test_training_stops_as_the_check_does_until_the_finding_is_accepted(root, emaflow):
    edit_tracks(root, lambda track: replace(track, times=track.times - 0.1))
    with pytest.raises(InputError, match="the EMA leads the audio by 100 ms"):
        train(read_corpus(root), "text-mono")
    status, printed = emaflow("check", "--config", config(root, accept=["lag"]))
    assert status == 0 and "the EMA leads the audio by 100 ms" in printed


def hiss_along(path):
    """Noise that comes and goes with the speech."""
    samples, rate = soundfile.read(path)
    wave = np.random.default_rng(0).normal(size=len(samples))
    soundfile.write(path, wave * np.convolve(np.abs(samples), np.hanning(800) / 800, "same"), rate)


def test_audio_that_is_not_speech_excludes_one_recording_and_stops_a_corpus(root, emaflow):
    first, *rest = sorted((root / "audio").iterdir(), key=lambda path: path.stem != "sim_0004")
    hiss_along(first)
    status, printed = emaflow("check", root)
    assert (
        status == 0 and "sim_0004: sim_0004.flac holds no speech" in printed and "foreign-ema" not in printed
    )
    for path in rest:
        hiss_along(path)
    status, printed = emaflow("check", root)
    assert status == 1 and printed.count("holds no speech") == 1 and "1 error" in printed


def test_a_cause_that_fails_every_file_is_said_once_and_first(root, emaflow, tmp_path):
    edit_tracks(root, in_3d)
    status, printed = emaflow("check", root, "--out", tmp_path / "found.tsv")
    assert status == 1 and printed.count("midsagittal") == printed.count("corpus.plane") == 1
    assert "midsagittal" in printed.splitlines()[2]
    assert sum(row["kind"] == "unreadable" for row in table(tmp_path / "found.tsv")) == 14


def test_a_note_is_not_repeated_for_each_file(root, emaflow):
    for path in (root / "audio").iterdir():
        samples, rate = soundfile.read(path)
        soundfile.write(path, np.column_stack([samples, samples]), rate)
    assert emaflow("check", root)[1].count("2 channels") == 1


def test_the_table_replaces_no_file_of_the_users(root, emaflow, tmp_path):
    own, notes = config(root), tmp_path / "notes.tsv"
    before = own.read_text()
    notes.write_text("mine")
    refusals = {own: "also an input", tmp_path: "is a folder", root / "audio/x.tsv": "inside the corpus"}
    for target, cause in refusals.items():
        status, printed = emaflow("check", "--config", own, "--out", target, "--force")
        assert status == 1 and cause in printed
    assert "--force" in emaflow("check", root, "--out", notes)[1]
    assert own.read_text() == before and notes.read_text() == "mine"
    assert (
        emaflow("check", root, "--out", notes, "--force")[0] == emaflow("check", root, "--out", notes)[0] == 0
    )
    assert list(table(notes)[0]) == ["id", "kind", "severity", "remedy", "cause", "files"]
