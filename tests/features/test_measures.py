import numpy as np
import pytest
from scipy.spatial import ConvexHull

from emaflow.core import store
from emaflow.core.errors import InputError
from emaflow.core.track import Track
from emaflow.features.measures import Anatomy, fit_anatomy, measures_of, with_measures
from emaflow.features.palate import distance_to, estimate_palate

# The dorsum, body, tip, jaw, upper lip and lower lip.
REST = np.array([(0, 5), (16, 7), (34, -3), (44, -20), (60, 4), (58, -16)], float)
NAMES = "T3 T2 T1 LI UL LL"
SIGNS = [(1, 1), (-1, 1), (1, -1), (-1, -1)]


def track_of(points, names=NAMES):
    """From (frames, sensors, 2) points at 100 Hz. A sensor named - is left out."""
    kept = [number for number, name in enumerate(names.split()) if name != "-"]
    channels = tuple(f"{names.split()[number]}_{axis}" for number in kept for axis in "xy")
    return Track(np.arange(len(points)) / 100, channels, points[:, kept].reshape(len(points), -1))


def moving(frames=400):
    return REST + np.random.default_rng(0).uniform(-4, 4, (frames, *REST.shape))


def measured(track, palate=None):
    measures = measures_of(track, fit_anatomy([track], palate))
    return dict(zip(measures.channels, measures.positions.T, strict=True))


@pytest.mark.parametrize(
    "names",
    [
        NAMES,
        "T1 T2 T3 jaw upperlip lowerlip",
        "TD TB TT JAW UL LL",
        "TB TM TT LI UL LL",
        "TR TB TT JAW UL LL",
        "td tb tt li ul ll",
        "bck mid tip jaw upl lwl",
        "tongue_back tongue_mid tongue_tip lower_incisor upper_lip lower_lip",
        "tback tbo ttip chin ulip llip",
    ],
)
def test_articulators_and_directions_are_found(names):
    for signs in SIGNS:
        sensors = fit_anatomy([track_of(REST[None] * signs, names)]).sensors
        assert [*sensors.tongue[::-1], sensors.jaw, sensors.upper_lip, sensors.lower_lip] == names.split()
        assert tuple(sensors.facing) == signs
        assert sensors.meanings[names.split()[2]] == "tongue tip"


def test_numbered_sensors_keep_their_order_when_one_is_out_of_line():
    points = REST[None].copy()
    points[:, 1, 0] = -1
    assert fit_anatomy([track_of(points)]).sensors.tongue == ("T1", "T2", "T3")


@pytest.mark.parametrize("signs", SIGNS)
def test_tract_variables_follow_their_definitions_whichever_way_the_axes_grow(signs):
    points, shift = moving(), np.array([100, -50])
    flat_palate = np.array([[-100, 20.0], [100, 20]])
    found = measured(track_of(points * signs + shift), flat_palate * signs + shift)
    back, middle, front, jaw, upper, lower = points.transpose(1, 0, 2)
    expected = {
        "LA": np.linalg.norm(upper - lower, axis=1),
        "LP": lower[:, 0] - np.median(lower[:, 0]),
        "JA": np.linalg.norm(upper - jaw, axis=1),
    }
    for part, (x, y) in {"TT": front.T, "TM": middle.T, "TB": back.T}.items():
        expected |= {f"{part}CL": np.median(x) - x, f"{part}CD": 20 - y}
    assert list(found) == [*expected, *(f"{name}_speed" for name in NAMES.split())]
    for name, values in expected.items():
        assert found[name] == pytest.approx(values), name
    assert measured(track_of(points * signs))["TTCD"] == pytest.approx(measured(track_of(points))["TTCD"])


@pytest.mark.parametrize(
    ("names", "allowed"),
    [
        ("T3 T2 T1 - UL LL", "LA LP TTCL TTCD TMCL TMCD TBCL TBCD"),
        ("TB - TT JAW - LL", "LP TTCL TTCD TBCL TBCD"),
        ("TD TB - - - -", "TMCL TMCD TBCL TBCD"),
        ("- T2 T1 LI UL -", "JA TTCL TTCD TMCL TMCD"),
        ("Ch1 Ch2 Ch3 - - -", ""),
    ],
)
def test_only_what_the_sensors_allow_is_measured(names, allowed):
    speeds = [f"{name}_speed" for name in names.split() if name != "-"]
    assert list(measured(track_of(moving(), names))) == [*allowed.split(), *speeds]


def test_speed_is_in_mm_a_second_on_an_uneven_clock_and_gaps_stay_gaps():
    times = np.cumsum(np.random.default_rng(0).uniform(0.002, 0.01, 50))
    positions = np.outer(times, [30, -40])
    positions[20] = np.nan
    speed = measured(Track(times, ("TT_x", "TT_y"), positions))["TT_speed"]
    assert np.flatnonzero(np.isnan(speed)).tolist() == [19, 20, 21]
    assert speed[np.isfinite(speed)] == pytest.approx(50)


@pytest.mark.parametrize("corners", [1, 2, 7, 500])
def test_the_distance_to_a_line_is_that_to_its_nearest_point(corners):
    rng = np.random.default_rng(corners)
    line, points = rng.normal(size=(corners, 2)).cumsum(axis=0), rng.normal(0, 5, (60, 2))
    dense = np.linspace(line, np.vstack([line[1:], line[-1:]]), 200).reshape(-1, 2)
    nearest = [np.linalg.norm(dense - point, axis=1).min() for point in points]
    assert distance_to(line, points) == pytest.approx(nearest, abs=0.01)


def test_the_estimated_palate_is_the_upper_hull_and_ignores_wild_samples():
    rng = np.random.default_rng(0)
    rims = 5 * np.exp(2j * np.pi * rng.random((3, 3000))) + (REST[:3] @ [1, 1j])[:, None]
    tongue = np.stack([rims.real, rims.imag], axis=-1)
    hull = ConvexHull(tongue.reshape(-1, 2))
    wild = tongue.copy()
    wild[0, :60] += (0, 40)  # a whole recording with a loose sensor
    wild[1, :3] += (0, 7)
    wild[2, 0] = (-3e4, 3e4)
    for palate in (estimate_palate(tongue), estimate_palate(wild)):
        outside = (palate @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1)
        assert np.abs(outside[1:-1]).max() < 0.3
        assert (*palate[[0, -1], 0], palate[:, 1].max()) == pytest.approx((39, -5, 12), abs=0.2)


def test_an_anatomy_is_saved_and_measures_new_tracks_by_its_own_medians(tmp_path):
    points = moving()
    points[:200, 3] = np.nan
    store.save(tmp_path / "a", fit_anatomy(track_of(part) for part in (points[:200], points[200:])))
    anatomy = store.load(tmp_path / "a", Anatomy)
    assert anatomy.palate_estimated
    assert anatomy.sensors.jaw == "LI"
    pouting = with_measures(track_of(points + np.array([3, 0])), anatomy)
    assert np.median(pouting.positions[:, pouting.channels.index("LP")]) == pytest.approx(3)
    assert with_measures(pouting, anatomy).channels == pouting.channels


def test_three_axes_need_a_plane():
    with pytest.raises(InputError, match=r"corpus\.plane"):
        fit_anatomy([Track(np.zeros(1), ("TT_x", "TT_y", "TT_z"), np.zeros((1, 3)))])
