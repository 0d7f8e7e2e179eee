import random
import re

import pytest

from tests.support import build


@pytest.fixture
def view(field):
    build(field, "@destroy alice")

    def view(*things, line="look"):
        build(field, *(thing if thing[0] == "@" else f"@spawn {thing}" for thing in things))
        return field.do("bubba", line).text.splitlines()[-1]

    return view


def test_things_are_placed_by_one_another(view):
    assert (
        view(
            "wall at field#1000,1005 height=1.5", "tree as oak at field#1000,1012", "squirrel at oak#climbing"
        )
        == "You see a wall a few paces to the north; behind the wall is a tree with a squirrel climbing it."
    )


def test_beside_on_in_and_above(view):
    text = view(
        "table as t at field#1010,1000",
        "lamp at t#on",
        "box as b at field#1011,1001",
        "ball at b",
        "dragon at field#1010,1000,20",
    )
    assert text == (
        "A dozen paces to the east you see a table with a lamp on it; beside the table is a box with a ball in it; "
        "in the air above it is a dragon."
    )


def test_like_things_are_grouped(view):
    text = view(
        "@scatter tree 40 over field#985,1060 field#1015,1090",
        "@scatter log 25 over field#1020,999 field#1024,1001",
    )
    assert "dozens of logs a stone's throw to the east" in text.lower()
    assert "a stand of trees" in text.lower() and "to the north" in text


def test_the_most_notable_comes_first(view, field):
    field.do("carol", "look")
    text = view(
        "@move carol field#1000,970",
        "ball at field#1005,1000",
        "@scatter tree 300 over field#900,900 field#1100,1100",
    )
    assert text.startswith("You see Carol a stone's throw to the south.")


def test_a_look_in_one_direction_leaves_out_the_rest(view):
    assert view("ball at field#1000,1005", "axe at field#1000,995", line="look south") == (
        "You see an axe a few paces to the south."
    )
    assert view(line="look east") == "You see nothing of note to the east."


def test_roads_and_water_are_part_of_the_view(view):
    text = view(
        "@paint road over field#0,999 field#2000,1001", "@paint sea over field#0,1300 field#9000,9000"
    )
    assert text.endswith("You are on a road that runs east and west, and the sea lies far to the north.")


@pytest.mark.parametrize("seed", range(12))
def test_any_crowd_reads_as_a_few_sound_sentences(view, seed):
    dice = random.Random(seed)
    kinds = "tree log wall boulder ball deer squirrel stump hole arrow box table dragon".split()  # noqa: SIM905
    things = []
    for kind in dice.sample(kinds, dice.randint(2, 10)):
        x, y, side = dice.randint(940, 1040), dice.randint(940, 1040), dice.choice([10, 40, 150])
        things.append(
            f"@scatter {kind} {dice.choice([1, 2, 6, 30, 10_000])} over field#{x},{y} field#{x + side},{y + side}"
        )
    text = view(*things)
    assert 15 < len(text) < 700
    assert not re.search(r"\b(\w+) \1\b|  | [.,;]|\. [a-z]|None|\d|\ba [aeiou]", text), text


def test_the_map_shows_ground_and_things_with_north_up(view, field):
    view("@paint sea over field#1020,0 field#2000,2000", "tree at field#1000,1020", "hole at field#980,1000")
    rows = [row.split() for row in field.do("bubba", "map").text.splitlines()]
    assert (rows[8][15], rows[3][15], rows[8][10], rows[0][25]) == ("@", "T", "o", "~")
    assert "4 m" in field.do("bubba", "map").text
    assert field.do("bubba", "map 100").text.splitlines()[0].count("~") == 10


def test_a_litter_of_one_kind_hides_no_other(view):
    text = view(
        "@scatter ball 100 over field#990,990 field#1010,1010",
        "@scatter tree 10000 over field#900,1020 field#1100,1200",
        "@scatter dragon 1 over field#1030,1000 field#1030,1000",
    )
    assert all(word in text.lower() for word in ("balls", "trees", "a dragon"))


def test_a_painted_wall_and_a_far_light_are_told_of(view):
    assert "A high wall rises just to the north." in view("@paint wall over field#900,1002 field#1100,1003")
    assert (
        view("@set field hour=0", "lamp at field#1000,900 lit=true")
        == "You see a lamp some way to the south."
    )


def test_walls_on_both_sides_are_told_apart(view):
    text = view("wall at field#999,1000 width=0.3 depth=5", "wall at field#1001,1000 width=0.3 depth=5")
    assert "east" in text and "west" in text
