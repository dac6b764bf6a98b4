import numpy as np
import pytest

from emaflow.core.track import Track
from emaflow.features.articulation import articulatory_features
from emaflow.features.streams import FEATURE_SETS


def movement(times):
    return np.column_stack([50 + 5 * np.sin(2 * np.pi * 4 * times), 3 * times - 20])


@pytest.mark.parametrize("name", FEATURE_SETS)
@pytest.mark.parametrize("rate", [100, 145.65, 200, 250, 1250])
def test_movement_keeps_its_size_and_time_at_any_rate(rate, name):
    times = 0.013 + np.arange(int(2 * rate)) / rate
    wanted = np.arange(FEATURE_SETS[name].frames(2.2)) * FEATURE_SETS[name].frame_s
    found = articulatory_features(Track(times, ("a", "b"), movement(times)), len(wanted), name)
    assert found == pytest.approx(movement(wanted.clip(times[0], times[-1])), abs=0.06)


@pytest.mark.parametrize(
    ("name", "rate", "hertz", "kept"),
    [
        ("lsf", 500, 190, 0),
        ("lsf", 250, 110, 0),
        ("lsf", 200, 90, 1),
        ("mfcc", 100, 30, 0),
        ("mfcc", 500, 10, 1),
    ],
)
def test_fast_ripple_is_removed_only_where_it_must_be(name, rate, hertz, kept):
    times = np.arange(2 * rate) / rate
    track = Track(times, ("a",), np.sqrt(2) * np.sin(2 * np.pi * hertz * times)[:, None])
    found = articulatory_features(track, FEATURE_SETS[name].frames(2), name)
    assert found[40:-41].std() == pytest.approx(kept, abs=0.01)


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_very_short_track_is_held(count):
    track = Track(np.arange(count) / 500, ("a",), np.full((count, 1), 7.0))
    assert articulatory_features(track, 3, "mfcc") == pytest.approx(np.full((3, 1), 7.0))
