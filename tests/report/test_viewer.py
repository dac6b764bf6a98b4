import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.report.viewer import write_viewer
from tests.evaluate.made_up import make_corpus

HOSTILE = "</script><b id=x>{{1}}&"


@pytest.fixture
def recording(tmp_path):
    return make_corpus(tmp_path, count=1).recordings["u00"]


@pytest.fixture
def show(visit, tmp_path):
    def write_and_visit(tracks, **extras):
        write_viewer(tmp_path / "view.html", tracks, **extras)
        return visit(tmp_path / "view.html")

    return write_and_visit


def sensors(page):
    """Where the visible sensors are drawn, in mm."""
    found = page.locator(".sensor:visible").evaluate_all(
        "all => all.map(({transform: {baseVal: [{matrix}]}}) => [matrix.e, matrix.f])"
    )
    return np.array(found)


def now(page):
    return float(page.input_value(".seek"))


def seek(page, time_s):
    page.locator(".seek").fill(str(time_s))


@pytest.mark.parametrize("sound", [True, False])
def test_playing_moves_the_sensors_and_stops_at_the_end(show, recording, sound):
    page = show({"measured": recording.track}, samples=recording.samples()[:8000] if sound else None)
    before = sensors(page)
    page.keyboard.press("Space")
    page.get_by_text("Play", exact=True).wait_for()
    assert now(page) == pytest.approx(recording.track.times[-1])
    assert not np.allclose(sensors(page), before)
    if sound:
        assert page.locator("audio").evaluate("audio => audio.played.end(0)") > 1


def test_slow_motion_keeps_in_step_with_the_sound(show, recording):
    page = show({"measured": recording.track}, samples=recording.samples())
    for key in ("[", "[", "[", "Space"):
        page.keyboard.press(key)
    rate, lag = page.locator("audio").evaluate(
        """async (audio) => {
            while (audio.currentTime < 0.05) await new Promise(requestAnimationFrame);
            return [audio.playbackRate, audio.currentTime - document.querySelector(".seek").value];
        }"""
    )
    assert (rate, lag) == (0.125, pytest.approx(0, abs=0.02))


@pytest.mark.parametrize("x_sign", [1, -1])
def test_sensors_are_where_the_track_says_with_the_lips_on_the_left(show, recording, x_sign):
    track = recording.track
    page = show({"measured": replace(track, positions=track.positions * np.tile([x_sign, 1], 6))})
    seek(page, 0.51)
    assert sensors(page) == pytest.approx(-track.at(np.array([0.51])).reshape(-1, 2), abs=1e-3)


def test_keys_scrubbing_and_the_legend(show, recording):
    page = show({"a": recording.track, "b": recording.track}, alignment=recording.transcript)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowRight")
    assert now(page) == pytest.approx(0.11)
    page.keyboard.press(".")
    page.keyboard.press(".")
    assert page.inner_text(".phone") == recording.transcript.phones[2]
    width = page.locator("canvas").bounding_box()["width"]
    page.locator("canvas").click(position={"x": (width + 84) / 2, "y": 30})
    assert now(page) == pytest.approx(0.598, abs=0.01)
    assert len(sensors(page)) == 12
    page.get_by_label("a", exact=True).uncheck()
    assert len(sensors(page)) == 6


def test_a_gap_hides_only_its_sensor(show, recording):
    recording.track.positions[100:150, 2] = np.nan
    recording.track.positions[:, 6:8] = np.nan
    page = show({"measured": recording.track})
    assert len(sensors(page)) == 5
    assert page.get_attribute(".tongue", "d")
    seek(page, 0.5)
    assert len(sensors(page)) == 4
    assert not page.get_attribute(".tongue", "d")


def test_users_text_stays_text(show, recording):
    track = Track(recording.track.times, (f"{HOSTILE}_x", f"{HOSTILE}_y"), recording.track.positions[:, :2])
    alignment = replace(recording.transcript, phones=(HOSTILE,) * 8)
    page = show({HOSTILE: track}, alignment=alignment, title=HOSTILE)
    assert {page.text_content(part).strip() for part in ("h1", ".phone", ".legend", ".sensor")} == {HOSTILE}
    assert page.locator("#x").count() == 0


def test_a_long_fast_recording_is_thinned_and_keeps_its_clock(show, tmp_path):
    times = 5000 + np.arange(300 * 1250) / 1250
    page = show({"long": Track(times, ("Ch1_x", "Ch1_y"), np.c_[np.sin(times), times - 5000])})
    seek(page, 5250)
    assert sensors(page)[0] == pytest.approx([-np.sin(5250), -250], abs=1e-3)
    assert page.locator(".playhead").bounding_box()["x"] < 1000
    assert (tmp_path / "view.html").stat().st_size < 1.2e6


def test_one_frame_of_one_channel_is_still_a_page(show):
    page = show({"tiny": Track(np.zeros(1), ("aperture",), np.ones((1, 1)))})
    assert page.locator("canvas").is_visible()
    assert not page.locator(".mouth").is_visible()


@pytest.mark.parametrize("palate", [None, np.array([[0.0, 13], [40, 6]])])
def test_a_gif_moves_and_lasts_as_long_as_the_track(recording, tmp_path, palate):
    recording.track.positions[100:150, 2] = np.nan
    path = tmp_path / "view.GIF"
    write_viewer(
        path, {"a": recording.track}, alignment=recording.transcript, palate=palate, title="ʃ\n" * 99
    )
    with Image.open(path) as gif:
        assert gif.n_frames * gif.info["duration"] == 1200
        first = np.array(gif.convert("L"))
        gif.seek(5)
        assert (np.array(gif.convert("L")) != first)[100:350].mean() > 0.01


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
