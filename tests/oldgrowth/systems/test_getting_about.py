"""Looking, walking and carrying."""

from oldgrowth.testing import Simulation
from tests.support import build, hall_world


def test_a_look_on_open_ground_says_what_is_where(field):
    build(
        field,
        "@spawn tree as oak at field#1000,1040",
        "@spawn ball as far at field#1000,2000",
        "@spawn axe at alice",
    )
    build(field, *["@spawn log at field#990,1000"] * 3, "@spawn sword at bubba")
    result = field.do("bubba", "look")
    assert (
        result.text.splitlines()[-1] == "You see Alice beside you. Three logs lie a dozen paces to the west, "
        "and a tree stands a stone's throw to the north."
    )
    assert set(result.seen) == {"alice", "oak", *(log.name for log in field.all("log"))}


def test_a_stump_is_noticed_in_the_thickest_forest(field):
    build(
        field,
        "@scatter tree 100000 over field#900,900 field#1100,1100",
        "@spawn stump as it at field#1050,1000",
    )
    result = field.do("bubba", "look")
    assert "it" in result.seen
    assert "a stump" in result.text and "Trees stand all around you" in result.text


def test_leaving_and_arriving_are_each_seen_in_their_own_room():
    sim = Simulation(hall_world())
    sim.do("below", "look")
    sim.do("above", "n")
    result = sim.do("bubba", "go north")
    assert result.heard == {"below": "Bubba goes north.", "above": "Bubba arrives from the south."}
    assert result.text == "Attic\nYou see Above.\nExits: south."
    assert sim.do("below", "south").text == "You can't go south from here."


def test_the_gate_joins_open_ground_to_rooms():
    sim = Simulation("woodland")
    assert sim.do("bubba", "enter gate").text.startswith("The Gatehouse")
    assert sim.do("bubba", "dig").outcome == "refused"
    sim.do("bubba", "out")
    assert sim.find("bubba").position.holder == "forest"


def test_walking_stops_at_the_edge_of_the_world(field):
    build(field, "@move bubba field#5,1048570")
    field.do("bubba", "north 5")
    field.wait(1)
    assert str(field.find("bubba").position) == "field#5,1048575"
    assert field.do("bubba", "west").text == "The world ends there."


def test_an_exit_to_a_room_that_has_gone_is_refused():
    sim = Simulation(hall_world())
    build(sim, "@destroy attic")
    assert sim.do("bubba", "north").outcome == "refused"
    assert "north" not in sim.do("bubba", "look").text


def test_getting_giving_and_dropping(field):
    build(field, "@spawn sword as blade at field#1001,1000", "@spawn sword at bubba")
    field.do("bubba", "get sword")
    assert field.do("bubba", "i").text == "You are carrying two swords."
    field.do("bubba", "give alice blade")
    assert field.do("bubba", "get blade").text == "Alice is holding the sword."
    field.do("alice", "drop blade")
    assert str(field.find("blade").position) == "field#1000,1000"
    assert field.do("alice", "drop blade").text == "You are not carrying any 'blade'."


def test_straining_at_a_boulder_is_seen_but_taking_oneself_fails_in_private(field):
    build(field, "@spawn boulder at field#1000,1001")
    result = field.do("bubba", "get boulder")
    assert (result.outcome, result.heard) == ("refused", {"alice": "Bubba strains at the boulder, in vain."})
    assert [(r.outcome, r.heard) for r in (field.do("bubba", f"get {x}") for x in ("me", "field"))] == [
        ("refused", {})
    ] * 2


def test_who_and_help(field):
    assert field.do("bubba", "who").text == "Playing now: Alice and Bubba."
    assert "fell TREE" in field.do("bubba", "help commands").text
    assert "@spawn" not in field.do("bubba", "help commands").text
    assert "@spawn KIND [as NAME]" in field.do("admin", "help @spawn").text
