import shutil
import subprocess
import time

import numpy as np
import pandas
import pytest
import soundfile
from scipy.io import loadmat

from emaflow.cli.main import main
from emaflow.core.errors import InputError
from emaflow.core.resources import DEMO_CORPUS
from emaflow.core.track import Track
from emaflow.corpus.settings import CorpusSettings, corpus_settings
from emaflow.corpus.tracks import load_track, read_track
from emaflow.formats.tracks import TRACK_SUFFIXES, write_track

PLAIN = CorpusSettings()
SOUND = DEMO_CORPUS / "audio" / "sim_0001.flac"
TRACK = load_track(DEMO_CORPUS / "ema" / "sim_0001.ema", PLAIN)


@pytest.fixture
def convert(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    for name in ("sim_0001.ema", "sim_0002.ema"):
        shutil.copy(DEMO_CORPUS / "ema" / name, tmp_path / "in")

    def convert(*arguments, status=0):
        assert main(["convert", *map(str, arguments)]) == status
        return capsys.readouterr().err

    return convert


def test_no_recording_is_replaced_unasked(convert, tmp_path):
    second = (tmp_path / "in" / "sim_0002.ema").read_bytes()
    assert "--force" in convert("in/sim_0001.ema", "in/sim_0002.ema", status=1)
    assert "also an input" in convert("in/sim_0002.ema", "in/sim_0002.ema", "--force", status=1)
    assert "also an input" in convert("in/sim_0002.ema", "in/../in/sim_0002.ema", "--force", status=1)
    assert (tmp_path / "in" / "sim_0002.ema").read_bytes() == second
    convert("in/sim_0001.ema", "in/sim_0002.ema", "--force")
    np.testing.assert_equal(load_track(tmp_path / "in" / "sim_0002.ema", PLAIN).positions, TRACK.positions)


def test_a_batch_is_refused_before_it_writes_anything(convert, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "sim_0002.csv").write_text("mine")
    convert("in", "out", status=1)
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"sim_0002.csv": "mine"}


def test_a_folder_names_what_it_leaves_and_goes_on_past_a_bad_file(convert, tmp_path):
    (tmp_path / "in" / "notes.txt").write_text("Day 1")
    (tmp_path / "in" / "cut.ema").write_bytes((tmp_path / "in" / "sim_0001.ema").read_bytes()[:900])
    printed = convert("in", "out", "--format", "ssff", status=1)
    assert "notes.txt" in printed and "cut.ema: holds" in printed and "2 recordings" in printed
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["sim_0001.ssff", "sim_0002.ssff"]


def test_the_unit_is_announced_and_never_guessed(convert, tmp_path):
    write_track(tmp_path / "cm.est", Track(TRACK.times, TRACK.channels, TRACK.positions / 10))
    assert "states no unit" in convert("cm.est", "a.csv", status=1)
    (tmp_path / "cm.yaml").write_text("corpus: {unit: cm}")
    assert "200 Hz, in cm" in convert("cm.est", "a.csv", "--config", "cm.yaml")
    np.testing.assert_allclose(load_track(tmp_path / "a.csv", PLAIN).positions, TRACK.positions, atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "a.csv"], "Name a folder"),
        (["in/sim_0001.ema", "a.xyz"], "a.xyz: the name does not say a format"),
        (["in/sim_0001.ema", "a.csv", "--audio", SOUND], "only MVIEW"),
        (["in/sim_0001.ema", "a.csv", "--palate", "p.tsv"], "--measures"),
        (["in", "out", "--format", "mat", "--audio", SOUND], "one sound for 2"),
        (["in", "out", "--format", "mat", "--audio", "in"], "no sound for 2 of the 2"),
        ([DEMO_CORPUS, "out"], "is a corpus"),
    ],
)
def test_options_that_do_not_fit_are_refused(convert, tmp_path, arguments, message):
    assert message in convert(*arguments, status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_measures_use_the_palate_that_is_given(convert, tmp_path):
    (tmp_path / "flat.tsv").write_text("-500\t40\n500\t40\n")
    assert "estimated" not in convert("in", "out", "--measures", "--palate", "flat.tsv")
    table = pandas.read_csv(tmp_path / "out" / "sim_0001.csv")
    np.testing.assert_allclose(table.TTCD, 40 - table.T1_y, atol=0.01)
    np.testing.assert_allclose(
        table.LA, np.hypot(table.UL_x - table.LL_x, table.UL_y - table.LL_y), atol=1e-3
    )
    assert "estimated" in convert("in/sim_0001.ema", "a.csv", "--measures")


def test_mview_gets_the_sound_first_and_a_variable_named_as_the_file(convert, tmp_path):
    convert("in", "out", "--format", "mat", "--audio", DEMO_CORPUS / "audio")
    convert("out/sim_0001.mat", "1 again.mat")
    audio, *sensors = loadmat(tmp_path / "1 again.mat", simplify_cells=True)["x1_again"]
    assert (audio["NAME"], audio["SRATE"]) == ("AUDIO", 16000)
    np.testing.assert_equal(audio["SIGNAL"], soundfile.read(SOUND)[0])
    assert [(sensor["NAME"], sensor["SRATE"]) for sensor in sensors[:2]] == [("T3", 200), ("T2", 200)]
    np.testing.assert_equal(np.hstack([sensor["SIGNAL"] for sensor in sensors]), TRACK.positions)


@pytest.mark.skipif(not shutil.which("octave"), reason="Octave is not installed")
def test_octave_opens_the_mview_file(tmp_path):
    write_track(tmp_path / "a.mat", TRACK)
    script = "load a.mat; printf('%s %g %.4f', a(2).NAME, a(2).SRATE, a(2).SIGNAL(end, 2))"
    run = subprocess.run(["octave", "-q", "--eval", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == f"T3 200 {TRACK.positions[-1, 1]:.4f}"


def test_ssff_is_laid_out_as_emur_reads_it(tmp_path):
    write_track(tmp_path / "a.ssff", Track(TRACK.times + 0.0025, TRACK.channels, TRACK.positions))
    head, body = (tmp_path / "a.ssff").read_bytes().split(b"\n" + b"-" * 17 + b"\n")
    assert head.decode().split("\n")[:5] == [
        *("SSFF -- (c) SHLRC", "Machine IBM-PC", "Record_Freq 200.0", "Start_Time 0.002500"),
        "Column T3_x FLOAT 1",
    ]
    np.testing.assert_equal(np.frombuffer(body, "<f4"), TRACK.positions.ravel())


@pytest.mark.parametrize("suffix", TRACK_SUFFIXES)
def test_the_same_track_gives_the_same_bytes_at_any_time(tmp_path, monkeypatch, suffix):
    write_track(first := tmp_path / "1" / f"a{suffix}", TRACK)
    monkeypatch.setattr(time, "asctime", lambda: "another day")
    write_track(second := tmp_path / "2" / f"a{suffix}", TRACK)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("suffix", [".mat", ".ssff"])
def test_formats_without_times_get_even_frames_on_the_same_clock(tmp_path, suffix):
    frames = np.setdiff1d(np.arange(100), [20, *range(50, 60)])
    times = 0.0193 + frames / 100
    write_track(path := tmp_path / f"a{suffix}", Track(times, ("a_x", "a_y"), np.c_[times, -times] * 30))
    track = load_track(path, PLAIN)
    np.testing.assert_allclose(np.diff(track.times), 0.01)
    np.testing.assert_equal(np.isnan(track.positions[:, 0]), (track.times > 0.5094) & (track.times < 0.619))
    known = np.isfinite(track.positions[:, 0]) & (track.times >= times[0])
    np.testing.assert_allclose(track.positions[known, 0], track.times[known] * 30, atol=1e-4)


def test_a_wall_clock_is_not_padded_from_zero(tmp_path):
    with pytest.raises(InputError, match="cannot hold times"):
        write_track(tmp_path / "a.mat", Track(TRACK.times + 1.7e9, TRACK.channels, TRACK.positions))


@pytest.mark.parametrize("suffix", TRACK_SUFFIXES)
def test_filled_frames_never_pass_for_measured_ones(convert, tmp_path, suffix):
    filled = (TRACK.times > 1) & (TRACK.times < 2)
    repaired = Track(TRACK.times, (*TRACK.channels, "T3_filled"), np.c_[TRACK.positions, filled])
    write_track(tmp_path / "repaired.csv", repaired, exact=True)
    convert("repaired.csv", f"a{suffix}")
    gaps = np.isnan(read_track(tmp_path / f"a{suffix}", PLAIN).track.positions)
    np.testing.assert_equal(gaps, np.outer(filled, np.arange(12) < 2))
    np.testing.assert_equal(load_track(tmp_path / "repaired.csv", PLAIN).positions, TRACK.positions)


SWAPPED = {"plane": ["y", "x"], "sensors": {"T3": "T1", "T1": "T3"}}


def test_a_config_applies_to_a_recording_in_two_dimensions(tmp_path):
    table = pandas.DataFrame(TRACK.positions, TRACK.times, TRACK.channels)
    table.to_csv(path := tmp_path / "a.csv", index_label="time_s")
    expected = table[["T1_y", "T1_x", "T3_y", "T3_x"]]
    np.testing.assert_allclose(load_track(path, corpus_settings(SWAPPED)).positions, expected)
    delayed = load_track(path, corpus_settings({"ema_delay_s": 0.1}))
    np.testing.assert_allclose(delayed.times, TRACK.times - 0.1)


@pytest.mark.parametrize("suffix", TRACK_SUFFIXES)
def test_a_track_that_emaflow_wrote_stands_as_it_is_unless_it_is_in_the_corpus(tmp_path, suffix):
    settings = corpus_settings(SWAPPED | {"root": str(tmp_path / "corpus")})
    for folder, columns in (("results", [0, 1, 4, 5]), ("corpus", [5, 4, 1, 0])):
        write_track(path := tmp_path / folder / f"a{suffix}", TRACK)
        np.testing.assert_allclose(
            load_track(path, settings).positions, TRACK.positions[:, columns], atol=1e-4
        )


def test_view_shows_the_axes_that_training_uses(tmp_path):
    table = pandas.DataFrame(TRACK.positions, TRACK.times, TRACK.channels)
    turned = table.rename(columns=lambda name: name.translate(str.maketrans("xy", "yx")))
    (config := tmp_path / "turned.yaml").write_text("corpus: {plane: [y, x]}")
    pages = []
    for number, (saved, options) in enumerate(
        [(table, []), (turned, ["--config", str(config)]), (turned, [])]
    ):
        saved.to_csv(tmp_path / "a.csv", index_label="time_s")
        page = tmp_path / str(number) / "a.html"
        assert main(["view", str(tmp_path / "a.csv"), "--out", str(page), *options]) == 0
        pages.append(page.read_bytes())
    assert pages[0] == pages[1] != pages[2]
