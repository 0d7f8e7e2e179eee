"""Maps among a world's files, and in a world that is lived in."""

import unicodedata

import pytest

from oldgrowth import WorldError
from oldgrowth.testing import Simulation
from oldgrowth.worldfiles import loader, source
from oldgrowth.worldfiles.source import read_source
from tests.oldgrowth.worldfiles.tiled import (
    ART,
    WALLS,
    art_of,
    as_bytes,
    drawn,
    objects,
    tmx,
    warnings_of,
    warp,
)
from tests.support import build

OPEN = drawn(*["......."] * 3)
CAFE_APART = unicodedata.normalize("NFD", "café")


@pytest.fixture
def folder(tmp_path):
    def write(files, code="world.arrival('inn#1,1')", edition=1):
        main = f"from oldgrowth import World, stock\nworld = World('w', edition={edition})\nworld.use(stock.system)\n"
        for name, data in as_bytes({"world.py": main + code, **files}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(data)
        return tmp_path

    return write


def warnings(path):
    return loader.check(read_source(path)).scope.rulebook.warnings


def where(world, *names):
    return " ".join(str(world.find(name).position) for name in names)


def with_warp(text, *args, **properties):
    return text.replace("</map>", warp(*args, **properties) + "</map>")


@pytest.mark.parametrize("path", ["Maps/inn.tmx", "maps/town/inn.TMX", "maps/inn.tmj", "MAPS/town/inn.json"])
def test_a_map_is_found_in_any_folder_of_maps(folder, path):
    solid = {"type": "tileset", "properties": [{"name": "solid", "value": True}]}
    tiles = {"data": [(sign == "#" and 1) or 0 for row in ART for sign in row]}
    tmj = {"width": 5, "height": 5, "layers": [tiles], "tilesets": [{"source": "../tilesets/stone.tsj"}]}
    made = folder({path: tmx(WALLS) if path.lower().endswith("tmx") else tmj, "Tilesets/stone.tsj": solid})
    assert (art_of(Simulation(made)), warnings(made)) == (ART, [])


def test_a_file_that_nearly_counts_is_named_and_one_that_plainly_does_not_is_not(folder):
    strays = [
        "Job/h.xml",
        "h.xml",
        "jobs/h.xml.txt",
        "levels/a.tmj",
        "maps/b.tmx.txt",
        "maps/c.json",
        "pictures/d.tif",
        "z.tmx",
    ]
    others = [
        "README.md",
        "maps/inn.tmx~",
        "maps/wood.png",
        "maps/.DS_Store",
        "jobs/README",
        "tests/e.tmx",
        "notes.txt",
    ]
    made = folder({"maps/inn.tmx": tmx(WALLS), **dict.fromkeys(strays + others, "{}")}, edition=2)
    found = warnings(made)
    assert [warning.partition(": it is not read")[0] for warning in found] == strays
    assert "jobs/h.xml.txt: it is not read; a job file ends in .xml, and lies in jobs/" in found


def test_a_file_that_release_1_did_not_open_cannot_stop_a_world(folder, monkeypatch):
    made = folder({"maps/inn.tmx": tmx(WALLS), "maps/vast.json": " " * 9000})
    (made / "maps" / "gone.tmj").symlink_to("nowhere")
    monkeypatch.setattr(source, "MAX_SOURCE_BYTES", 5000)
    assert [warning.split(";")[0] for warning in warnings(made)] == [
        "maps/gone.tmj: it is not read",
        "maps/vast.json: it is not read",
    ]


@pytest.mark.parametrize(
    ("stem", "name", "typed"),
    [
        (CAFE_APART, "café", "café"),
        ("Bob's house", "Bobs house", "Bob's house"),
        ("cave (2)", "cave 2", "cave 2"),
    ],
)
def test_a_map_has_a_name_that_can_be_typed(folder, stem, name, typed):
    inn = tmx(WALLS, warp(1, 2, map=f"../maps/{stem}.tmx", x=3, y=3))
    world = Simulation(folder({"maps/inn.tmx": inn, f"maps/{stem}.tmx": tmx(WALLS)}))
    world.do("bubba", f"go to {typed}")
    world.wait(3)
    assert where(world, "bubba") == f"{name}#3,3"
    build(world, f"@move bubba {name}#1,1")


def test_a_world_that_spells_a_name_with_a_combining_accent_keeps_it(folder):
    world = Simulation(folder({f"maps/{CAFE_APART}.tmx": tmx(WALLS)}, f"world.arrival('{CAFE_APART}#1,1')"))
    assert art_of(world, CAFE_APART) == ART


def test_what_stood_on_a_map_whose_name_could_not_be_typed_is_on_it_still(folder):
    files = {"maps/inn.tmx": OPEN, f"maps/{CAFE_APART}.tmx": tmx(WALLS)}
    world = Simulation(folder(files, f"world.arrival('inn#1,1')\nworld.tiles('{CAFE_APART}')"))
    world.do("bubba", "look")
    build(world, f"@move bubba {CAFE_APART}#3,1", f"@spawn gate as way at inn#3,1 leads_to={CAFE_APART}#1,1")
    world.reload(folder(files))
    assert (where(world, "bubba"), world.find("way").leads_to) == ("café#3,1", "café#1,1")


def test_a_map_gives_way_to_a_player_who_had_its_name_first(folder):
    world = Simulation(folder({"maps/inn.tmx": OPEN}))
    world.do("bubba", "look")
    world.reload(folder({"maps/old/bubba.tmx": OPEN}))
    assert world.do("bubba", "east").outcome == "done"


def test_nobody_slips_between_walls_that_touch_at_a_corner(folder):
    world = Simulation(folder({"maps/inn.tmx": drawn("...#.", "..#..", ".#...", "#....")}))
    assert [world.do("bubba", line).outcome for line in ("southeast", "go to 4,3")] == ["refused"] * 2


@pytest.fixture
def lived_in(folder):
    def edit(before, after, *lines, code="world.arrival('inn#1,1')"):
        world = Simulation(folder({"maps/inn.tmx": before, "maps/yard.tmx": OPEN}, code, edition=2))
        world.do("bubba", "look")
        build(world, *lines)
        world.reload(folder({"maps/inn.tmx": after}, code, edition=2))
        return world

    return edit


def test_what_a_new_wall_covers_goes_to_the_nearest_free_tile(lived_in):
    after = with_warp(drawn("....###", "....###", "....###"), 3, 1, map="yard", x=1, y=1)
    lines = "@move bubba inn#5,1", "@spawn box as chest at inn#6,2", "@spawn ball as b at chest"
    world = lived_in(OPEN, after, *lines, "@spawn boulder as rock at inn#3,0 width=1 depth=1")
    assert where(world, "bubba", "chest", "b", "rock") == "inn#3,2 inn#3,2 chest inn#3,0"
    assert world.do("bubba", "west").outcome == "done"


def test_what_a_smaller_map_leaves_outside_comes_in(lived_in):
    world = lived_in(OPEN, drawn("...", "..#"), "@move bubba inn#6,0", "@scatter ball 3 over inn#5,2 inn#6,2")
    assert where(world, "bubba") == "inn#2,0"
    assert [str(ball.position) for ball in world.all("ball")] == ["inn#2,0"] * 3


def test_whoever_is_walled_in_is_let_out(lived_in):
    lines = "@move bubba inn#6,1", "@spawn ball as b at inn#6,2"
    world = lived_in(OPEN, drawn(*["....#.."] * 3), *lines)
    assert where(world, "bubba", "b") == "inn#3,1 inn#3,2"


def test_the_side_with_the_way_out_gets_the_people_and_the_larger_side_keeps_its_things(lived_in):
    after = drawn(*["..#...."] * 3)
    world = lived_in(OPEN, after, "@move bubba inn#5,2", "@spawn ball as b at inn#6,2")
    assert where(world, "bubba", "b") == "inn#1,2 inn#6,2"


def test_a_room_with_a_warp_of_its_own_traps_nobody(lived_in):
    after = with_warp(drawn(*["....#.."] * 3), 6, 0, map="yard", x=1, y=1)
    assert where(lived_in(OPEN, after, "@move bubba inn#6,1"), "bubba") == "inn#6,1"


def test_a_prisoner_stays_in_the_cell(lived_in):
    before, after = drawn(*["...#..."] * 3), drawn(*["....#.."] * 3)
    world = lived_in(before, after, "@move bubba inn#4,1", "@spawn ball as b at inn#6,2")
    assert where(world, "bubba", "b") == "inn#5,1 inn#6,2"


def test_a_map_that_becomes_all_wall_sends_its_people_to_the_arrival(lived_in):
    world = lived_in(OPEN, drawn("##"), "@move bubba inn#4,1", code="world.arrival('yard#1,1')")
    assert where(world, "bubba") == "yard#1,1"


def test_ways_places_and_paint_outlast_a_redrawing(lived_in):
    code = """world.arrival('inn#1,1')
world.room('hall', exits={'north': 'inn#0,0'})
world.place('nook', at='inn#6,0')
world.paint('wall', 'pillar', over=('inn#2,2', 'inn#2,2'))"""
    after, gate = drawn(".....##", ".......", "......."), "@spawn gate as way at yard#3,1 leads_to=inn#5,0"
    world = lived_in(OPEN, after, gate, '@set hall exits={"north": "inn#0,0", "east": "inn#6,0"}', code=code)
    assert art_of(world) == [".....##", ".......", "..#...."]
    assert world.find("way").leads_to == "inn#4,0"
    assert world.find("hall").exits == {"north": "inn#0,0", "east": "inn#6,1"}
    assert world.find("inn").places["nook"]["point"] == (6, 1)


# Release 1 took this for one tile of wall, at 0,0.
BLOCK = tmx(objects('<object><polygon points="0,0 48,0 48,80 0,80"/></object>'))
FURNISHED = """world.arrival('inn#1,1')
world.thing('table', 'desk', at='inn#2,0')
world.things('chair', 'chairs', 2, at='inn#2,2')
world.room('hall', exits={'north': 'inn#1,3'})
world.thing('gate', 'way', at='yard#5,1', leads_to='inn#1,4')
world.once('ball')(lambda act: act.spawn('ball', 'inn#1,4', 'b'))"""


def test_an_edition_1_world_that_put_things_where_there_is_now_wall_loads_and_plays(folder):
    yard = with_warp(drawn("#......", "......."), 1, 1, map="inn", x=1, y=2)
    made = folder({"maps/inn.tmx": BLOCK, "maps/yard.tmx": yard}, FURNISHED)
    world = Simulation(made)
    world.do("bubba", "look")
    assert art_of(world) == ["###.."] * 5
    assert where(world, "bubba", "desk", "b") == "inn#3,1 inn#3,0 inn#3,4"
    assert [str(chair.position) for chair in world.all("chair")] == ["inn#3,2"] * 2
    ways = world.find("hall").exits["north"], world.find("way").leads_to, world.find("yard").warps["1,1"]
    assert ways == ("inn#3,3", "inn#3,4", "inn#3,2")
    assert "world.py:5: inn#2,0 is inside a wall, so the nearest free tile is used" in warnings(made)

    world.reload(folder({"maps/inn.tmx": tmx(objects("<object/>"))}, FURNISHED))
    assert world.find("yard").warps == {"1,1": "inn#1,2"}


def test_a_map_that_an_older_release_read_differently_is_kept_with_its_paint_until_it_is_forced(folder):
    world = Simulation(made := folder({"maps/inn.tmx": OPEN}))
    build(world, "@paint wall over inn#4,0 inn#4,1", "@set inn drawn=by-release-1")
    painted = art_of(world)
    for _ in range(2):
        (edit,) = world.reload(made)
        assert (edit["result"], art_of(world)) == ("kept", painted) and "--force inn" in edit["reason"]
    world.reload(made, force=["inn"])
    assert (art_of(world), world.reload(made)) == (["......."] * 3, [])


def test_in_edition_2_an_arrival_in_a_wall_is_a_mistake():
    with pytest.raises(WorldError, match=r"maps/inn\.tmx: players cannot arrive: inn#1,1 is inside a wall"):
        warnings_of({"maps/inn.tmx": BLOCK}, 2, "world.arrival('inn#1,1')")
