"""The viewer's page, in Chromium and in Firefox."""

import re
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from emaflow.cli.main import main
from emaflow.core.prediction import Prediction
from emaflow.core.track import Track
from emaflow.core.transcript import Transcript
from emaflow.formats.tracks import write_track
from emaflow.report.palette import INK, colour_of
from emaflow.report.viewer import write_viewer
from tests.report.speaker import DEMO, demo_recording

HOSTILE = "</script><b id=x>{{1}}&"
TRACK, PHONES = demo_recording("sim_0010")
HALF_WIDTH_MM = 2.0
# Firefox's client rectangles take in a halo, and Chromium's do not.
WITHOUT_STROKE = """(({ x, y, width, height }, { a, d, e, f }) =>
    new DOMRect(a * x + e, d * y + f, a * width, d * height).toJSON())(it.getBBox(), it.getScreenCTM())"""
OFFSETS = {"audio-best": 0.3, "text-best": -1.5}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """The first command of docs/viewer.md, with two predictions. One has intervals."""
    folder = tmp_path_factory.mktemp("viewer")
    paths = [folder / "predictions" / name / "sim_0010.csv" for name in OFFSETS]
    audio, text = (replace(TRACK, positions=TRACK.positions + offset) for offset in OFFSETS.values())
    write_track(paths[0], Prediction(audio, half_width=0 * TRACK.positions + HALF_WIDTH_MM).with_intervals())
    write_track(paths[1], text)
    extras = ["--audio", DEMO / "audio/sim_0010.flac", "--labels", DEMO / "labels/sim_0010.lab"]
    assert (
        main([*map(str, ["view", DEMO / "ema/sim_0010.ema", *paths, *extras, "--out", folder / "a.html"])])
        == 0
    )
    return folder / "a.html"


@pytest.fixture
def show(window, tmp_path):
    def write_and_open(tracks, **extras):
        write_viewer(tmp_path / "view.html", tracks, **extras)
        window.open(tmp_path / "view.html")

    return write_and_open


def now(window):
    return window.run('return $(".seek").valueAsNumber;')


def dots(window):
    """Where the visible sensors are drawn, in mm."""
    return np.array(window.each(".sensor", "['e', 'f'].map((axis) => it.transform.baseVal[0].matrix[axis])"))


def numbers(text):
    return [float(number.replace("−", "-")) for number in re.findall(r"(?<![\w.])−?\d+\.?\d*", text)]


def at(channel, time_s):
    return TRACK.at(np.array([time_s]))[0, TRACK.channels.index(channel)]


def middle_of(phone):
    index = PHONES.phones.index(phone)
    return PHONES.boundaries[index : index + 2].mean()


def overlap(one, other):
    sides = (("left", "right"), ("top", "bottom"))
    return all(one[low] < other[high] and other[low] < one[high] for low, high in sides)


def rgb(colour):
    return "rgb({}, {}, {})".format(*bytes.fromhex(colour[1:]))


def test_the_whole_head_is_drawn_and_its_lips_shut_in_m(window, compared):
    window.open(compared)
    touching = """const [face, chin] = [$(".face"), $(".chin")];
        const lip = $(".upper-lip").getBBox();
        const inFlesh = (x, y) => [face, chin].some((part) => part.isPointInFill(new DOMPoint(x, y)));
        const heights = Array.from({ length: 60 }, (_, step) => lip.y + lip.height - 2 + step / 10);
        return [3, 5, 7, 9].some((inwards) => heights.every((y) => inFlesh(lip.x + inwards, y)));"""
    for phone, shut in (("m", True), ("p", True), ("ay", False), ("s", False)):
        window.fill(".seek", middle_of(phone))
        assert window.run(touching) == shut, phone
        [frame] = window.boxes(".axes rect")
        parts = window.boxes(".upper-lip, .lower-lip, .upper-teeth, .lower-teeth, .mandible, .tongue-body")
        assert len(parts) == 6
        assert all(frame["top"] < part["top"] and part["bottom"] < frame["bottom"] for part in parts)
    assert window.texts(".estimate")
    assert len(window.boxes(".palate.dashed")) == 1


def test_intervals_are_bands_and_regions(window, compared):
    window.open(compared)
    window.fill(".seek", 1)
    radii = window.each(".region", "[it.rx.baseVal.value, it.ry.baseVal.value]")
    assert np.array(radii) == pytest.approx(np.full((6, 2), HALF_WIDTH_MM), abs=0.02)
    assert window.each(".band", "getComputedStyle(it).fill") == [rgb(colour_of("audio-best"))] * 6
    ticks = window.each(".lane:nth-of-type(5) > .tick", "[it.textContent, +it.getAttribute('y')]")
    px_per_mm = (ticks[0][1] - ticks[1][1]) / (numbers(ticks[1][0])[0] - numbers(ticks[0][0])[0])
    band, _, trace, _ = window.each(".lane:nth-of-type(5) :is(.band, .trace)", "it.getBBox().height")
    assert (band - trace) / px_per_mm == pytest.approx(2 * HALF_WIDTH_MM, abs=0.1)
    window.click(".legend label:nth-child(2)")
    assert window.boxes(".band, .region, .intervals") == []


def test_pointing_gives_each_tracks_position_in_mm(window, compared):
    window.open(compared)
    window.fill(".seek", 1)
    x, y = at("LL_x", 1), at("LL_y", 1)
    lower_lip = window.boxes(".sensor")[-1]
    window.point(round(lower_lip["x"] + 4), round(lower_lip["y"] + 4))
    heading, *rows = window.texts(".tip > *")
    assert (heading, rows[::2]) == ("LL lower lip at 1.000 s", ["measured", *OFFSETS])
    expected = [x, y, x + 0.3, 2, y + 0.3, 2, x - 1.5, y - 1.5]
    assert numbers(" ".join(rows[1::2])) == pytest.approx(expected, abs=0.06)
    assert numbers(window.texts(".readout tr:last-child td")[0]) == pytest.approx([x, y], abs=0.06)

    window.point(*window.place(".lane .trace", 0.6))
    heading, _, measured, *_ = window.texts(".tip > *")
    [time_s] = numbers(heading)
    assert heading.startswith("T1_y")
    assert time_s == pytest.approx(0.6 * TRACK.times[-1], abs=0.02)
    assert numbers(measured) == pytest.approx([at("T1_y", time_s)], abs=0.15)


@pytest.mark.parametrize("signs", [(1, 1), (-1, -1)])
def test_ticks_are_in_the_files_coordinates_with_the_lips_on_the_left(window, show, signs):
    show({"measured": replace(TRACK, positions=TRACK.positions * np.tile(signs, 6))})
    window.fill(".seek", 0.51)
    drawn = -TRACK.at(np.array([0.51])).reshape(-1, 2)
    assert dots(window) == pytest.approx(drawn, abs=0.01)
    for axis, anchor, sign in zip("xy", ("middle", "end"), signs, strict=True):
        ticks = window.each(f".axes [text-anchor={anchor}]", f"[it.textContent, +it.getAttribute('{axis}')]")
        ticks = [(*numbers(text), place) for text, place in ticks if text != "mm"]
        assert len(ticks) > 3
        assert all(value == -sign * place for value, place in ticks)


def test_tracks_have_names_and_their_own_colours_and_sensors_are_explained(window, compared):
    window.open(compared)
    assert window.texts(".legend label") == ["measured", *OFFSETS]
    colours = window.each(".sensor:first-child", "getComputedStyle(it).fill")
    assert colours == [rgb(colour) for colour in (colour_of("text-best"), colour_of("audio-best"), INK)]
    assert {"T1 tongue tip", "LI jaw", "UL upper lip"} <= set(window.texts(".readout tbody th"))
    assert window.texts("h1") == ["sim_0010: Lightning split the oak down the middle."]


@pytest.mark.parametrize("width", [1200, 390])
def test_with_three_tracks_labels_are_clear_and_the_measured_dot_is_on_top(window, compared, width):
    window.open(compared, width)
    for time_s in (0.35, 0.85, 1.3, 1.6):
        window.fill(".seek", time_s)
        labels, sensors = (window.each(part, WITHOUT_STROKE) for part in (".mouth .name", ".sensor"))
        assert (len(labels), len(sensors)) == (6, 18)
        assert not any(overlap(*pair) for pair in (*product(labels, sensors), *combinations(labels, 2)))
        assert min(label["height"] for label in labels) > 9
        centres = [[dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2] for dot in sensors[-6:]]
        on_top = "return args.map((place) => getComputedStyle(document.elementFromPoint(...place)).fill);"
        assert window.run(on_top, *centres) == [rgb(INK)] * 6


def test_on_a_phone_a_swipe_up_does_not_seek_and_a_swipe_across_pans(window, compared):
    window.open(compared, 390, 844)
    assert window.run("return innerWidth === 390 && document.documentElement.scrollWidth <= 390;")
    x, y = window.place(".spectrogram", 0.8)
    words = window.texts(".words svg text")
    assert words[:2] == ["Lightning", "split"]
    window.touch(*((x - 40 * step, y + step) for step in range(6)))
    assert window.texts(".words svg text")[0] != words[0]
    assert (now(window), window.boxes(".playhead")) == (0, [])

    label = window.texts(".phones svg text")[0]
    window.touch(window.place(".phones svg text"))
    assert window.texts(".phone") == [label]
    before = now(window)
    window.touch(*((x + step, y - 30 * step) for step in range(6)))
    assert now(window) == before
    if window.scrolls_by_touch:
        window.until("scrollY > 50")


def test_on_a_phone_buttons_step_through_the_phones(window, compared):
    window.open(compared, 390, 844)
    window.fill(".seek", middle_of("dh"))
    for button, heard in (
        (".next", "ax the"),
        (".next", "ow oak"),
        (".next", "k oak"),
        (".previous", "ow oak"),
    ):
        window.click(button)
        assert window.texts(".now") == [heard]
        assert len(window.boxes(".playhead")) == 1
    assert min(box["height"] for box in window.boxes(".controls button")) >= 40


def test_after_back_the_controls_match_the_picture(window, compared):
    window.open(compared)
    window.click(".legend label")
    window.fill(".traces", "Speeds")
    window.fill(".seek", 1)
    window.leave_and_come_back()
    ticked = window.texts(".legend label:has(:checked)")
    assert window.each(".sensor:first-child", "getComputedStyle(it).fill")[::-1] == [
        *map(rgb, map(colour_of, ticked))
    ]
    lane = {"Speeds": "T1_speed", "Vertical": "T1_y"}[window.run('return $(".traces").value;')]
    assert window.texts(".caption :first-child")[0] == lane
    assert numbers(window.texts(".clock")[0])[0] == now(window)


@pytest.mark.parametrize("target", ["h1", ".legend label:last-child", ".zoom-in"])
def test_space_plays_after_a_click(window, compared, target):
    window.open(compared)
    window.click(target)
    ticked = window.texts(".legend label:has(:checked)")
    window.press("[", "[", "[", "Space")
    assert window.texts(".play") == ["Pause"]
    window.press("Space")
    assert (window.texts(".play"), window.texts(".legend label:has(:checked)")) == (["Play"], ticked)


def test_keys_and_scrubbing(window, compared):
    window.open(compared)
    window.press("ArrowRight", "Shift+ArrowRight")
    assert now(window) == pytest.approx(0.11)
    window.press(".", ".", "Tab", "Space")
    assert (window.texts(".phone"), len(dots(window))) == (["l"], 12)  # the keyboard can still untick a track
    window.click("canvas", 0.25)
    assert now(window) == pytest.approx(0.25 * TRACK.times[-1], abs=0.01)


@pytest.mark.parametrize("sound", [True, False])
def test_playing_moves_the_sensors_and_stops_at_the_end(window, show, sound):
    short = Track(TRACK.times[:80], TRACK.channels, TRACK.positions[:80])
    show({"measured": short}, samples=np.zeros(4000) if sound else None)
    before = dots(window)
    window.press("Space")
    window.until('$(".play").textContent === "Play"')
    assert now(window) == pytest.approx(short.times[-1])
    assert not np.allclose(dots(window), before)


def test_slow_motion_keeps_in_step_with_the_sound(chromium, compared):
    chromium.open(compared)
    chromium.press("[", "[", "[", "Space")
    chromium.until('$("audio").currentTime > 0.05')
    rate, lag = chromium.run(
        """await new Promise(requestAnimationFrame);
        const audio = $("audio");
        return [audio.playbackRate, audio.currentTime - $(".seek").value, $(".play").click()].slice(0, 2);"""
    )
    assert (rate, lag) == (0.125, pytest.approx(0, abs=0.02))


def test_the_spectrogram_shows_a_tone_where_its_ticks_say(window, show):
    clock = np.arange(int(TRACK.times[-1] * 16000)) / 16000
    show({"measured": TRACK}, samples=0.3 * np.sin(2 * np.pi * np.where(clock < 1, 2000, 6000) * clock))
    darkest = """const canvas = $("canvas");
        const { data } = canvas.getContext("2d").getImageData(canvas.width * args[0], 0, 1, canvas.height);
        const ink = [...data].filter((_, index) => index % 4 === 3);
        const { top, height } = canvas.getBoundingClientRect();
        return top + (height * (ink.indexOf(Math.max(...ink)) + 0.5)) / canvas.height;"""
    marks = dict(zip(window.texts(".spectrogram .tick"), window.boxes(".spectrogram .mark"), strict=True))
    for share, tick in ((0.35, "2 kHz"), (0.42, "6 kHz")):
        assert window.run(darkest, share) == pytest.approx(marks[tick]["y"], abs=2.5)


def test_measures_have_lanes_and_a_wild_sample_flattens_none(window, show):
    def heights():
        window.fill(".traces", "")
        return window.each(
            ".lane", "it.querySelectorAll('.tick').length && it.querySelector('.tick').textContent"
        )

    show({"measured": TRACK})
    clean, picture = heights(), window.boxes(".mandible")
    lanes = window.texts(".caption :first-child")
    assert {"LA", "JA", "TTCD", "T1_speed"} <= set(lanes)
    wild = TRACK.positions.copy()
    wild[200] += 900
    wild[300, 9] += 25
    show({"measured": replace(TRACK, positions=wild)})
    assert np.mean(np.array(heights()) == clean) > 0.9
    assert window.boxes(".mandible")[0] == pytest.approx(picture[0], abs=2)
    assert len(window.boxes(".off-scale")) == len(lanes)
    window.fill(".seek", TRACK.times[200])
    assert window.texts(".readout td")[0] == "off scale, off scale"


def test_sound_of_another_length_is_warned_of(window, show, compared, caplog):
    show({"measured": TRACK}, samples=np.zeros(16000))
    [warning] = window.texts(".warning")
    assert warning.startswith("The sound lasts 1.00 s, but measured lasts 2.5")
    assert caplog.messages == [warning]
    assert 'role="alert"' not in compared.read_text()


def test_a_gap_hides_only_its_sensor(window, show):
    positions = TRACK.positions.copy()
    positions[(TRACK.times > 0.4) & (TRACK.times < 0.6), 2] = np.nan
    positions[:, 6:8] = np.nan
    show({"measured": replace(TRACK, positions=positions)})
    assert (len(dots(window)), window.boxes(".unmeasured")) == (5, [])
    window.fill(".seek", 0.5)
    assert len(dots(window)) == 4
    assert window.each(".unmeasured", "it.classList[0]") == ["tongue-body", "tongue"]


def test_users_text_stays_text(window, show):
    track = Track(TRACK.times, (f"{HOSTILE}_x", f"{HOSTILE}_y"), TRACK.positions[:, :2])
    alignment = Transcript((HOSTILE,), np.array([0.0, 2]))
    show({HOSTILE: track}, alignment=alignment, words=[(HOSTILE, 0, 2)], title=HOSTILE)
    window.point(*window.place(".sensor"))
    parts = ("h1", ".phone", ".word", ".legend", ".name", ".readout tbody th", ".words svg text", ".tip span")
    assert {window.texts(part)[0] for part in parts} == {HOSTILE}
    assert window.run('return $$("#x").length;') == 0


def test_a_long_fast_recording_is_thinned_and_keeps_its_clock(window, show, tmp_path):
    times = 5000 + np.arange(120 * 1250) / 1250
    show({"long": Track(times, ("Ch1_x", "Ch1_y"), np.c_[np.sin(times), times - 5000])})
    window.fill(".seek", 5100)
    assert dots(window)[0] == pytest.approx([-np.sin(5100), -100], abs=0.01)
    assert len(window.boxes(".playhead")) == 1
    assert (tmp_path / "view.html").stat().st_size < 0.5e6


def test_one_frame_of_one_channel_is_still_a_page(window, show):
    show({"tiny": Track(np.zeros(1), ("aperture",), np.ones((1, 1)))})
    assert window.texts(".caption :first-child") == ["aperture"]
    assert window.boxes(".mouth") == []
