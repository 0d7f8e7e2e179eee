"""What every game needs: `when`, questions, stacks, kept words, scenery, lairs, and builders' commands."""

import pytest

from oldgrowth import Player, Refusal, Text, Trait, World, WorldError, stock
from oldgrowth.systems.combat import Mortal
from oldgrowth.testing import Simulation
from oldgrowth.toolkit import amount, transfer
from tests.support import build


@pytest.fixture
def rules():
    world = World("test", edition=2)
    world.use(stock.system)
    world.amend("player", fought_by_players="always", blow_ticks=0)
    world.zone("house")
    scenery = {"stone table|altar": "It is bare.", "table legs": "Four.", "pews": "Hard."}
    world.room("hall", at="house", exits={"north": "attic"}, scenery=scenery)
    world.room("attic", at="house", exits={"south": "hall", "up": "roof"})
    world.room("roof", at="house", exits={"down": "attic"})
    world.arrival("hall")
    return world


def played(rules, *lines):
    world = Simulation(rules)
    for name in ("ann", "bob"):
        world.do(name, "look")
    build(world, *lines)
    return world


def test_the_doer_the_victim_and_the_killer_each_have_their_rule(rules):
    seen = []
    for verb, role in (("hit", "actor"), ("hit", "foe"), ("die", "victim"), ("die", "killer")):
        rules.when(verb, Mortal, role=role)(
            lambda act, entity, tag=(verb, role): seen.append((*tag, entity.name, act.roles.get("cause")))
        )
    world = played(rules, "@spawn squirrel as tuft at hall")
    world.do("ann", "hit bob")
    world.do("ann", "hit tuft")
    assert seen == [
        ("hit", "actor", "ann", None),
        ("hit", "foe", "bob", None),
        ("die", "victim", "tuft", "blow"),
        ("die", "killer", "ann", "blow"),
        ("hit", "actor", "ann", None),
    ]


def test_a_first_arrival_and_a_return_are_told_apart(rules):
    rules.when("join", Player)(lambda act, player: act.tell("Welcome."))
    rules.when("reconnect", Player)(
        lambda act, player: act.tell("{n} playing.", n=[each.name for each in act.playing()])
    )
    world = Simulation(rules)
    assert world.connect("ann").text == "Welcome."
    assert world.do("bob", "i").text == "Welcome.\nYou are carrying nothing."
    world.disconnect("ann")
    assert world.connect("bob").text == "['bob'] playing."
    rules.when("die", Player, role="kiler")(print)
    with pytest.raises(WorldError, match="die has no role 'kiler'"):
        Simulation(rules)


def test_a_guard_who_refuses_go_is_not_walked_past(rules):
    class Guarded(Trait):
        pass

    @rules.offer("go", Guarded)
    def bar(act, room):
        if act.roles["direction"] == "up":
            raise Refusal("The guard will not let you go {direction}.")

    world = played(rules, "@trait attic +guarded")
    assert world.do("ann", "go to roof").outcome == "done"
    assert "will not let you go up" in world.wait(10).heard["ann"]
    assert world.find("ann").holder.name == "attic"


@pytest.fixture
def asking(rules):
    @rules.verb()
    def pick(act, answer, count):
        if answer == "refuse":
            raise Refusal("Not that.")
        act.tell("{answer} x{count}", answer=answer, count=count)

    @rules.verb("menu", "menu {how}", how=Text())
    def menu(act, how=""):
        choices = (
            None
            if how == "free"
            else {"Red wine": "red", "White wine": "white", "Look away": "away", "Poison": "refuse"}
        )
        act.ask("Which {count}?", pick, choices, by=act.find("bob") if how == "bob" else None, count=2)

    return played(rules)


@pytest.mark.parametrize(
    ("line", "answer"),
    [("1", "red"), ("2.", "white"), ("RED WINE", "red"), ("white", "white"), ("look away", "away")],
)
def test_a_menu_takes_a_number_a_label_or_a_word_and_waits_through_other_commands(asking, line, answer):
    menu = asking.do("ann", "menu").text
    assert menu.startswith("Which 2?\n  1. Red wine\n")
    assert [asking.do("ann", other).text for other in ("wine", "9", "0")] == [menu] * 3
    assert asking.do("ann", "look").text.startswith("Hall") and asking.do("ann", "poison").text == "Not that."
    assert asking.do("ann", line).text == f"{answer} x2"
    assert asking.do("ann", "1").outcome == "refused"


def test_a_question_with_no_menu_takes_the_next_line_and_one_by_somebody_needs_them_in_sight(asking):
    asking.do("ann", "menu free")
    assert asking.do("ann", "drop it all").text == "drop it all x2"
    asking.do("ann", "menu bob")
    asking.do("bob", "north")
    assert asking.do("ann", "1").outcome == "refused"
    asking.do("bob", "south")
    assert asking.do("ann", "1").text == "red x2"


def test_coins_are_counted_split_merged_and_looted(rules):
    world = played(rules, "@spawn coin at ann quantity=1000000", "@spawn box at hall")
    for line, text in [
        ("drop 1,500 coins", "You drop 1,500 coins."),
        ("drop coin", "You drop the coin."),
        ("get 2000 coins", "There are only 1,501 coins."),
        ("get two coins", "You pick up two coins."),
        ("give 30 coins to bob", "You give 30 coins to Bob."),
        ("put 0 coins in box", "Give a number from 1 up."),
        ("put 7 coins in box", "You put seven coins in the box."),
        ("get 3 coins from box", "You take three coins from the box."),
        ("i", "You are carrying 998,467 coins."),
    ]:
        assert world.do("ann", line).text == text
    assert "1,499 coins" in world.do("bob", "look").text
    build(world, "@set bob health=1")
    world.do("ann", "hit bob")
    world.do("ann", "get all from body")
    assert sorted(coin.quantity for coin in world.all("coin")) == [4, 1_499, 998_497]
    assert world.do("admin", "@spawn coin at hall quantity=0").outcome == "refused"


def test_a_payment_is_whole_or_refused_and_stacks_that_differ_stay_apart(rules):
    @rules.verb("pay")
    def pay(act):
        transfer(act, "coin", 12, act.actor, act.find("bob"))

    world = played(rules, "@spawn coin at ann quantity=10", "@spawn coin at ann quantity=10 colour=gold")
    with world.supposing():
        assert world.do("ann", "drop 3 coins").text.startswith("Which")
        assert world.do("ann", "gold").text == "You drop three gold coins."
    assert world.do("ann", "pay").outcome == "done"
    assert world.do("ann", "pay").text == "You have only eight coins."
    assert (amount(world.find("bob"), "coin"), len(world.find("bob").contents)) == (12, 2)


def test_kept_words_are_shown_but_are_not_in_state_and_cannot_be_asked_for(rules):
    @rules.verb("write {words}", words=Text())
    def write(act, words):
        act.find("hall").description = f"On the wall: {act.keep(words)}"

    worlds = [played(rules), played(rules)]
    worlds[0].do("ann", "write {actor} was here")
    worlds[1].do("ann", "write something else")
    world = worlds[0]
    assert "On the wall: {actor} was here" in world.do("bob", "look").text
    assert world.digest == worlds[1].digest
    assert "was here" not in world.do("bob", f"say {world.find('hall').description}").text
    build(world, "@mute ann")
    assert world.do("ann", "write more").outcome == "refused"


def test_scenery_can_be_examined_but_not_taken_nor_seen_in_the_dark(rules):
    world = played(rules)
    said = [
        world.do("ann", line).text
        for line in ("x the altar", "look at table", "x legs", "x pew", "get table")
    ]
    assert said == ["It is bare.", "It is bare.", "Four.", "Hard.", "You can't get the stone table."]
    build(world, "@set hall dark=true")
    assert "bare" not in world.do("ann", "x altar").text


def test_a_lair_is_replenished_by_births_up_to_its_limit_and_is_not_taken_for_what_it_breeds(rules):
    rules.kind("wolf", Player.__base__, Mortal, health=1)
    world = played(rules, "@spawn lair as wolf-den at hall noun=den breeds=wolf brood_size=2 birth_ticks=100")
    first = world.all("wolf")
    assert [world.do("ann", "hit wolf").outcome for _ in range(2)] == ["done", "done"]
    assert "den" not in world.do("ann", "hit wolf").text
    counts = [(world.wait(70), len(world.all("wolf")))[1] for _ in range(6)]
    assert counts == [0, 1, 2, 2, 2, 2] and len(first) == 2 and not set(first) & set(world.all("wolf"))


def test_a_builder_digs_describes_finds_and_examines_with_here_and_me(rules):
    world = played(rules, "@grant ann builder")

    def do(line):
        return world.do("ann", line).text

    do("@dig east garden")
    assert do("@goto garden").startswith("Garden") and "west" in do("look")
    do("@describe here = Roses, x=1.")
    do("@spawn ball as orb at me colour=red")
    do("@move orb here")
    assert "Roses, x=1." in do("look") and '* description = "Roses, x=1."' in do("@examine here")
    assert do("@find red ball").split() == ["orb", "ball", "garden"] and "2" not in do("@find player")
    assert '* colour = "red"' in do("@examine ball")
    assert "ball (1)" in do("@kinds") and "weight = 0.4" in do("@kinds ball")
    assert "Did you mean 'description'?" in do("@set here descripton=x")
    assert do("help @set").splitlines()[1:] == ["  @set NAME key=value ..."]


def test_a_confined_builder_changes_nothing_outside_their_places(rules):
    world = played(
        rules,
        "@grant ann builder",
        "@spawn zone as plot",
        "@spawn room as shed at plot",
        "@spawn ball as orb at hall",
        "@confine ann to plot",
    )
    outside = [
        "@spawn ball",
        "@describe here x",
        "@move orb shed",
        "@destroy orb",
        "@exit shed up hall",
        "@set bob health=1",
        "@spawn zone as z",
        "@reload",
    ]
    inside = [
        "@goto shed",
        "@dig up loft",
        "@spawn ball as mine",
        "@set mine colour=red",
        "@move mine loft",
        "@oneway shed down hall",
        "@examine orb",
    ]
    digest = world.digest
    assert {world.do("ann", line).outcome for line in outside} == {"refused"} and world.digest == digest
    assert {world.do("ann", line).outcome for line in inside} == {"done"}
    assert "only in plot" in world.do("ann", "@move mine hall").text
    build(world, "@confine ann")
    assert world.do("ann", "@destroy orb").outcome == "done"
