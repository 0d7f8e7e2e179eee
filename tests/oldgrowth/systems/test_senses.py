"""Light, glass, mirrors, views and sound: systems that have never heard of one another."""

import pytest


@pytest.fixture
def crypt(house):
    return house.build("@set hall dark=true").spawn("sword as blade at hall")


def test_darkness_shows_nothing_and_gives_away_no_names(crypt):
    result = crypt.do("bubba", "look")
    assert (result.text, result.seen) == ("It is pitch dark.", [])
    assert crypt.refused("get sword").text == crypt.refused("get unicorn").text == "It is pitch dark."
    assert crypt.refused("get sword", actor="carol").text == "You see no 'sword' here."


def test_in_the_dark_deeds_go_unseen_and_voices_have_no_names(crypt):
    crypt.spawn("ball at bubba")
    assert crypt.does("drop ball").heard == {}
    assert crypt.does("say boo").heard == {"alice": 'Someone says, "boo"'}


@pytest.mark.parametrize(
    ("holder", "is_lit"),
    [("hall", True), ("alice", True), ("open", True), ("glass", True), ("shut", False), ("attic", False)],
)
def test_a_lamp_lights_a_room_unless_it_is_shut_away(crypt, holder, is_lit):
    crypt.spawn(
        "box as open at hall",
        "glass_box as glass at hall",
        "box as shut at hall open=false",
        f"lamp at {holder} lit=true",
    )
    assert ("blade" in crypt.sees()) == is_lit


def test_a_lamp_that_one_carries_can_be_lit_by_feel(crypt):
    crypt.spawn("lamp at bubba")
    assert crypt.does("light lamp").heard == {"alice": "Bubba lights the lamp."}
    crypt.does("get sword", "douse lamp")
    assert crypt.sees() == set()


def test_from_the_dark_a_lit_room_can_be_seen_but_not_the_other_way(crypt):
    crypt.build("@set hall see_through=north", "@set attic see_through=south")
    assert crypt.text("look") == "It is pitch dark.\nTo the north you see Carol."
    assert crypt.sees("carol") == crypt.sees("carol", "look south") == set()
    assert crypt.does("emote waves", actor="carol").heard == {
        "alice": "Carol waves.",
        "bubba": "Carol waves.",
    }
    assert crypt.does("emote waves").heard == {}


def test_a_blindfold_blinds_its_wearer_who_is_still_seen(house):
    house.spawn("blindfold at bubba", "ball at alice")
    assert "alice" in house.sees()
    house.does("wear blindfold")
    assert (house.text("look"), house.sees(), house.sees("alice")) == (
        "You can see nothing through the blindfold.",
        set(),
        {"bubba"},
    )
    assert house.does("drop ball", actor="alice").heard == {}
    assert house.does("say hello", actor="alice").heard == {"bubba": 'Someone says, "hello"'}
    assert house.does("remove blindfold").heard == {"alice": "Bubba takes off the blindfold."}


def test_a_blindfold_works_out_of_doors_too(field):
    field.do("admin", "@spawn blindfold at bubba")
    field.do("bubba", "wear blindfold")
    assert field.do("bubba", "look").seen == []


def test_glass_is_seen_through_but_not_reached_through(house):
    house.spawn("glass_box as case at hall", "ball as medal at case")
    assert "medal" in house.sees()
    assert house.refused("get medal").text == "The glass box is shut."
    assert house.refused("get unicorn").text == "You see no 'unicorn' here."
    house.does("open case", "get medal")


def test_in_a_red_box_a_red_ball_is_invisible_and_a_green_one_looks_black(house):
    house.spawn(
        "glass_box as case at hall tint=red",
        "ball as one at case colour=red",
        "ball as two at case colour=green",
    )
    assert house.sees() == {"alice", "case", "two"}
    assert "a black ball in the glass box" in house.text("look")
    assert house.text("examine black ball").startswith("A black ball.")
    assert [house.refused(f"examine {colour} ball").text[:10] for colour in ("red", "green")] == [
        "You see no"
    ] * 2
    assert house.do("admin", "@destroy two").heard["bubba"] == "The black ball vanishes."
    house.does("open case")
    assert (house.find("one").colour, "a red ball" in house.text("look")) == ("red", True)


def test_a_box_with_two_holes_gives_two_paths_and_one_description(house):
    house.spawn("box as crate at hall open=false", "ball as orb at crate").build("@trait crate +perforated")
    result = house.do("bubba", "look")
    assert (result.text.count("ball"), result.seen.count("orb")) == (1, 1)
    assert "too small" in house.refused("get ball").text


def test_mirrors_give_more_paths_and_no_more_things_even_face_to_face(house):
    house.spawn("ball as orb at hall", *["mirror at hall"] * 6)
    result = house.do("bubba", "look")
    assert (result.text.count("ball"), result.seen.count("orb")) == (1, 1)
    assert "a ball" in house.text("examine mirror")
    house.does("get ball")


def test_a_mirror_shows_the_room_that_it_faces_if_that_is_lit(house):
    house.spawn("mirror at hall faces=attic", "ball as orb at attic")
    assert "In the mirror you see Carol and a ball." in house.text("look")
    assert house.refused("get ball").text == "That is only a reflection in the mirror."
    assert house.does("get ball", actor="carol").heard["bubba"] == "Carol picks up the ball."
    assert house.does("say hello", actor="carol").heard == {}
    house.build("@set attic dark=true")
    assert "carol" not in house.sees()


def test_tinted_glass_in_a_mirror_through_an_exit(house):
    house.spawn(
        "room as vault",
        "mirror at attic faces=vault",
        "glass_box as case at vault tint=blue",
        "ball at case colour=green",
    )
    house.build("@set hall see_through=north")
    assert "a blue ball in the glass box" in house.text("look")


def test_one_can_look_through_any_exit_on_purpose(house):
    assert house.text("look north") == "Attic\nYou see Carol.\nExits: south."
    assert "carol" not in house.sees()
    house.refused("look west")


def test_a_shout_carries_next_door_and_a_door_muffles_it(house):
    house.spawn("room as roof", "door as hatch at hall open=true").build(
        "@exit attic up roof", "@hang hatch north"
    )
    house.do("dave", "i")
    house.build("@move dave roof")
    assert set(house.does("say hello").heard) == {"alice"}
    assert house.does("shout fire").heard == {
        "alice": 'Bubba shouts, "fire"',
        "carol": 'From the south: Someone shouts, "fire"',
    }
    house.does("shut door")
    assert house.does("shout fire").heard["carol"] == "You hear shouting, muffled, from the south."


def test_a_whisper_reaches_its_listener_and_a_distant_dish(house):
    house.do("dave", "i")
    assert house.does("whisper the way to go to alice").heard == {
        "alice": 'Bubba whispers to you, "the way to go"',
        "dave": "Bubba whispers something to Alice.",
    }
    house.spawn("dish at attic faces=hall")
    assert (
        house.does("whisper alice run").heard["carol"]
        == 'From the parabolic dish: Someone whispers to someone, "run"'
    )


def test_tell_reaches_one_player_anywhere(house):
    assert house.does("tell CAROL come down").heard == {"carol": 'Bubba tells you, "come down"'}
    house.refused("tell nobody hello")
