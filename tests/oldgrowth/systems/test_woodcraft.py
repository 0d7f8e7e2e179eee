"""Felling, digging, burning and rot: the marks that people leave."""

import pytest

from oldgrowth import days, years
from oldgrowth.testing import Simulation
from tests.support import build


@pytest.fixture
def grove(field):
    build(
        field,
        "@spawn tree as old-oak at field#1000,1001",
        *(f"@spawn {tool} at bubba" for tool in ("axe", "shovel", "torch")),
    )
    return field


def test_a_felled_tree_keeps_its_name_and_leaves_a_new_stump(grove):
    assert grove.do("bubba", "fell tree").outcome == "done"
    (stump,) = grove.all("stump")
    assert (grove.find("old-oak").kind, str(stump.position)) == ("fallen_tree", "field#1000,1001")
    assert grove.do("bubba", "fell tree").text == "You can't fell the fallen tree."


@pytest.mark.parametrize(("line", "tool"), [("fell tree", "an axe"), ("dig", "a shovel")])
def test_work_needs_its_tool(grove, line, tool):
    result = grove.do("alice", line)
    assert (result.outcome, f"You need {tool}" in result.text) == ("refused", True)


def test_a_distant_tree_must_be_walked_to(grove):
    build(grove, "@move old-oak field#1060,1000")
    assert grove.do("bubba", "fell tree").text == "The tree is out of reach, 60 m to the east."
    grove.do("bubba", "go to tree")
    grove.wait(3)
    assert grove.do("bubba", "fell tree").outcome == "done"


def test_a_fallen_tree_is_dragged_and_cut_up_and_its_logs_carried_or_burnt(grove):
    for line in ("fell oak", "drag tree east 10", "cut up tree", "get log", "burn log"):
        assert grove.do("bubba", line).outcome == "done"
    assert grove.find("old-oak") is None
    assert sorted(str(log.position) for log in grove.all("log")) == ["bubba", "field#1010,1001"]


@pytest.mark.parametrize("line", ["pull stump", "pull up the stump", "burn stump"])
def test_a_stump_can_be_got_rid_of(grove, line):
    grove.do("bubba", "fell tree")
    assert grove.do("bubba", "get stump").heard == {"alice": "Bubba tugs at the stump, in vain."}
    grove.do("bubba", line)
    assert grove.all("stump") == []


def test_a_hole_stays_until_it_is_filled(grove):
    grove.do("bubba", "dig")
    grove.wait(years(100))
    assert [str(hole.position) for hole in grove.all("hole")] == ["field#1000,1000"]
    grove.do("bubba", "fill hole")
    assert grove.all("hole") == []


def test_no_two_holes_share_a_spot(grove):
    assert [grove.do("bubba", "dig").outcome for _ in range(10)] == ["done"] * 9 + ["refused"]
    assert len({hole.position for hole in grove.all("hole")}) == 9


def test_wood_rots_through_stages_that_can_be_seen(grove):
    grove.do("bubba", "fell tree")
    stages = []
    while grove.find("old-oak"):
        stages.append(grove.do("bubba", "examine fallen tree").text.partition(",")[0])
        grove.wait(days(5))
    assert list(dict.fromkeys(stages)) == [
        f"A {stage}fallen tree" for stage in ("", "weathered ", "mossy ", "rotten ")
    ]


@pytest.mark.parametrize("seed", range(5))
def test_woodland_keeps_its_calendar_of_rot(seed):
    world = Simulation("woodland", seed)
    for citizen in world.all("citizen"):  # they would leave stumps of their own
        world.do("admin", f"@destroy {citizen.name}")
    for line in ("fell tree", "dig") * 5:
        world.do("bubba", line)
    felled = len(world.all("stump"))
    world.wait(days(30))
    assert len(world.all("fallen_tree")) == len(world.all("stump")) == felled > 0
    world.wait(years(2) - days(30))
    assert world.all("fallen_tree") == []
    world.wait(years(3))
    assert (world.all("stump"), len(world.all("hole"))) == ([], 5)


@pytest.mark.parametrize("seed", range(3))
def test_every_newcomer_to_woodland_can_fell_and_dig_at_once(seed):
    world = Simulation("woodland", seed)
    for index in range(80):
        assert [world.do(f"p{index}", line).outcome for line in ("fell tree", "dig")] == ["done", "done"], (
            index
        )


def test_berries_are_picked_by_their_own_name(field):
    build(field, "@spawn berry_bush at field#1003,1000")
    assert field.do("bubba", "pick berries").outcome == "done"
    assert [thing.kind for thing in field.find("bubba").contents] == ["berries"]
