"""An undo takes back amounts, whatever has been split or merged since, and never makes or loses any."""

import random

import pytest

from tests.support import write_world

MARKET = """
    from oldgrowth.toolkit import transfer

    world.kind("pedlar", Living, Physical)
    world.thing("pedlar", "pedlar", at="field#1000,1001")
    world.thing("box", "crate", at="field#1000,1000")

    @world.when("join", Player)
    def stake(act, player):
        act.spawn("coin", player, quantity=100)

    @world.verb("rob {other}", other=in_sight(Player))
    def rob(act, other):
        transfer(act, "coin", 30, other, act.actor)

    @world.verb("buy")
    def buy(act):
        transfer(act, "coin", 7, act.actor, act.find("pedlar"))
        act.spawn("ball", act.actor)

    @world.every(2, Living)
    def tip(act, pedlar):
        if pedlar.kind == "pedlar" and pedlar.contents:
            transfer(act, "coin", 1, pedlar, act.find("crate"))
"""


@pytest.fixture
def market(cli, shared, tmp_path_factory):
    return shared(
        lambda: cli.play(
            "ann: i\nbob: i\nmal: i", write_world(tmp_path_factory.mktemp("market"), MARKET, edition=2)
        )
    )


def purses(cli):
    return {row["position"]: row["state"]["quantity"] for row in cli.rows("state", "--kind", "coin")}


def test_a_theft_goes_back_though_both_have_spent_since(market):
    market.play("mal: rob ann\nann: give 5 coins to bob\nbob: give 9 coins to mal")
    (verdict,) = market.rows("undo", "--verb", "rob", "--apply")
    assert verdict["result"] == "undone" and purses(market) == {"ann": 95, "bob": 96, "mal": 109}
    market.rows("undo", "--operation", verdict["operation"], "--apply")
    assert purses(market) == {"ann": 65, "bob": 96, "mal": 139}
    assert market.last("verify")["ok"]


def test_what_has_been_passed_on_is_a_conflict_until_that_is_undone_too(market):
    digest = market.digest()
    market.play("mal: rob ann\nmal: drop coins")
    (verdict,) = market.rows("undo", "--verb", "rob", "--apply")
    assert "only 0 of the 30 of coin are still with mal, by mal" in verdict["conflict"]
    assert verdict["left"][0]["undo_first"] == [market.head()]
    assert market.column("result", "undo", "--actor", "mal", "--apply") == ["undone", "undone"]
    assert market.digest() == digest


def test_a_death_is_undone_with_the_coins_that_are_left_on_the_body(market):
    market.play(
        "admin: @set ann health=1 fought_by_players=always\nadmin: @set mal blow_ticks=0\nmal: hit ann"
    )
    market.rows("undo", "--verb", "hit", "--apply")
    assert purses(market) == {"ann": 100, "bob": 100, "mal": 100}
    market.play("mal: hit ann\nbob: get 10 coins from body")
    market.rows("undo", "--verb", "hit", "--apply")
    assert sum(purses(market).values()) == 300 and purses(market)["bob"] == 110


@pytest.mark.parametrize("seed", range(2))
def test_no_run_of_deeds_and_undos_changes_how_many_coins_there_are(market, seed):
    dice, names = random.Random(seed), ["ann", "bob", "mal"]
    deeds = ["rob {}", "give 20 coins to {}", "give coins to {}", "drop 15 coins", "get coins", "buy", "put 9 coins in crate", "get all from crate", "hit {}", "get all from body"]  # fmt: skip
    for _ in range(4):
        lines = [
            f"{dice.choice(names)}: {dice.choice(deeds).format(dice.choice(names))}\nwait 1"
            for _ in range(30)
        ]
        market.script("\n".join(["admin: @set bob health=5", *lines]))
        undone = market.column("result", "undo", "--actor", dice.choice(names), "--apply")
        assert "undone" in undone
        assert sum(row["state"]["quantity"] for row in market.rows("state", "--kind", "coin")) == 300
    assert market.last("verify")["ok"]
