"""`emaflow view` and `write_viewer`, as far as no browser is needed."""

import json
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor
from praatio import textgrid

from emaflow.cli.main import main
from emaflow.core.errors import InputError
from emaflow.core.outputs import MAKER
from emaflow.core.prediction import Prediction
from emaflow.formats.tracks import write_track
from emaflow.report import head_drawing
from emaflow.report.palette import INK, colour_of
from emaflow.report.viewer import write_viewer
from emaflow.track import Track
from tests.report.speaker import DEMO, demo_recording

TRACK, PHONES = demo_recording("sim_0010")
SHORT = Track(TRACK.times[:121], TRACK.channels, TRACK.positions[:121])


def view(out, *arguments):
    assert main(["view", *map(str, arguments), "--out", str(out)]) == 0
    return json.loads(re.search(r'application/json">(.*)</script>', out.read_text())[1])


def column(layer, channel):
    packed = dict(layer["columns"])[channel]
    return packed["middle"] + packed["step"] * np.frombuffer(b64decode(packed["counts"]), "<i2")


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ("c/ema/a.csv predictions/text-best/a.csv", "measured,text-best"),
        ("predictions/audio-best/ann/a.csv", "audio-best"),
        ("hello.csv", "hello.csv"),
        ("cinema/hello.ema", "hello.ema"),
        ("c/ema/a.csv c/ema/b.csv", "measured a.csv,measured b.csv"),
        ("one/a.csv two/a.csv", "one/a.csv,two/a.csv"),
    ],
)
def test_tracks_are_named_by_what_they_are_and_only_the_measured_is_black(tmp_path, files, names):
    paths = [tmp_path / file for file in files.split()]
    for path in paths:
        write_track(path, SHORT)
    layers = view(tmp_path / "a.html", *paths)["layers"]
    assert [layer["name"] for layer in layers] == names.split(",")
    assert [layer["colour"] == INK for layer in layers] == [name == "measured" for name in names.split(",")]
    assert len({layer["colour"] for layer in layers}) == len(layers)


def test_names_can_be_given(tmp_path, capsys):
    paths = [DEMO / "ema/sim_0010.ema", DEMO / "ema/sim_0011.ema"]
    layers = view(tmp_path / "a.html", *paths, "--names", "both-best", "measured")["layers"]
    assert [layer["colour"] for layer in layers] == [colour_of("both-best"), INK]
    for names in (["one"], ["one", "one"]):
        assert main(["view", *map(str, paths), "--names", *names, "--out", str(tmp_path / "b.html")]) == 1
        assert "a different name for each of the 2 tracks" in capsys.readouterr().err


@pytest.mark.parametrize(("axes", "plane"), [("xy", "yx"), ("xyz", "xz")])
def test_a_config_gives_the_axes_of_training(tmp_path, axes, plane):
    """The lab's file is turned into the plane. A prediction is in it already."""
    source = tmp_path / "corpus" / "ema" / "a.csv"
    source.parent.mkdir(parents=True)
    columns = {f"{name[:-1]}{axis}": 0 * SHORT.times for name in SHORT.channels for axis in axes}
    for name, values in zip(SHORT.channels, SHORT.positions.T, strict=True):
        columns[name[:-1] + plane["xy".index(name[-1])]] = values
    table = np.column_stack([SHORT.times, *columns.values()])
    np.savetxt(source, table, "%.4f", ",", header=",".join(["time", *columns]), comments="")
    write_track(prediction := tmp_path / "predictions" / "text-best" / "a.csv", SHORT)
    (config := tmp_path / "config.yaml").write_text(
        f"corpus: {{root: '{source.parents[1]}', plane: {[*plane]}}}"
    )
    for layer in view(tmp_path / "a.html", source, prediction, "--config", config)["layers"]:
        for name, values in zip(SHORT.channels, SHORT.positions.T, strict=True):
            assert column(layer, name) == pytest.approx(values, abs=0.006)


def test_words_come_from_a_textgrid_or_from_linguistic_contexts(tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", [(0.5, 2.0, "mama")], 0, 2.5))
    grid.addTier(textgrid.IntervalTier("phones", [(0.5, 1.0, "m"), (1.0, 2.0, "a")], 0, 2.5))
    grid.save(str(tmp_path / "a.TextGrid"), "long_textgrid", includeBlankSpaces=True)
    ema, out = DEMO / "ema/sim_0010.ema", tmp_path / "a.html"
    assert view(out, ema, "--labels", tmp_path / "a.TextGrid")["words"] == [["mama", 0.5, 2.0]]
    words = view(out, ema, "--labels", DEMO / "labels/sim_0010.lab")["words"]
    assert words[1] == ["split", *PHONES.boundaries[[7, 12]]]
    without_prompts = shutil.copy(DEMO / "labels/sim_0010.lab", tmp_path)
    assert view(out, ema, "--labels", without_prompts)["words"][1][0] == "s p l ih t"


def test_a_palate_trace_is_not_called_an_estimate(tmp_path):
    ema, out = DEMO / "ema/sim_0010.ema", tmp_path / "a.html"
    assert view(out, ema)["layers"][0]["palateEstimated"]
    [layer] = view(out, ema, "--palate", DEMO / "palate.tsv")["layers"]
    assert (layer["palateEstimated"], layer["palate"][0]) == (False, [0, -12.11])


@pytest.mark.parametrize("suffix", [".html", ".gif"])
def test_its_own_output_is_redrawn_but_a_users_file_is_kept(tmp_path, suffix, capsys):
    out, source = tmp_path / f"view{suffix}", tmp_path / "a.csv"
    command = ["view", str(source), "--out", str(out)]
    write_track(source, Track(SHORT.times[:20], SHORT.channels, SHORT.positions[:20]))
    out.write_text("my notes")
    assert (main(command), out.read_text()) == (1, "my notes")
    assert "--force" in capsys.readouterr().err
    assert main([*command, "--force"]) == 0
    first = out.read_bytes()
    assert MAKER.encode() in first[:4096]
    assert main([*command, "--names", "other"]) == 0
    assert out.read_bytes() != first


def test_a_gif_shows_the_same_head_moving_and_its_intervals(tmp_path):
    def frames(track):
        write_viewer(path := tmp_path / "view.GIF", {"audio-best": track}, alignment=PHONES, title="ʃ\n" * 99)
        with Image.open(path) as gif:
            assert gif.n_frames * gif.info["duration"] == 600
            return [gif.seek(frame) or np.array(gif.convert("RGB")) for frame in (0, 9)]

    positions = SHORT.positions.copy()
    positions[20:40, 2], positions[88, 0] = np.nan, 1e4
    first, later = frames(track := replace(SHORT, positions=positions))
    for colour in ("#ffffff", head_drawing.SKIN[0], head_drawing.TONGUE[0], head_drawing.LIP[0]):
        assert (first == ImageColor.getrgb(colour)).all(axis=2).sum() > 500
    assert (first != later)[100:450].any(axis=2).mean() > 0.01
    with_intervals, _ = frames(Prediction(track, half_width=np.full_like(positions, 4)).with_intervals())
    assert (np.abs(with_intervals.astype(int) - first).max(axis=2) > 12).sum() > 2000


def test_the_longest_recording_keeps_to_100_frames_a_second(tmp_path):
    times = np.arange(1200 * 200) / 200
    write_viewer(
        tmp_path / "a.html", {"a": Track(times, TRACK.channels, np.resize(TRACK.positions, (len(times), 12)))}
    )
    assert (tmp_path / "a.html").stat().st_size < 14e6


@pytest.mark.parametrize(
    ("name", "length_s", "value", "message"),
    [
        ("a.png", 1, 0, r"\.html or \.gif"),
        ("a.gif", 31, 0, "30 s at most"),
        ("a.html", 1201, 0, "1200 s at most"),
        ("a.html", 1, np.nan, "no position"),
    ],
)
def test_what_cannot_be_shown_is_refused(tmp_path, name, length_s, value, message):
    track = Track(np.array([0.0, length_s]), ("T1_x", "T1_y"), np.full((2, 2), value, float))
    with pytest.raises(InputError, match=message):
        write_viewer(tmp_path / name, {"a": track})
    assert not list(tmp_path.iterdir())


def test_the_page_needs_no_heavy_import():
    code = "import sys, emaflow.report.viewer, emaflow.evaluate.summary; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"matplotlib", "scipy", "pandas", "numba"} & set(loaded.split())
