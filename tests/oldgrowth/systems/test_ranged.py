import pytest

from tests.support import build


@pytest.fixture
def butts(field):
    build(
        field, "@spawn bow as yew at bubba", "@spawn arrow as shaft at bubba", "@move alice field#1000,1008"
    )
    return field


def test_an_arrow_wounds_and_lies_where_it_fell(butts):
    result = butts.do("bubba", "shoot alice")
    assert result.heard["alice"] == "Bubba shoots an arrow at you.\nThe arrow strikes you, for 15."
    assert (butts.find("alice").health, str(butts.find("shaft").position)) == (85, "field#1000,1008")
    assert butts.do("bubba", "shoot alice").text == "You have no arrows."


def test_armour_turns_an_arrow_and_its_thorns_do_not_reach_the_archer(butts):
    build(butts, "@spawn armour at alice thorns=true")
    butts.do("alice", "wear armour")
    butts.do("bubba", "shoot alice")
    assert (butts.find("alice").health, butts.find("bubba").health) == (89, 100)


def test_long_shots_sometimes_miss_and_fall_beyond(butts):
    build(butts, "@move alice field#1000,1140", "@set alice health=10000")
    landings = set()
    for _ in range(30):
        butts.do("bubba", "shoot alice")
        landings.add(str(butts.find("shaft").position))
        build(butts, "@move shaft bubba")
    assert landings == {"field#1000,1140", "field#1000,1144"}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("@move alice field#1000,1200", "out of range: 200 m off"),
        ("@spawn wall at field#1000,1004 height=3", "no 'alice'"),
        ("@destroy yew", "need a bow"),
    ],
)
def test_a_shot_needs_range_a_line_of_sight_and_a_bow(butts, setting, cause):
    build(butts, setting)
    assert cause in butts.do("bubba", "shoot alice").text
    assert str(butts.find("shaft").position) == "bubba"


def test_a_thrown_thing_goes_less_far_if_heavy_and_stops_at_a_wall(field):
    build(field, "@spawn ball as light at bubba", "@spawn log as heavy at bubba", "@spawn axe as it at bubba")
    build(field, "@spawn wall at field#1000,990 height=5")
    for line in ("throw ball north", "throw log east", "throw axe south"):
        assert field.do("bubba", line).outcome == "done"
    assert [str(field.find(name).position) for name in ("light", "heavy", "it")] == [
        "field#1000,1040",
        "field#1004,1000",
        "field#1000,991",
    ]


def test_a_shot_passes_an_open_exit_and_not_a_shut_door(house):
    house.spawn("bow at bubba", "arrow as shaft at bubba", "door as oak at hall").build("@hang oak north")
    house.refused("shoot carol")
    house.does("open door", "shoot an arrow at carol")
    assert (house.find("carol").health, house.where("shaft")) == (85, "attic")


def test_glass_and_reflections_cannot_be_shot_through(house):
    house.spawn("bow at bubba", "arrow at bubba", "glass_box as case at hall", "ball at case")
    house.spawn("mirror at hall faces=attic")
    assert house.refused("shoot ball").text == "The glass box is shut."
    assert "only a reflection" in house.refused("shoot carol").text
