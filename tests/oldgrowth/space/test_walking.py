import random
from collections import deque
from itertools import pairwise

import pytest

from oldgrowth.space.routes import Terrain
from oldgrowth.state.regions import Regions
from oldgrowth.testing import Simulation
from tests.support import build


def at(world, name="bubba"):
    return str(world.find(name).position)


def walk(world, line, ticks=200):
    """Each point at which the walker comes to rest."""
    result = world.do("bubba", line)
    assert result.outcome == "done", result.text
    points = []
    for _ in range(ticks):
        world.wait(1)
        points.append(world.find("bubba").position.point)
    return list(dict.fromkeys(points))


def test_walking_takes_time_and_an_event_a_leg(field):
    before = field._engine.state.position
    field.do("bubba", "north 1000")
    field.wait(49)
    assert at(field) == "field#1000,1900"
    assert "The Field" in field.wait(1).heard["bubba"]
    assert at(field) == "field#1000,2000"
    assert field._engine.state.position - before == 11


def test_a_road_is_twice_as_quick(field):
    build(field, "@paint road over field#1000,0 field#1000,5000")
    assert walk(field, "north 80", 2)[-1] == (1000, 1080, 0)


def test_stopping_leaves_one_as_far_as_one_had_got(field):
    field.do("bubba", "east 500")
    field.wait(7)
    field.do("bubba", "stop")
    field.wait(50)
    assert at(field) == "field#1140,1000"
    assert field.do("bubba", "stop").text == "You are not going anywhere."


def test_steps_typed_ahead_are_taken_one_a_tick_and_a_refused_one_costs_only_itself(field):
    build(field, "@paint sea over field#0,1015 field#2000,2000")
    for line in ("north", "north", "east"):
        field.do("bubba", line)
    assert "the sea is in the way" in field.wait(1).heard["bubba"]
    assert at(field) == "field#1000,1010"
    field.wait(2)
    assert at(field) == "field#1010,1010"


def test_a_walk_goes_round_a_wall(field):
    build(field, "@spawn wall at field#1000,1010 width=41")
    points = walk(field, "north 20")
    assert points[-1] == (1000, 1020, 0)
    assert max(abs(x - 1000) for x, _, _ in points) > 20


def test_a_walk_finds_the_bridge(field):
    build(field, "@paint river over field#0,1100 field#9000,1110", "@spawn tree at field#1000,1200")
    assert (
        field.do("bubba", "go to tree").text
        == "You can't get there: the river is in the way, 100 m to the north."
    )
    build(field, "@paint bridge over field#1500,1100 field#1500,1110")
    points = walk(field, "go to the tree")
    assert abs(points[-1][1] - 1200) <= 1
    assert any(x >= 1499 for x, _, _ in points)


def test_a_wall_built_meanwhile_is_not_walked_through(field):
    field.do("bubba", "north 60")
    build(
        field,
        "@paint wall over field#900,900 field#1100,1100",
        "@paint grass over field#990,990 field#1010,1010",
    )
    assert "a wall is in the way" in field.wait(10).heard["bubba"]
    assert at(field) == "field#1000,1000"


def test_one_who_is_moved_does_not_walk_on(field):
    field.do("bubba", "north 60")
    build(field, "@move bubba field#5,5")
    field.wait(10)
    assert at(field) == "field#5,5"


def test_a_hole_is_walked_round_by_day_and_fallen_into_by_night(field):
    build(field, "@spawn hole at field#1000,1010")
    field.do("bubba", "north 20")
    assert field.wait(1).heard == {}
    assert "round a hole" in field.wait(1).heard["bubba"]
    build(field, "@set field hour=0")
    assert walk(field, "south 20")[-1] == (1000, 1010, 0)
    assert field.find("bubba").health < 100


def test_a_follower_keeps_up_until_told_to_stop(field):
    field.do("alice", "follow bubba")
    walk(field, "northeast 300", 40)
    assert field.do("alice", "examine bubba").text.startswith("Bubba, close by")
    field.do("alice", "stop")
    where = at(field, "alice")
    walk(field, "north 50", 10)
    assert at(field, "alice") == where


def test_a_follower_gives_up_on_one_who_vanishes(field):
    field.do("alice", "follow bubba")
    build(field, "@move bubba field#9000,9000")
    assert field.wait(2).heard["alice"] == "You can follow no further."


def test_routes_pass_between_ground_rooms_and_maps():
    world = Simulation("woodland")
    world.do("bubba", "i")
    build(world, "@move bubba forest#5000,4995")
    world.do("alice", "follow bubba")
    for line, end in (
        ("north", "gatehouse"),
        ("go to the snug", "inn#16,2"),
        ("go to barrel store", "cellar#6,2"),
    ):
        walk(world, line, 30)
        assert at(world) == end
    walk(world, "go to market square", 40)
    assert at(world) == at(world, "alice") == "square"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("go to 2000000,5", "outside the world"),
        ("go to -5,5", "outside the world"),
        ("go to 900000,5", "too far"),
        ("go to 1.5,5", "whole metres"),
        ("go to nowhere#5,5", "nothing named"),
        ("go to 3000,3000", "the sea is in the way"),
        ("go to atlantis", "no 'atlantis'"),
        ("north 0", "from 1 to 100,000"),
        ("west 5000", "The world ends there"),
        ("follow me", "circles"),
        ("@paint lava over field#1,1 field#2,2", "no ground or ceiling 'lava'"),
        ("@paint sea over field#1,1 field#2,2000000", "outside the world"),
        ("@paint sea over field#1,1", "Try"),
        ("@spawn wall width=-3", "negative"),
        ("@spawn wall width=wide", "must be a number"),
        ("@spawn wall height=1e9", "10,000 m at most"),
        ("@set me eye_height=-1", "negative"),
        ("@set field weather=frogs", "clear, cloudy"),
        ("@set field hour=25", "0 to 23"),
        ('@set field places={"x": 3}', "A place is written"),
    ],
)
def test_bad_input_is_refused_with_its_cause(field, line, cause):
    build(field, '@set bubba roles=["builder"]', "@paint sea over field#2900,2900 field#3100,3100")
    build(field, "@paint grass over field#2990,2990 field#3010,3010")
    digest, result = field.digest, field.do("bubba", line)
    assert (result.outcome, field.digest) == ("refused", digest)
    assert cause in result.text


@pytest.mark.parametrize("seed", range(40))
def test_routes_agree_with_a_flood_fill(seed):
    dice, ground, side = random.Random(seed), Regions(), 48
    for _ in range(dice.randint(10, 60)):
        x, y, long = dice.randrange(side), dice.randrange(side), dice.randint(0, 25)
        ground.paint(x, y, *dice.choice([(x + long, y), (x, y + long)]), 1)
    free = [(x, y) for x in range(side) for y in range(side) if not ground.get(x, y)]
    start, goal = dice.sample(free, 2)
    steps, queue, free = {start: 0}, deque([start]), set(free)
    while queue:
        x, y = here = queue.popleft()
        for step in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & free - steps.keys():
            steps[step] = steps[here] + 1
            queue.append(step)
    corners = Terrain(ground, 2, [], (0, 0, side - 1, side - 1)).route(start, goal * 2, 40_000)
    assert (corners is not None) == (goal in steps)
    if corners is not None:
        assert corners[-1] == goal
        legs = list(pairwise([start, *corners]))
        assert sum(abs(complex(*a) - complex(*b)) for a, b in legs) <= 1.2 * steps[goal]
        for (x, y), (to_x, to_y) in legs:
            assert {
                (round(x + (to_x - x) * t / 999), round(y + (to_y - y) * t / 999)) for t in range(1000)
            } <= free


def test_a_follower_tires_of_a_leader_who_stands_still(field):
    field.do("alice", "follow bubba")
    assert field.wait(10_000_000).heard["alice"] == "You tire of waiting, and stop following."


@pytest.mark.parametrize("line", ["north 50m", "walk north 50 metres", "run n 50"])
def test_metres_may_be_spelt_out(field, line):
    assert walk(field, line, 3)[-1] == (1000, 1050, 0)


@pytest.mark.parametrize("name", ["the river", "the coast", "the sea", "inn#hearth", "heron mere"])
def test_the_woodlands_places_are_known_from_the_gate(name):
    assert Simulation("woodland").do("bubba", f"go to {name}").outcome == "done"
