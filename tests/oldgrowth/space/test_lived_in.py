"""Sleepers, heaps and old marks hide nothing, and stay where they are."""

import re

import pytest

from oldgrowth.limits import MAX_NEARBY_TOUCHED
from oldgrowth.testing import Simulation
from tests.support import build, hall_world


def leave_sleepers(world, count):
    for index in range(count):
        world.do(f"sleeper{index}", "inventory")
        world._engine.state.set_reader(f"sleeper{index}", False)


def test_a_dozen_sleepers_are_one_phrase_and_hide_neither_the_gate_nor_a_friend():
    world = Simulation("woodland")
    leave_sleepers(world, 12)
    world.do("friend", "look")
    view = world.do("newcomer", "look").text
    assert all(words in view for words in ("town gate", "Friend", "rees", "A dozen sleepers lie close by."))
    assert "Sleeper" not in view
    assert "such as Sleeper0, Sleeper1" in world.do("newcomer", "examine sleepers").text
    assert "fast asleep" in world.do("newcomer", "examine sleeper11").text
    assert "asleep" not in world.do("newcomer", "examine friend").text


def test_a_few_sleepers_are_named():
    world = Simulation(hall_world())
    leave_sleepers(world, 2)
    assert "Sleeper0 and Sleeper1 lie asleep here." in world.do("ann", "look").text


def test_among_thousands_of_sleepers_all_that_is_at_hand_can_be_named():
    world = Simulation("woodland")
    leave_sleepers(world, MAX_NEARBY_TOUCHED + 4)
    assert "A multitude of sleepers" in world.do("newcomer", "look").text
    last = f"sleeper{MAX_NEARBY_TOUCHED + 3}"
    for line in (
        "drop axe",
        "get axe",
        f"examine {last}",
        f"give shovel to {last}",
        "fell tree",
        "enter gate",
    ):
        assert (result := world.do("newcomer", line)).outcome == "done", (line, result.text)


@pytest.mark.parametrize("place", ["hall", "field#1000,1000"])
def test_under_a_heap_of_thousands_the_one_odd_thing_is_seen_and_can_be_named(place):
    world = hall_world()
    world.ground("field")
    world = Simulation(world)
    world.do("ann", "look")
    build(world, f"@move ann {place}", *[f"@spawn ball at {place}"] * (MAX_NEARBY_TOUCHED + 100))
    build(
        world,
        f"@spawn ball at {place} colour=red",
        f"@spawn sword at {place}",
        f"@spawn ball as Rolly at {place}",
    )
    view = world.do("ann", "look").text
    assert "sword" in view and ("4,197 balls" in view or place != "hall"), view
    for line in (
        "get red ball",
        "get sword",
        "get rolly",
        f"get #{world.all('ball')[-3].number}",
        "get ball",
    ):
        assert (result := world.do("ann", line)).outcome == "done", (line, result.text)


def test_a_full_stockpile_is_counted_truly():
    world = Simulation("sandbox")
    world.do("ann", "look")
    build(world, "@spawn stockpile as barn at field#1001,1000", *["@spawn berries at barn"] * 300)
    assert "300 handfuls of berries" in world.do("ann", "examine barn").text
    assert "hundreds of" in world.do("ann", "look").text


def test_holes_by_the_hundred_stay_and_hide_neither_the_trees_nor_a_log():
    world = Simulation("woodland")
    world.do("ann", "look")
    build(world, *(f"@spawn hole at forest#{5200 + n % 30},{4500 + n // 30}" for n in range(900)))
    build(world, "@move ann forest#5215,4515", "@spawn log at forest#5217,4515")
    for ticks in (0, 900):  # by day and by night
        world.wait(ticks)
        view = world.do("ann", "look").text
        assert "holes" in view and "log" in view and "birches" in view, view
    assert world.do("ann", "get log").outcome == "done"
    assert len(world.all("hole")) == 900


def test_a_look_counts_heaps_on_open_ground_and_puts_what_is_underfoot_before_the_distance():
    world = Simulation("woodland")
    world.do("ann", "look")
    for kind in ["hole", "stump", "log"] * 60:
        world.do("admin", f"@spawn {kind} at forest#5000,4994")
    world.wait(30)
    world.do("ann", "drop axe")
    text = world.do("ann", "look").text
    assert re.findall(r"(\w+ \w+) (?:holes|stumps|logs)", text) in (["dozens of"] * 2, ["dozens of"] * 3), (
        text
    )
    assert "an axe" in text.partition("You can also make out")[0], text
