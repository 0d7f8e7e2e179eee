import pytest


def test_things_go_in_and_come_out(house):
    house.spawn("box as trunk at hall", "ball as orb at bubba")
    assert house.does("put ball in box").heard == {"alice": "Bubba puts the ball in the box."}
    assert "a ball in the box" in house.text("look")
    assert house.text("get ball from box") == "You take the ball from the box."
    assert house.refused("get ball from box").text == "You find no 'ball' in the box."


def test_an_anvil_outweighs_a_baskets_spare_capacity_even_by_way_of_a_bag(house):
    house.spawn(
        "box as basket at hall capacity=10",
        "bag at basket",
        "ball at basket weight=6",
        "sword as anvil at bubba weight=5",
    )
    for holder in ("basket", "bag"):
        assert house.refused(f"put anvil in {holder}").text == "There is no room for the sword in the box."


def test_a_box_is_as_heavy_as_what_it_holds(house):
    house.spawn("box as trunk at hall", "ball at trunk weight=59")
    assert "too heavy" in house.refused("get box").text


def test_a_shut_trunk_is_as_if_its_spoon_did_not_exist(house):
    house.spawn("box as trunk at hall open=false", "ball as spoon at trunk", "sword at bubba")
    assert house.refused("get spoon").text == "You see no 'spoon' here."
    assert house.refused("put sword in trunk").text == "The box is shut."
    assert "spoon" not in house.sees()
    assert house.refused("shut trunk").heard == {}
    house.does("open trunk", "get spoon")
    assert house.refused("open trunk").heard == {}


@pytest.mark.parametrize("inner", ["sack", "pouch", "tin"])
def test_a_sack_cannot_go_into_itself_or_anything_in_it(house, inner):
    house.spawn("bag as sack at bubba", "bag as pouch at sack", "box as tin at pouch")
    assert house.refused(f"put sack in {inner}").text == "The bag cannot go inside itself."


def test_one_can_climb_into_a_barrel_but_not_into_one_that_is_carried(house):
    house.spawn("box as barrel at hall capacity=200", "bag at bubba capacity=200")
    house.refused("enter bag")
    assert house.refused("climb out").text == "There is nothing here to climb out of."
    house.does("enter barrel")
    assert house.text("look").startswith("Hall\n")
    house.does("shut barrel", actor="alice")
    assert house.text("look").startswith("You are shut inside the box.")
    assert house.refused("climb out").text == house.refused("north").text == "The box is shut."
    house.does("open barrel", "climb out")
    assert house.where("bubba") == "hall"


@pytest.fixture
def door(house):
    return house.spawn("door as hatch at hall").build("@hang hatch north")


def test_a_shut_door_stops_a_walker_and_nobody_sees_a_departure_or_an_arrival(door):
    result = door.refused("north")
    assert (result.text, result.heard) == ("The door is shut.", {})
    assert door.does("open door").heard == {
        "alice": "Bubba opens the door.",
        "carol": "The door swings open.",
    }
    assert door.does("shut door", actor="carol").heard["alice"] == "The door swings shut."
    assert door.sees("carol") == {"hatch"}


def test_a_lock_takes_only_its_own_key(door):
    door.build("@set hatch locked=true lock=attic").spawn(
        "key as wrong at bubba", "bag at alice", "key as right at alice opens=attic"
    )
    assert door.refused("open door").heard == {"alice": "Bubba rattles the door, but it is locked."}
    assert door.refused("unlock door with key").text == "The key does not fit."
    door.does("put key in bag", "unlock door", "open door", actor="alice")
    assert door.refused("lock door", actor="alice").text == "You must shut the door first."


def test_a_chute_leads_one_way(house):
    house.spawn("room as pit").build("@oneway hall east pit", "@move carol pit")
    assert house.does("east").heard["carol"] == "Bubba arrives from the west."
    house.refused("west")


def test_removing_an_exit_removes_both_directions_and_tells_both_rooms(house):
    heard = house.do("admin", "@unexit hall north").heard
    assert (heard["bubba"], heard["carol"]) == ("The way north closes.", "The way south closes.")
    house.refused("south", actor="carol")


def test_a_box_becomes_a_portal_at_run_time_and_a_box_again(house):
    house.spawn("box as crate at hall", "ball as orb at bubba").build(
        "@trait crate +portal", "@set crate leads_to=attic"
    )
    assert house.does("put ball in box").heard["carol"] == "A ball falls out of nowhere."
    assert house.sees(line="look through box") == {"carol", "orb"}
    house.does("shut box")
    house.refused("enter box")
    house.does("open box", "enter box")
    assert house.where("bubba") == house.where("orb") == "attic"
    house.build("@trait crate -portal").spawn("sword as blade at alice")
    house.does("put sword in box", actor="alice")
    assert house.where("blade") == "crate"


def test_portals_that_lead_into_each_other_are_refused_and_not_followed_for_ever(house):
    house.spawn("box as one at hall", "box as two at hall", "ball at bubba")
    house.build("@trait one +portal", "@trait two +portal", "@set one leads_to=two", "@set two leads_to=one")
    assert "circle" in house.refused("put ball in one").text


def test_a_door_can_be_found_in_the_dark(door):
    door.build("@set hall dark=true")
    assert door.sees() == set()
    door.does("open door", "north")


@pytest.mark.parametrize("line", ["put bag{0} in bag{1}", "put bag{1} in bag{0}"])
def test_bags_nest_only_so_deep_from_either_end(house, line):
    house.spawn(*(f"bag as bag{n} at bubba" for n in range(40)))
    refusals = [text for n in range(39) if "You put" not in (text := house.text(line.format(n, n + 1)))]
    assert "nested 32 deep at most" in refusals[0]
    house.does("examine bag0", "examine bag39")


def test_an_answer_is_an_answer_even_if_it_is_also_a_command(house):
    house.spawn("door at hall adjectives=north", "door at hall adjectives=south").refused("open door")
    assert house.text("north") == "You open the north door."
