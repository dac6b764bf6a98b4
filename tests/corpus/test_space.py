from dataclasses import replace

import numpy as np
import pytest

from emaflow.core import store
from emaflow.core.errors import InputError
from emaflow.core.prediction import Prediction
from emaflow.corpus.axes import describe_turn
from emaflow.corpus.space import CommonSpace, fit_space

SWAP, MIRROR = np.array([[0.0, 1], [1, 0]]), np.diag([-1.0, 1])


def tilt(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def placed(recordings, speaker, session="", shift=0.0, scale=1.0, turn=None):
    """The same movements, of another size, at other places and along other axes."""
    mean = np.vstack([r.track.positions for r in recordings]).mean(axis=0)
    moved = []
    for r in recordings:
        positions = mean + shift + scale * (r.track.positions - mean)
        if turn is not None:
            positions = (positions.reshape(-1, 6, 2) @ turn.T).reshape(-1, 12)
        track = replace(r.track, positions=positions)
        moved.append(replace(r, speaker=speaker, session=session, track=track, speech_s=None))
    return moved


def common(space, recordings):
    return np.vstack([space.to_common(r.track, r.placement).positions for r in recordings])


@pytest.fixture
def few(demo):
    return list(demo.recordings.values())[:10]


def test_one_placement_is_left_exactly_as_it_is(few):
    track, prediction = few[0].track, Prediction(few[0].track)
    for space in (CommonSpace(), fit_space(few)):
        assert space.to_common(track, "") is track
        assert space.from_common(prediction, "") is prediction


def test_speakers_meet_at_their_average_mean_and_size(few):
    one, other = placed(few, "A"), placed(few, "B", shift=40, scale=np.linspace(0.6, 1.6, 12))
    space = fit_space(one + other)
    own = [np.vstack([r.track.positions for r in side]) for side in (one, other)]
    np.testing.assert_allclose(common(space, one), common(space, other))
    np.testing.assert_allclose(
        common(space, one).mean(axis=0), np.mean([p.mean(axis=0) for p in own], axis=0)
    )
    np.testing.assert_allclose(common(space, one).std(axis=0), np.mean([p.std(axis=0) for p in own], axis=0))


@pytest.mark.parametrize("seed", range(10))
def test_moved_sensors_only_shift_a_session(few, demo, seed):
    random = np.random.default_rng(seed)
    angles = random.uniform(0, 2 * np.pi, 6)
    shift = (random.uniform(5, 15, (6, 1)) * np.c_[np.cos(angles), np.sin(angles)]).ravel()
    later = placed(list(demo.recordings.values())[10:20], "A", "2", shift)
    space = fit_space(placed(few, "A", "1") + later)
    assert np.ptp(common(space, later) - np.vstack([r.track.positions for r in later]), axis=0).max() < 1e-9


@pytest.mark.parametrize(("speaker", "session"), [("B", ""), ("A", "2")])
@pytest.mark.parametrize(
    ("turn", "words"),
    [
        (MIRROR, "x points the other way"),
        (-MIRROR, "y points the other way"),
        (-np.eye(2), "x and y point the other way"),
        (SWAP, "x and y have changed places"),
        (tilt(50), "the axes are tilted by 50 degrees"),
        (tilt(-30) @ MIRROR, "the axes are mirrored and tilted by 30 degrees"),
    ],
)
def test_other_axes_are_turned_and_predictions_turned_back(few, speaker, session, turn, words):
    usual, odd = placed(few, "A", "1"), placed(few, speaker, session, shift=20, turn=turn)
    for space in (fit_space(usual + usual + odd), fit_space(usual).including(odd)):
        np.testing.assert_allclose(common(space, odd), common(space, usual), atol=1e-9)
        assert describe_turn(space.maps[odd[0].placement].turn) == words
        track = space.to_common(odd[0].track, odd[0].placement)
        back = space.from_common(Prediction(track, earlier_rounds=(track.positions,)), odd[0].placement)
        np.testing.assert_allclose(back.track.positions, odd[0].track.positions, atol=1e-9)
        np.testing.assert_allclose(back.earlier_rounds[0], odd[0].track.positions, atol=1e-9)


def test_what_a_session_says_is_not_taken_for_where_its_sensors_sit(demo):
    by_jaw = sorted(demo.recordings.values(), key=lambda r: r.track.positions[:, 7].mean())
    low = [replace(r, session="low") for r in by_jaw[:30]]
    high = [replace(r, session="high", mfcc=r.mfcc + 3) for r in by_jaw[-30:]]  # another microphone

    def gap(recordings):
        return np.linalg.norm(np.subtract(*(own.mean for own in fit_space(recordings).maps.values())))

    assert gap(low + high) < 0.6 * gap([replace(r, mfcc=None) for r in low + high])


def test_the_common_axes_are_most_speakers(few):
    space = fit_space(placed(few, "A", turn=MIRROR) + placed(few, "B") + placed(few, "C", shift=5))
    assert [own.turn[0, 0] for own in space.maps.values()] == [-1, 1, 1]


def test_intervals_follow_a_speakers_scale_and_axes(few):
    space = fit_space(placed(few, "A") + placed(few, "B", scale=3, turn=SWAP))
    widths = np.tile([2.0, 4.0], (len(few[0].track.times), 6))
    back = space.from_common(Prediction(few[0].track, half_width=widths), "B")
    np.testing.assert_allclose(back.half_width[0, :2], [6, 3])


def test_a_session_may_lack_a_sensor(few):
    lost = placed(few, "A", "2", shift=np.r_[np.nan, np.nan, [8] * 10])
    space = fit_space(placed(few, "A", "1") + lost)
    assert np.isfinite(common(space, placed(few, "A", "1"))).all()
    assert np.isnan(common(space, lost)).any(axis=0).tolist() == [True] * 2 + [False] * 10
    assert np.isfinite(space.from_common(Prediction(few[0].track), "A/2").track.positions).all()


def test_a_saved_space_knows_its_speakers(few, tmp_path):
    store.save(
        tmp_path / "space",
        fit_space(placed(few[:4], "Ann", "1") + placed(few, "Ann", "2") + placed(few, "Bo")),
    )
    space = store.load(tmp_path / "space", CommonSpace)
    assert space.speakers == ("Ann", "Bo")
    assert [space.resolve(name) for name in ("Ann", "Ann/1", "Bo")] == ["Ann/2", "Ann/1", "Bo"]
    with pytest.raises(InputError, match="Did you mean 'Ann'"):
        space.resolve("Anne")
    with pytest.raises(InputError, match="one unnamed speaker"):
        CommonSpace().resolve("Ann")
