"""Furniture, clothing, food, combat, fire and sanity."""

import pytest

from oldgrowth import WorldError, years


def test_sitting_and_standing(house):
    house.spawn("chair as bench at hall", "food as pear at hall")
    house.does("sit on bench", "get pear", "drop pear")
    assert (house.where("bubba"), house.where("pear")) == ("bench#sitting on", "hall")
    assert "Bubba sitting on the chair" in house.text("look", "alice")
    assert house.refused("north").text == "You must get up from the chair first."
    assert house.refused("west").text == "You can't go west from here."
    house.refused("sit on bench", actor="alice")
    house.does("stand")
    house.refused("stand")


def test_things_are_put_on_a_table_and_taken_off(house):
    house.spawn("table at hall", "ball at bubba")
    house.does("put ball on table")
    assert house.text("examine table") == "A table.\nOn it you see a ball."
    house.does("take ball off table")


@pytest.fixture
def dressed(house):
    house.spawn(
        "garment as vest at bubba noun=vest",
        'garment as smock at bubba noun=smock bulk=3 covers=["chest", "arms"]',
    )
    house.spawn("garment as hat at bubba noun=hat covers=head", "garment as shirt at bubba noun=shirt bulk=3")
    house.does("wear vest", "put on smock", "put hat on")
    return house


def test_an_outer_garment_hides_an_inner_one_from_all_but_its_wearers_list(dressed):
    assert dressed.text("look at bubba", "alice").splitlines()[-2:] == [
        "Bubba wears a smock and a hat.",
        "Bubba holds a shirt.",
    ]
    assert dressed.text("equipment") == "You are wearing a hat, a smock and a vest."
    assert dressed.refused("examine vest", actor="alice").text.startswith("You see no 'vest'")


def test_layers_go_on_and_come_off_in_order(dressed):
    assert dressed.refused("wear shirt").text == "The shirt will not go on over the smock."
    assert dressed.refused("remove vest").text == "You must take off the smock first."
    assert (
        dressed.refused("drop hat").text
        == dressed.refused("give hat to alice").text
        == "You must take off the hat first."
    )
    dressed.does("take off hat", "drop hat", "drop all")
    assert dressed.text("i") == "You are carrying nothing.\nYou are wearing a vest and a smock."


def test_food_heals_and_is_gone_and_a_flask_stays(house):
    house.spawn("food as pie at hall portions=2", "flask at bubba portions=1").build("@set bubba health=75")
    house.does("eat pie", "eat pie", "drink flask")
    assert (house.find("pie"), house.find("bubba").health) == (None, 100)
    assert house.refused("drink flask").text == "The flask is empty."


def wounds(house, *armour):
    with house.supposing():
        if armour:
            house.spawn(" ".join(["armour at alice", *armour])).does("wear armour", actor="alice")
        house.does("hit alice")
        return 100 - house.find("alice").health, 100 - house.find("bubba").health


def test_armour_lessens_a_blow_and_thorns_return_it(house):
    bare, _ = wounds(house)
    assert wounds(house, "") == (bare - 4, 0)
    assert wounds(house, "thorns=3") == (bare - 4, 3)
    assert wounds(house, "thorns=true") == (bare - 4, bare // 2)
    house.spawn("armour at alice", "armour at bubba thorns=9").does("wear armour")
    assert wounds(house)[0] >= 8
    assert wounds(house)[1] == 0


def test_only_the_two_parties_learn_the_damage_and_nobody_can_hit_themselves(house):
    house.do("dave", "i")
    house.spawn("sword at bubba")
    result = house.does("hit alice")
    damage = 100 - house.find("alice").health
    assert result.heard == {
        "alice": f"Bubba hits you with the sword, for {damage}.",
        "dave": "Bubba hits Alice with the sword.",
        "carol": "You hear a scuffle from the south.",
    }
    house.refused("hit me")


def test_death_leaves_a_body_and_belongings_which_persist(house):
    house.spawn("sword as heirloom at carol").build("@set carol health=1", "@move bubba attic")
    assert "You die." in house.does("hit carol").heard["carol"]
    house.wait(years(20))
    assert "Carol's body and a sword on Carol's body" in house.text("look")
    assert (house.where("carol"), house.find("carol").health, house.find("carol").contents) == (
        "hall",
        100,
        [],
    )
    house.does("get sword from body")


def test_a_burning_room_affects_all_that_is_in_it_and_burns_out(house):
    house.spawn(
        "log as fuel at hall",
        "box as crate at hall open=false",
        "log as hidden at crate",
        "log as safe at attic",
        "sword as blade at hall",
    )
    house.build("@trait hall +burning", "@set hall fuel_ticks=6")
    assert "The heat sears you. (Health 95.)" in house.wait(100).heard["bubba"]
    assert [house.find(name).health for name in ("bubba", "alice", "carol")] == [70, 70, 100]
    assert [name for name in ("fuel", "hidden", "safe", "blade") if house.find(name)] == ["safe", "blade"]
    assert "on fire" not in house.text("look")


def test_horrors_take_sanity_and_a_memory_with_no_body_restores_it(house):
    house.spawn("boulder as idol at hall", "sword as blade at bubba").build("@trait idol +horror")
    assert house.does("examine idol").heard == {"alice": "Bubba shudders."}
    assert house.find("bubba").sanity == 7
    house.does("reflect on my childhood")
    assert house.find("bubba").sanity == 9
    house.refused("get childhood")
    house.does("x idol", "x idol", "x idol")
    assert (house.find("bubba").sanity, house.where("blade")) == (0, "hall")


def test_with_the_place_of_arrival_gone_the_dead_get_up_where_they_fell_and_newcomers_are_told(house):
    house.build("@move bubba attic", "@move alice attic", "@destroy hall", "@set carol health=1").does(
        "hit carol"
    )
    assert (house.where("carol"), len(house.all("body"))) == ("attic", 1)
    with pytest.raises(WorldError, match="where players arrive is gone"):
        house.do("dave", "look")
