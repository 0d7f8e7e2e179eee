"""What is built, worn and grown."""

import pytest

from oldgrowth import days
from oldgrowth.toolkit import surface_at
from tests.support import build

RIVER = "world.paint('river', 'the river', over=('field#0,2003', 'field#9000,2008'))"


def builder_at(world, x, y, planks=100):
    build(world, f"@move ann field#{x},{y}", f"@spawn plank at ann quantity={planks}")
    return world


def do(world, who, *lines):
    for line in lines:
        result = world.do(who, line)
        assert result.outcome == "done", f"{line}: {result.text}"
        world.wait(15)
    return result


def ground(world, x, y):
    return surface_at(world.find("field"), x, y)


@pytest.fixture
def homestead(meadow):
    world = builder_at(meadow(), 2000, 2000)
    do(world, "ann", "build hut north")
    build(world, "@move bob field#2000,1999")
    return world


def test_a_hut_is_locked_named_and_entered(homestead):
    do(homestead, "ann", "name hut Dun Roamin", "lock hut")
    assert "Dun Roamin" in homestead.do("bob", "x hut").text
    assert "locked" in homestead.do("bob", "enter dun roamin").text
    assert "not yours" in homestead.do("bob", "dismantle hut").text
    assert "Ann's hut" in do(homestead, "ann", "enter hut").text
    build(homestead, "@move bob field#2000,2009")
    assert "Somebody knocks" in homestead.do("bob", "knock on door").heard["ann"]
    do(homestead, "bob", "enter hut")
    do(homestead, "ann", "out", "lock hut")
    do(homestead, "bob", "out")
    assert homestead.find("bob").holder.name == "field"


def test_a_hut_blocks_sight_and_is_walked_round(homestead):
    x, y, _ = homestead.all("hut")[0].position.point
    build(
        homestead,
        f"@move bob field#{x},{y + 3}",
        f"@move ann field#{x},{y - 3}",
        f"@spawn ball at field#{x},{y + 4}",
    )
    assert "Bob" not in homestead.do("ann", "look").text
    do(homestead, "ann", f"go to {x},{y + 6}")
    assert homestead.find("ann").position.point[1] > y


def test_a_hut_weathers_is_mended_and_at_last_is_anybodys(homestead):
    homestead.disconnect("ann")
    homestead.wait(days(30))
    assert "Your hut has weathered grey." in homestead.connect("ann").text
    assert "weathered hut" in homestead.do("ann", "look").text
    do(homestead, "ann", "mend hut")
    assert "weathered" not in homestead.do("ann", "look").text
    homestead.wait(days(360))
    do(homestead, "bob", "dismantle hut")
    assert not homestead.all("hut") + homestead.all("hut_inside") + homestead.all("latched_door")


def test_a_hut_burns_down_and_leaves_what_was_in_it(homestead):
    do(homestead, "ann", "enter hut", "drop axe")
    homestead.disconnect("ann")
    build(homestead, "@spawn torch at bob lit=true")
    do(homestead, "bob", "burn hut")
    homestead.wait(60)
    assert not homestead.all("hut") + homestead.all("hut_inside")
    story = homestead.connect("ann").text
    assert "Bob set fire to your hut." in story and "Your hut burnt down." in story
    assert homestead.find("ann").holder.name == "field"
    do(homestead, "ann", "get axe")


def test_a_fence_stops_a_walker_who_can_climb_it(meadow):
    world = builder_at(meadow(), 2000, 2000)
    do(world, "ann", "build fence north")
    world.do("ann", "north 2")
    world.wait(5)
    assert world.find("ann").position.point[:2] != (2000, 2002)
    build(world, "@move ann field#2000,2001")
    do(world, "ann", "climb over fence")
    assert world.find("ann").position.point[1] == 2003


def test_the_arrival_point_cannot_be_walled_in(meadow):
    world = builder_at(meadow(), 1000, 1000)
    assert "too near where newcomers arrive" in world.do("ann", "build fence north").text
    answers = []
    for along in range(990, 1011, 5):
        for x, y, wind in [
            (along, 1010, "north"),
            (along, 990, "south"),
            (1010, along, "east"),
            (990, along, "west"),
        ]:
            build(world, f"@move ann field#{x},{y}")
            answers.append(world.do("ann", f"build fence {wind}").text)
    assert sum("would wall in where newcomers arrive" in answer for answer in answers) == 1
    assert len(world.all("fence")) == 19
    do(world, "bob", "go to 1000,1040")
    world.wait(60)
    assert world.find("bob").position.point[:2] == (1000, 1040)


def test_a_footbridge_carries_walkers_and_gives_the_water_back(meadow):
    world = builder_at(meadow(RIVER), 2000, 2000)
    do(world, "ann", "build bridge", "north 12")
    assert world.find("ann").position.point[:2] == (2000, 2012) and ground(world, 2000, 2005) == "bridge"
    do(world, "ann", "cross footbridge")
    assert world.find("ann").position.point[:2] == (2000, 2002)
    do(world, "ann", "dismantle bridge")
    assert ground(world, 2000, 2005) == "river"


def test_a_signpost_takes_its_owners_words(meadow):
    world = builder_at(meadow(), 2000, 2000)
    do(world, "ann", "build sign", "write Keep left on signpost")
    build(world, "@move bob field#2000,2000")
    assert "not yours" in world.do("bob", "write Keep right on sign").text
    assert "Keep left" in world.do("bob", "read sign").text


def test_a_much_used_way_wears_into_a_path_and_grows_over(meadow):
    world = meadow()
    do(world, "ann", "east 30", "west 30")
    assert ground(world, 1015, 1000) == "grass"
    do(world, "ann", *["east 30", "west 30"] * 30)
    assert ground(world, 1015, 1000) == "path"
    world.wait(days(32))
    assert ground(world, 1015, 1000) == "grass" and not world.all("footpath")


def test_a_clearing_seeds_itself_only_from_trees_nearby(meadow):
    world = meadow()
    build(world, *[f"@spawn tree at field#{spot}" for spot in ("1002,1000", "1015,1000", "3002,3000")])
    build(world, "@move bob field#3000,3000")
    do(world, "ann", "fell tree")
    do(world, "bob", "fell tree")
    world.wait(days(51))
    assert [each.position.point[0] < 2000 for each in world.all("seedling")] == [True]
    world.wait(days(120))
    assert not world.all("seedling")
    assert sum("standing" in tree.traits for tree in world.all("tree")) == 2


def test_a_beast_is_frightened_by_the_last_heat_of_a_fire(meadow):
    world = meadow()
    build(world, "@spawn tree as elm at field#2000,2000", "@set field weather=clear", "@trait elm +burning")
    build(world, "@set elm fuel_ticks=1", "@spawn deer as doe at field#2001,2000")
    world.wait(5)
    assert world.find("elm") is None and world.find("doe").position.point[:2] != (2001, 2000)
