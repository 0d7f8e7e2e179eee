import pytest

from oldgrowth import days, hours
from oldgrowth.testing import Simulation
from tests.support import write_world


def after_a_fight(folder, rules="", edition=2):
    if edition == 2:
        rules += "\nworld.amend('player', fought_by_players='always', blow_ticks=0)"
    world = Simulation(write_world(folder, rules, edition=edition))
    world.do("bea", "look")
    world.do("ann", "hit bea")
    world.do("ann", "hit bea")
    return world, world.find("bea")


def test_a_wounded_player_heals_by_the_hour_and_is_told_when_whole(tmp_path):
    world, bea = after_a_fight(tmp_path)
    hurt = bea.health
    world.wait(hours(1))
    assert bea.health == hurt + 10
    assert world.wait(hours(9)).heard == {"bea": "Your wounds have healed."}
    assert bea.health == 100
    assert not world._engine.state.timers_of(bea.number)


@pytest.mark.parametrize(("rules", "edition"), [("", 1), ("world.amend('player', heal_ticks=0)", 2)])
def test_nobody_heals_in_edition_1_or_where_the_world_says_so(tmp_path, rules, edition):
    world, bea = after_a_fight(tmp_path, rules, edition)
    hurt = bea.health
    world.wait(days(10))
    assert bea.health == hurt < 100


def test_a_player_who_dies_wakes_with_nothing_to_heal(tmp_path):
    world, bea = after_a_fight(tmp_path)
    while not world.all("body"):
        world.do("ann", "hit bea")
    assert world.wait(hours(2)).heard == {}
    assert bea.health == 100
