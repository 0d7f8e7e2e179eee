"""Talking and trading in Harrowmede."""

import random

import pytest

from oldgrowth.testing import Simulation
from oldgrowth.toolkit import amount
from tests.support import build


@pytest.fixture
def town():
    world = Simulation("woodland")
    world.connect("ann")
    build(world, "@move ann square")
    return world


def coins_in(world):
    return sum(stack.quantity for stack in world.all("coin"))


def test_an_errand_is_for_a_real_shortage_and_is_paid(town):
    assert "short of logs" in town.do("ann", "talk to aldous").text
    logs, coins = amount(town.find("woodpile"), "log"), coins_in(town)
    build(town, *["@spawn log at ann"] * 3)
    assert "errand done" in town.do("ann", "give logs to aldous").text
    assert amount(town.find("woodpile"), "log") == logs + 3
    assert amount(town.find("ann"), "coin") > 0 and coins_in(town) == coins
    assert "Ann Comes to Town's Aid" in town.do("ann", "newspaper").text


def test_a_citizen_remembers_what_this_player_did(town):
    before = town.do("ann", "ask aldous about me").text
    build(town, "@move ann forest#4940,4900", "@spawn plank at ann quantity=12")
    assert town.do("ann", "build hut").outcome == "done"
    build(town, "@move ann square")
    assert "hut" in town.do("ann", "ask aldous about me").text.lower() and "hut" not in before.lower()


def test_wares_cannot_be_taken_without_paying(town):
    assert "for sale" in town.do("ann", "get lamp from barrow").text
    assert "you have no coins" in town.do("ann", "buy lamp").text


def test_no_run_of_trades_makes_money_or_goods(town):
    build(town, "@spawn coin at ann quantity=200")
    luck, goods = random.Random(1), ("plank", "axe", "lamp", "shovel")

    def stock():
        return [sum(each.get("quantity", 1) for each in town.all(kind)) for kind in ("coin", *goods)]

    before, done = stock(), 0
    for _ in range(200):
        line = (
            f"{luck.choice(['buy', 'sell'])} {luck.choice(['', '2', '7', '0', 'all'])} {luck.choice(goods)}s"
        )
        done += town.do("ann", line).outcome == "done"
    assert stock() == before and done > 30
    assert amount(town.find("ann"), "coin") < 200


FORGERY = """
@world.verb("forge")
def forge(act):
    act.spawn("coin", act.actor, quantity=5)

@world.invariant_of()
def no_coin_is_made(made):
    return "coin" not in made
"""


def test_a_deed_that_would_break_an_invariant_is_not_done(meadow):
    world = meadow(FORGERY)
    with pytest.raises(AssertionError, match="the invariant no_coin_is_made forbids forge"):
        world.do("ann", "forge")
    assert not world.all("coin")


def test_a_stockpile_can_be_walked_to_by_its_name(town):
    town.do("ann", "go to woodpile")
    town.wait(10)
    assert town.find("ann").holder.name == "timber-yard"
    town.do("ann", "go to woods")
    town.wait(10)
    assert town.find("ann").holder.name == "forest"
