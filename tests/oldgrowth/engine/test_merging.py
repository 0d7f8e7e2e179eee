"""What a reload makes of edited files, in a world that has been played."""

import pytest

from oldgrowth import WorldError
from oldgrowth.debugging.moments import dumps, whole_moment
from oldgrowth.testing import Simulation
from oldgrowth.toolkit import surface_at
from oldgrowth.worldfiles.dumping import Dump
from tests.support import build

FILES = """
from oldgrowth import *
from oldgrowth import stock

world = World("town", edition=2)
world.use(stock.system)


class Purse(Trait):
    coins: int = 50


@world.verb("earn {count}", count=Number(-99, 99))
def earn(act, count):
    act.actor.coins += count


world.amend("player", Purse)
world.kind("stall", Physical, price=5)
world.zone("streets")
world.room("square", at="streets", description="A sqare.", exits={"north": "inn"})
world.room("inn", at="streets", exits={"south": "square"})
world.thing("stall", "pie-stall", at="square", price=7)
world.thing("ball", "football", at="square", colour="red")
world.things("arrow", "quiver", 3, at="inn", colour="grey")
world.ground("field")
world.paint("sand", "beach", over=("field#0,0", "field#9,9"))
world.paint("road", "lane", over=("field#0,4", "field#30,5"))
world.place("the beach", at="field#2,2", description="Sandy.")
world.arrival("square")
"""


class Town:
    def __init__(self, folder, files=FILES):
        self.folder, self.files = folder, files
        self.world = Simulation(self._write(files))
        self.do, self.find = self.world.do, self.world.find
        self.do("ann", "look")

    def _write(self, files):
        (self.folder / "world.py").write_text(files)
        return self.folder

    def edit(self, *pairs, more="", **options):
        files = self.files
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in files
            files = files.replace(old, new)
        plan = self.world.reload(self._write(files + more), **options)
        self.files = files + more
        self.reasons = {(edit["name"], edit["key"]): edit["reason"] for edit in plan}
        return {(edit["name"], edit["key"], edit["result"]) for edit in plan}

    def ground(self, *points):
        return [surface_at(self.find("field"), *point) for point in points]

    def dump(self, *names):
        state, rules = self.world._engine.state, self.world._engine.scope.rulebook
        return Dump(state, rules, [state.find(name) for name in names])


@pytest.fixture
def town(tmp_path):
    return Town(tmp_path)


def test_edits_reach_what_play_has_not_changed_and_the_rest_is_listed(town):
    town.do("ann", "get football")
    build(town.world, "@set pie-stall price=9")
    plan = town.edit(
        "sqare",
        "square",
        "price=7",
        "price=8",
        '"football", at="square", colour="red"',
        '"football", at="inn", colour="blue"',
    )
    assert plan == {
        ("square", "description", "applied"),
        ("pie-stall", "price", "kept"),
        ("football", "colour", "applied"),
        ("football", "position", "kept"),
    }
    assert "to 9; --force pie-stall" in town.reasons["pie-stall", "price"]
    assert "A square." in town.do("ann", "look").text
    assert (town.find("football").holder.name, town.find("football").colour) == ("ann", "blue")
    assert town.edit('"blue"', '"green"') == plan - {("square", "description", "applied")}
    assert town.edit(force=["pie-stall", "football"]) == {
        ("pie-stall", "price", "applied"),
        ("football", "position", "applied"),
    }
    assert town.edit() == set()
    assert town.find("pie-stall").price == 8
    with pytest.raises(WorldError, match="Did you mean 'football'"):
        town.edit(force=["futball"])


def test_a_value_a_trait_or_a_kind_can_be_taken_out_or_put_in(town):
    town.edit(", price=7", ', traits=[Purse], title="Pies"', '"ball", "football"', '"bag", "football"')
    stall = town.find("pie-stall")
    assert (stall.price, stall.coins, stall.title, town.find("football").kind) == (5, 50, "Pies", "bag")
    town.edit(", traits=[Purse]", "")
    assert "purse" not in town.find("pie-stall").traits


def test_an_exit_that_is_moved_is_not_doubled_and_a_builders_is_not_lost(town):
    build(
        town.world,
        "@spawn room as cellar at streets",
        "@oneway square down cellar",
        '@set inn exits={"south": "cellar"}',
    )
    plan = town.edit('{"north": "inn"}', '{"east": "inn"}', '{"south": "square"}', '{"south": "inn"}')
    assert plan == {
        ("square", "exit east", "applied"),
        ("square", "exit north", "removed"),
        ("inn", "exit south", "kept"),
    }
    assert town.find("square").exits == {"east": "inn", "down": "cellar"}
    town.edit('{"east": "inn"}', '{"north": "inn"}')
    assert town.find("square").exits == {"north": "inn", "down": "cellar"}


def test_what_is_no_longer_declared_stays_until_it_is_pruned(town):
    lines = [
        line
        for line in FILES.splitlines(keepends=True)
        if any(word in line for word in ("pie-stall", "football", "quiver", '"lane"', "the beach"))
    ]
    town.do("ann", "get football")
    plan = town.edit(*(part for line in lines for part in (line, "")))
    assert {result for _, _, result in plan} == {"undeclared"} and len(plan) == 5
    assert town.edit() == plan
    assert ("football", "ball", "kept") in town.edit(prune=True)
    assert town.find("pie-stall") is None and not town.world.all("arrow") and not town.find("field").places
    assert town.ground((2, 4), (20, 4)) == ["sand", "grass"]
    town.edit(more=lines[0])
    assert town.find("pie-stall").price == 7


def test_a_room_is_pruned_with_its_things_and_its_exits_but_not_under_a_player(town):
    town.do("ann", "north")
    gone = (
        ', exits={"north": "inn"}',
        "",
        'world.room("inn"',
        '# world.room("inn"',
        'world.things("arrow"',
        '# world.things("arrow"',
    )
    assert ("inn", "room", "kept") in town.edit(*gone, prune=True)
    build(town.world, "@move ann square")
    assert town.edit(prune=True) == {("inn", "room", "removed")}


def test_what_play_destroyed_never_comes_back_and_nothing_is_put_there(town):
    build(
        town.world,
        "@destroy football",
        *(f"@destroy {arrow.name}" for arrow in town.world.all("arrow")),
        "@destroy inn",
    )
    assert town.edit('"red"', '"blue"', force=["football"]) == {("football", "ball", "kept")}
    assert town.find("football") is None
    for edit in (
        {"more": 'world.thing("ball", "b", at="inn")'},
        {"more": 'world.room("yard", exits={"up": "inn"})'},
    ):
        with pytest.raises(
            WorldError, match=r"world.py:\d+: inn was destroyed in the game.*name another place"
        ):
            town.edit(**edit)
    with pytest.raises(WorldError, match="inn was destroyed"):
        town.edit('at="square", price', 'at="inn", price')


def test_several_alike_take_an_edit_but_for_those_that_play_has_moved(town):
    town.do("ann", "north")
    town.do("ann", "get arrow")
    plan = town.edit('3, at="inn", colour="grey"', '4, at="inn", colour="white"')
    assert plan == {
        ("quiver", "colour", "applied"),
        ("quiver", "count", "applied"),
        ("quiver", "arrow", "kept"),
    }
    assert sorted(arrow.colour for arrow in town.world.all("arrow")) == ["grey", "white", "white", "white"]


def test_paint_is_merged_by_the_square_metre_and_keeps_its_order(town):
    build(town.world, "@paint rock over field#8,8 field#12,8")
    plan = town.edit('"field#0,0", "field#9,9"', '"field#2,0", "field#14,9"', "Sandy", "Stony")
    assert plan == {
        ("beach", "paint", "applied"),
        ("beach", "paint", "kept"),
        ("field", "place the beach", "applied"),
    }
    assert town.ground((0, 0), (0, 4), (13, 0), (13, 4), (11, 8), (13, 8)) == [
        "grass",
        "road",
        "sand",
        "road",
        "rock",
        "sand",
    ]
    town.edit(force=["beach"])
    assert town.ground((11, 8)) == ["sand"]


def test_an_edit_of_what_is_done_once_is_not_passed_over_in_silence(town):
    town.edit(
        more='world.scatter("tree", "copse", 5, over=("field#50,50", "field#60,60"))\n@world.once("fix")\ndef fix(act): act.find("inn").lit = 1\n'
    )
    assert town.edit('"copse", 5', '"copse", 6', "lit = 1", "lit = 2") == {
        ("copse", "scatter", "kept"),
        ("fix", "once", "kept"),
    }


@pytest.mark.parametrize(("edition", "coins"), [(1, 500), (2, 50)])
def test_what_play_has_set_stays_set_in_edition_2_and_the_plan_warns_in_edition_1(tmp_path, edition, coins):
    town = Town(tmp_path, FILES.replace("edition=2", f"edition={edition}").replace("price=7", "price=5"))
    for name, line in (("ann", "earn -10"), ("ann", "earn 10"), ("bob", "look")):
        town.do(name, line)
    assert ("player", "coins", "applied") in town.edit(
        "= 50", "= 500", "Physical, price=5", "Physical, price=6"
    )
    assert (town.find("ann").coins, town.find("bob").coins, town.find("pie-stall").price) == (coins, 500, 5)
    assert town.reasons["player", "coins"].startswith(f"{3 - edition} of 2 follow")
    assert ("set back" in town.reasons["player", "coins"]) == (edition == 1)


def test_a_key_is_renamed_in_one_line_and_never_lost_without_one(town):
    town.do("ann", "earn 3")
    build(town.world, "@trait football +purse", "@set football coins=8")
    with pytest.raises(
        WorldError, match=r"world.py:9: the trait purse no longer has the key 'coins', but 2 .*rename_key"
    ):
        town.edit("coins", "money")
    town.edit("coins", "money", more='world.rename_key("coins", "money")\n')
    assert (town.find("ann").money, town.find("football").money, town.find("ann").get("coins")) == (
        53,
        8,
        None,
    )
    town.edit("    money: int = 50", "    pass", more='world.drop_key("money")')
    assert town.find("ann").get("money") is None


def test_a_declared_value_is_still_merged_under_its_new_key(town):
    plan = town.edit("price=5", "cost=5", "price=7", "cost=8", more='world.rename_key("price", "cost")')
    assert ("pie-stall", "cost", "applied") in plan and town.find("pie-stall").cost == 8


def test_a_kind_and_a_room_are_renamed_with_all_that_is_in_them_or_leads_there(town):
    town.do("ann", "north")
    build(
        town.world,
        "@spawn room as cellar",
        "@oneway cellar up inn",
        "@spawn stall at cellar",
        "@set pie-stall price=9",
    )
    with pytest.raises(WorldError, match="rename_kind"):
        town.edit('"stall"', '"booth"')
    more = 'world.rename_kind("stall", "booth")\nworld.rename_thing("inn", "tavern")\n'
    plan = town.edit('"stall"', '"booth"', '"inn"', '"tavern"', more=more)
    assert plan == {("stall", "kind", "applied"), ("inn", "thing", "applied")}
    assert (town.find("pie-stall").kind, town.find("pie-stall").price, town.find("inn")) == ("booth", 9, None)
    assert len(town.find("tavern").contents) == 4 and town.find("cellar").exits == {"up": "tavern"}
    assert [town.do("ann", way).outcome for way in ("south", "north")] == ["done", "done"]
    assert len(Town(town.folder, town.files).find("tavern").contents) == 3
    with pytest.raises(WorldError, match="no thing 'pub' is declared"):
        town.edit(more='world.rename_thing("tavern", "pub")')


def test_a_rename_can_come_after_the_reload_that_doubled_the_room_and_a_kind_can_be_renamed_twice(town):
    build(town.world, "@spawn ball as lost at inn", "@spawn stall as spare at inn")
    assert ("inn", "room", "undeclared") in town.edit('"inn"', '"tavern"')
    assert "rename_thing" in town.reasons["inn", "room"]
    more = 'world.rename_kind("stall", "booth")\nworld.rename_kind("booth", "cart")\n'
    town.edit('"stall"', '"cart"', more=f'world.rename_thing("inn", "tavern")\n{more}')
    assert (town.find("inn"), len(town.find("tavern").contents), town.find("spare").kind) == (None, 5, "cart")
    assert town.edit() == set() and Town(town.folder, town.files).find("pie-stall").kind == "cart"


def test_a_dump_that_play_has_overtaken_makes_nothing_twice_and_warns_of_nothing_false(town):
    build(
        town.world,
        "@spawn room as vault at streets",
        "@exit inn down vault",
        "@spawn coin at vault quantity=10",
    )
    (town.folder / "built.py").write_text(town.dump("vault").code)
    build(town.world, "@spawn coin at vault")
    assert ("coin in vault", "coin", "kept") in town.edit()
    assert [coin.quantity for coin in town.world.all("coin")] == [11]
    town.edit(more='world.room("inn", titel="Inn", scenery=["bar"])')
    slip, scenery = town.world._engine.scope.rulebook.warnings
    assert "Did you mean 'title'" in slip and "scenery maps" in scenery


def test_a_map_keeps_what_was_painted_on_it_and_says_what_its_new_walls_moved(tmp_path):
    (tmp_path / "maps").mkdir()

    def draw(*walls):
        tiles = ",".join(str(int(tile in walls)) for tile in range(25))
        layer = f'<layer name="Collision" width="5" height="5"><data encoding="csv">{tiles}</data></layer>'
        size = 'width="5" height="5" tilewidth="16" tileheight="16"'
        (tmp_path / "maps" / "hut.tmx").write_text(f'<map orientation="orthogonal" {size}>{layer}</map>')

    draw(0)
    town = Town(tmp_path, FILES + 'world.thing("chair", "stool", at="hut#2,2")')
    build(town.world, "@paint sand over hut#4,4 hut#4,4")
    draw(12)
    assert town.edit() == {("hut", "map", "applied"), ("stool", "position", "applied")}
    assert [surface_at(town.find("hut"), n, n) for n in (0, 2, 4)] == ["floor", "wall", "sand"]
    with pytest.raises(WorldError, match="off the map"):
        town.edit("hut#2,2", "hut#60,2")
    assert town.edit("hut#2,2", "hut#0,0") == {("stool", "position", "applied")}


def test_a_room_that_was_built_in_the_game_is_taken_for_the_one_that_is_then_declared(town):
    build(town.world, "@spawn room as garden at streets title=Garden", "@spawn ball at garden")
    plan = town.edit(more='world.room("garden", at="streets", title="Yard", description="Green.")\n')
    assert plan == {
        ("garden", "room", "applied"),
        ("garden", "description", "applied"),
        ("garden", "title", "kept"),
    }
    assert len(town.find("garden").contents) == 1
    with pytest.raises(WorldError, match="taken by a player"):
        town.edit(more='world.room("ann")')


def things_in(town):
    """Numbers aside, and without the players."""
    moment = whole_moment(town.world._engine.state, ())
    things = [thing for thing in moment["things"] if thing["kind"] not in ("admin", "player", "message_box")]
    rows = [
        dumps({**thing, "number": 0, "acts": 0, "name": thing["name"].partition(":")[0]}) for thing in things
    ]
    return sorted(rows), moment["ground"]


@pytest.mark.parametrize("names", [("garden", "field", "pie-stall"), ("streets", "field")])
def test_what_is_dumped_reloads_as_the_same_things_and_makes_them_in_a_new_world(
    town, tmp_path_factory, names
):
    build(town.world, "@grant ann builder")
    lines = ["@dig west garden", "west", '@describe here A "garden", with {braces}.', "@spawn chest as trunk", "@spawn key at trunk",
             "@spawn arrow", "@spawn arrow", "@trait trunk +purse", "@set trunk class=3", "@dig down hollow", "@set pie-stall price=9",
             "@paint lake over field#3,3 field#40,17"]  # fmt: skip
    assert [line for line in lines if town.do("ann", line).outcome != "done"] == []
    before, dumped = things_in(town), town.dump(*names)
    (town.folder / "built.py").write_text(dumped.code)
    assert {result for _, _, result in town.edit()} == {"applied"}
    assert things_in(town) == before
    assert any(
        "the price of pie-stall is overruled" in each for each in town.world._engine.scope.rulebook.warnings
    )
    fresh = tmp_path_factory.mktemp("fresh")
    (fresh / "built.py").write_text(dumped.code)
    assert things_in(Town(fresh)) == before
    (town.folder / "built.py").write_text(dumped.code.replace("braces", "roses"))
    assert town.edit() == {("garden", "description", "applied")}
