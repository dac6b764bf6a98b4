from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from emaflow.core.channels import sensor_columns, sensors_of
from emaflow.core.track import Track
from emaflow.report.scene import build_scene
from tests.report.speaker import demo_recording

TRACK, PHONES = demo_recording("sim_0010")


def shapes_at(scene, frame):
    layer = scene.layers[0]
    return {outline.name: outline.curve(layer.movement[frame]) for outline in layer.head.outlines}


def test_the_tongue_passes_through_its_sensors():
    shapes = shapes_at(build_scene({"a": TRACK}), 250)
    for sensor in ("T1", "T2", "T3"):
        place = TRACK.positions[250, sensor_columns(TRACK.channels)[sensor]] @ [1, 1j]
        assert max(np.abs(shapes[name] - place).min() for name in ("tongue", "tongue-body")) < 1e-9


@pytest.mark.parametrize(("further_mm", "tilt_degrees"), [(0, 0), (14, -20), (-8, 15)])
def test_the_lips_shut_however_far_apart_their_sensors_are(further_mm, tilt_degrees):
    points = TRACK.positions.reshape(-1, 6, 2) @ [1, 1j]
    points[:, sensors_of(TRACK.channels).index("LL")] -= 1j * further_mm
    points = points * np.exp(1j * np.radians(tilt_degrees)) + (40 - 70j)
    scene = build_scene(
        {"a": replace(TRACK, positions=np.stack([points.real, points.imag], -1).reshape(-1, 12))}
    )
    for phone, shut in (("m", True), ("p", True), ("ay", False)):
        index = PHONES.phones.index(phone)
        shapes = shapes_at(scene, np.searchsorted(TRACK.times, PHONES.boundaries[index : index + 2].mean()))
        gap = np.abs(shapes["upper-lip"][:, None] - shapes["lower-lip"]).min()
        assert gap < 0.7 if shut else gap > 2.5, (phone, gap)


def test_any_few_sensors_give_a_head_round_them():
    columns = sensor_columns(TRACK.channels)
    for chosen in (*combinations(columns, 1), *combinations(columns, 2)):
        kept = [column for sensor in chosen for column in columns[sensor]]
        track = Track(TRACK.times[::10], tuple(TRACK.channels[i] for i in kept), TRACK.positions[::10, kept])
        lips = shapes_at(build_scene({"a": track}), 0)["upper-lip"]
        assert abs(lips.mean() - (67 - 2j)) < 16, chosen


def test_unknown_names_get_no_head():
    scene = build_scene({"a": Track(TRACK.times, ("Ch1_x", "Ch1_y"), TRACK.positions[:, :2])})
    assert (shapes_at(scene, 0), list(scene.labels)) == ({}, ["Ch1"])


def test_a_track_in_other_coordinates_gets_a_head_of_its_own():
    near, far = (replace(TRACK, positions=TRACK.positions + shift) for shift in (2, 60))
    first, *others = build_scene({"a": TRACK, "near": near, "far": far}).layers
    assert [layer.anatomy is first.anatomy for layer in others] == [True, False]
