"""Run with pytest. A Simulation is the world in memory, with no database and no server."""

from pathlib import Path

from oldgrowth import years
from oldgrowth.testing import Simulation


def test_a_hole_outlasts_the_years() -> None:
    world = Simulation(Path(__file__).parent)
    world.do("bubba", "look")
    world.do("admin", "@spawn shovel at bubba")
    assert world.do("bubba", "dig").outcome == "done"
    world.wait(years(10))
    assert "a hole" in world.do("bubba", "look").text.lower()
