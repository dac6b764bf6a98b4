import numpy as np
import pytest

from emaflow.core.track import Track
from emaflow.report.anatomy import find_anatomy
from tests.evaluate.made_up import CHANNELS, MEAN


def at_rest(names, signs=(1, 1)):
    """`names` are for the dorsum, body, tip, jaw, upper lip and lower lip."""
    channels = tuple(f"{name}_{axis}" for name in names.split() for axis in "xy")
    return Track(np.arange(2.0), channels, np.tile(MEAN * np.tile(signs, 6), (2, 1))[:, : len(channels)])


@pytest.mark.parametrize("signs", [(1, 1), (-1, 1), (1, -1)])
@pytest.mark.parametrize(
    "names",
    [
        "T3 T2 T1 LI UL LL",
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
def test_articulators_and_directions_are_found(names, signs):
    anatomy = find_anatomy(at_rest(names, signs))
    assert [*anatomy.tongue[::-1], anatomy.jaw, anatomy.upper_lip, anatomy.lower_lip] == names.split()
    assert tuple(anatomy.facing) == signs
    assert anatomy.articulators["tongue tip"] == names.split()[2]


def test_numbered_sensors_keep_their_order_when_one_is_out_of_line():
    track = at_rest("T3 T2 T1 LI UL LL")
    track.positions[:, 2] = -1
    assert find_anatomy(track).tongue == ("T1", "T2", "T3")


def test_unknown_names_get_no_outline():
    track = at_rest("Ch1 Ch2 Ch3")
    anatomy = find_anatomy(track)
    assert list(anatomy.columns) == ["Ch1", "Ch2", "Ch3"]


