import random
from fractions import Fraction
from itertools import pairwise

import pytest

from oldgrowth import hours
from oldgrowth.testing import Simulation
from tests.support import build


def sees(world, actor="bubba"):
    return set(world.do(actor, "look").seen)


@pytest.fixture
def garden(field):
    """A five-foot wall just north of six-foot Bubba and three-foot Alice."""
    build(
        field,
        "@set bubba height=1.83",
        "@set alice height=0.91 weight=15",
        "@spawn wall as the-wall at field#1000,1001 height=1.52 width=20",
        "@spawn boulder as rock at field#1000,1010",
        "@spawn dragon as smaug at field#1000,1300,100",
    )
    return field


def test_a_child_lifted_up_sees_over_the_wall(garden):
    assert "rock" in sees(garden)
    assert "rock" not in sees(garden, "alice")
    garden.do("bubba", "lift alice")
    assert "rock" in sees(garden, "alice")
    assert garden.do("alice", "north").text == "You must get down first."
    garden.do("alice", "climb down")
    assert "rock" not in sees(garden, "alice")


def test_a_child_climbs_the_wall_and_comes_down_on_her_own_side(garden):
    garden.do("alice", "climb wall")
    assert "rock" in sees(garden, "alice")
    garden.do("alice", "climb down")
    assert str(garden.find("alice").position) == "field#1000,1000"


def test_the_dragon_appears_after_a_few_steps_back(garden):
    assert "smaug" not in sees(garden, "alice")
    garden.do("alice", "south 3")
    garden.wait(1)
    assert "smaug" in sees(garden, "alice")


def test_what_is_hidden_cannot_be_named_and_its_deeds_are_only_heard(garden):
    garden.do("carol", "look")
    build(garden, "@move carol field#1000,1012", "@spawn ball at carol")
    assert garden.do("alice", "examine rock").text.startswith("You see no 'rock'")
    assert set(garden.do("carol", "drop ball").heard) == {"bubba"}
    assert garden.do("carol", "say boo").heard["alice"] == 'To the north: Someone says, "boo"'


def test_each_living_has_a_range_and_a_smallest_size(field):
    build(field, "@spawn ball as near at field#1000,1010", "@spawn tree as far at field#1000,1500")
    assert sees(field) >= {"near", "far"}
    build(field, "@set bubba sight_range=400", "@set alice smallest_seen=0.5")
    assert (sees(field) - {"alice"}, sees(field, "alice") - {"bubba"}) == ({"near"}, {"far"})


@pytest.mark.parametrize("setting", ["hour=0", "weather=fog", "weather=snow"])
def test_night_and_weather_shorten_sight(field, setting):
    build(field, "@spawn tree as near at field#1000,1010", "@spawn tree as far at field#1000,1100")
    build(field, f"@set field {setting}")
    assert sees(field) == {"alice", "near"}


def test_a_lamp_shows_what_is_near_it_from_afar_unless_it_is_shut_away(field):
    build(field, "@set field hour=0", "@spawn tree as far at field#1000,1200")
    build(field, "@spawn box as crate at field#1000,1190", "@spawn lamp at crate lit=true")
    assert "far" in sees(field)
    build(field, "@set crate open=false")
    assert "far" not in sees(field)


def test_a_cave_is_pitch_dark_without_a_lamp(field):
    build(field, "@paint cave over field#990,990 field#1010,1010", "@spawn ball as it at field#1000,1005")
    assert field.do("bubba", "look").text == "It is pitch dark."
    build(field, "@spawn torch at alice")
    assert "it" in sees(field)


def test_a_roof_hides_the_sky_and_keeps_off_the_rain(field):
    build(field, "@set field weather=rain", "@spawn dragon as smaug at field#1000,1020,50")
    assert "rain is falling" in field.do("bubba", "look").text and "smaug" in sees(field)
    build(field, "@paint roof over field#990,990 field#1010,1010")
    assert field.do("bubba", "weather").text == "Rain patters on the roof."
    assert "smaug" not in sees(field)


def test_blindfolds_and_mirrors_work_outdoors(garden):
    build(garden, "@spawn mirror at field#1015,1000")
    assert "In the mirror you see a boulder" in garden.do("alice", "look").text.replace("Alice and ", "")
    build(garden, "@spawn blindfold at bubba")
    garden.do("bubba", "wear blindfold")
    assert sees(garden) == set()


def test_sound_fades_with_distance(field):
    heard = []
    for metres in (10, 28, 300, 450, 600):
        build(field, f"@move alice field#1000,{1000 - metres}")
        heard.append([field.do("bubba", f"{verb} hi").heard.get("alice") for verb in ("say", "shout")])
    assert heard == [
        ['Bubba says, "hi"', 'Bubba shouts, "hi"'],
        ["You hear voices to the north.", 'To the north: Bubba shouts, "hi"'],
        [None, 'Far to the north: Someone shouts, "hi"'],
        [None, "You hear shouting, far to the north."],
        [None, None],
    ]


def test_the_woodland_has_nights():
    world = Simulation("woodland")
    assert "morning" in world.do("bubba", "weather").text
    world.wait(hours(16))
    assert "night" in world.do("bubba", "weather").text


def _is_clear(eye, aim, box):
    """In exact fractions: between each two places where the line meets the plane of a face, is it inside?"""
    cuts = {Fraction(0), Fraction(1)}
    for axis in range(3):
        if aim[axis] != eye[axis]:
            cuts |= {(face - eye[axis]) / (aim[axis] - eye[axis]) for face in box[axis]}
    cuts = sorted(cut for cut in cuts if 0 <= cut <= 1)
    middles = [(a + b) / 2 for a, b in pairwise(cuts)]
    return not any(
        all(low < eye[axis] + t * (aim[axis] - eye[axis]) < high for axis, (low, high) in enumerate(box))
        for t in middles
    )


@pytest.mark.parametrize("seed", range(8))
def test_sight_lines_agree_with_brute_force(field, seed):
    dice, boxes = random.Random(seed), {}
    eye = (Fraction(1000), Fraction(1000), Fraction(dice.randint(5, 60) * 2 + 1, 32))
    build(field, "@destroy alice", f"@set bubba eye_height={float(eye[2])}")
    for index in range(70):
        kind = "wall" if index < 14 else "ball"
        x, y, z = dice.randint(970, 1030), dice.randint(970, 1030), dice.choice([0, 0, 0, 2, 9])
        # Sizes that a float holds exactly, and that seldom let a line graze an edge.
        wide, deep = (Fraction(dice.randint(5, 900 if kind == "wall" else 90) * 2 + 1, 128) for _ in "xy")
        high = Fraction(dice.randint(10, 220) * 2 + 1, 128)
        sizes = f"width={float(wide)} depth={float(deep)} height={float(high)}"
        build(field, f"@spawn {kind} as {kind}{index} at field#{x},{y},{z} {sizes}")
        boxes[f"{kind}{index}"] = (
            (x - wide / 2, x + wide / 2),
            (y - deep / 2, y + deep / 2),
            (z or -1, z + high),
        )

    def stands_over(box, point):
        return all(box[axis][0] < point[axis] < box[axis][1] for axis in range(2))

    expected = set()
    for name, box in boxes.items():
        middle = (sum(box[0]) / 2, sum(box[1]) / 2, box[2][1])
        nearest = (*(min(max(eye[axis], box[axis][0]), box[axis][1]) for axis in range(2)), box[2][1])
        walls = [b for n, b in boxes.items() if n != name and n[0] == "w"]
        walls = [wall for wall in walls if not stands_over(wall, eye) and not stands_over(wall, middle)]
        if any(all(_is_clear(eye, aim, wall) for wall in walls) for aim in (middle, nearest)):
            expected.add(name)
    assert sees(field) == expected
    assert 0 < len(expected) < len(boxes)
