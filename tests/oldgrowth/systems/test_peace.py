"""Settings for a world of strangers, and what ends when somebody dies, leaves or is moved."""

import pytest

from oldgrowth import days
from tests.support import build

LAWLESS = "world.amend('player', fought_by_players='always', lifted_by_players='always', blow_ticks=0)\n"


def test_players_fight_only_if_both_agree_and_a_blow_takes_time(meadow):
    world = meadow()
    world.do("ann", "pvp on")
    assert "consent" in world.do("ann", "hit bob").text
    world.do("bob", "pvp on")
    assert [world.do("ann", "hit bob").outcome for _ in range(5)] == ["done"] + ["refused"] * 4
    world.wait(2)
    assert world.do("ann", "hit bob").outcome == "done"


@pytest.mark.parametrize("line", ["hit bob", "throw axe at bob", "lift bob", "get axe from bob"])
def test_one_who_is_away_is_safe(meadow, line):
    world = meadow(LAWLESS)
    world.disconnect("bob")
    assert world.do("ann", line).outcome != "done"
    assert world.find("bob").health == 100 and len(world.find("bob").contents) == 2


def test_where_sleepers_are_not_safe_they_are_told_who_killed_them(meadow):
    world = meadow(LAWLESS + "world.amend('player', safe_while_away=False)")
    world.disconnect("bob")
    for _ in range(10):
        if not world.all("body"):
            world.do("ann", "hit bob")
    assert "Ann killed you." in world.connect("bob").text


def test_nobody_fights_near_a_haven(meadow):
    rules = "from oldgrowth.systems.peace import Haven\nworld.kind('shrine', Physical, Haven)\n"
    world = meadow(LAWLESS + rules + "world.thing('shrine', 'old-shrine', at='field#1010,1000')")
    assert "safe place" in world.do("ann", "hit bob").text
    build(world, "@move ann field#1100,1000", "@move bob field#1100,1000")
    assert world.do("ann", "hit bob").outcome == "done"


def test_only_one_who_is_trusted_may_lift_a_player(meadow):
    world = meadow()
    assert "trust ann" in world.do("ann", "lift bob").text
    world.do("bob", "trust ann")
    assert world.do("ann", "lift bob").outcome == "done"


def test_a_setting_that_means_nothing_is_refused(meadow):
    assert "never, consent or always" in meadow().do("admin", "@set ann fought_by_players=sometimes").text


def test_a_body_decays_and_leaves_its_belongings(meadow):
    world = meadow(LAWLESS)
    axe = next(thing for thing in world.find("bob").contents if thing.kind == "axe")
    for _ in range(10):
        if not world.all("body"):
            world.do("ann", "hit bob")
    assert axe.holder.kind == "body"
    world.wait(days(3))
    assert not world.all("body") and str(axe.position) == "field#1000,1000"


ENDINGS = {
    "leaving": lambda world: world.disconnect("bob"),
    "being moved": lambda world: build(world, "@move bob field#1003,1000"),
    "dying": lambda world: (build(world, "@set bob health=1"), world.do("cleo", "hit bob")),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("line", ["follow ann", "north 200"])
def test_walking_and_following_end(meadow, line, ending):
    world = meadow(LAWLESS)
    assert world.do("bob", line).outcome == "done"
    if ending == "dying":
        build(world, f"@move cleo {world.find('bob').position}")
    ENDINGS[ending](world)
    where = world.find("bob").position
    world.do("ann", "east 40")
    world.wait(60)
    assert world.find("bob").position == where
