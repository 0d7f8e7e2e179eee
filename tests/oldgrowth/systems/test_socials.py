import pytest

from oldgrowth.testing import Simulation
from tests.support import write_world


@pytest.fixture
def world(tmp_path):
    world = Simulation(write_world(tmp_path, edition=2))
    world.do("bea", "look")
    world.do("cy", "look")
    return world


def test_a_gesture_is_seen_by_all(world):
    result = world.do("ann", "sigh")
    assert (result.text, result.heard) == ("You sigh.", {"bea": "Ann sighs.", "cy": "Ann sighs."})


@pytest.mark.parametrize("line", ["wave to bea", "wave at bea", "wave bea"])
def test_a_gesture_can_be_for_someone(world, line):
    assert world.do("ann", line).heard == {"bea": "Ann waves to you.", "cy": "Ann waves to Bea."}


def test_a_muted_player_makes_none(world):
    world.do("admin", "@mute bea")
    result = world.do("bea", "grin")
    assert (result.outcome, result.heard) == ("refused", {})
