import sys

import pytest

from oldgrowth import WorldError
from oldgrowth.testing import Simulation
from oldgrowth.worldfiles.source import read_source
from tests.support import write_world


def test_a_world_is_a_folder_of_files_that_never_goes_on_the_path(tmp_path):
    write_world(tmp_path)
    (tmp_path / "json.py").write_text(
        "from .world import world\nworld.thing('ball', 'orb', at='field#1,1')\n"
    )
    (tmp_path / "wing").mkdir()
    (tmp_path / "wing" / "cellar.py").write_text("from ..world import world\nworld.room('cellar')\n")
    (tmp_path / "test_world.py").write_text("raise SystemExit")
    path, sim = list(sys.path), Simulation(tmp_path)
    assert (sim.find("orb").kind, sim.find("cellar").kind, sys.path) == ("ball", "room", path)
    assert sorted(read_source(tmp_path).files) == ["json.py", "wing/cellar.py", "world.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_world_saved_on_windows_is_the_same_world(tmp_path, encoding):
    write_world(tmp_path, "world.room('café')")
    plain, file = read_source(tmp_path), tmp_path / "world.py"
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_source(tmp_path) == plain


def test_a_python_file_may_name_its_encoding(tmp_path):
    write_world(tmp_path)
    text = "#!/usr/bin/python\n# -*- coding: koi8-r -*-\nNAME = 'изба'\n"
    (tmp_path / "hut.py").write_bytes(text.encode("koi8-r"))
    assert read_source(tmp_path).files["hut.py"] == text


@pytest.mark.parametrize(
    ("rules", "complaint"),
    [
        ("world.room(", "world.py:9: '(' was never closed"),
        ("world.room('hall')\0", "world.py:9: there is a NUL character"),
        ("wrold.room('hall')", "world.py:9: NameError"),
        ("world.thing('ball', 'field')", "world.py:9: 'field' is already declared at world.py:7"),
        ("world.room('admin')", "world.py:9: the name 'admin' is reserved"),
        ("world.thing('bal', 'orb')", "world.py:9: there is no kind 'bal'. Did you mean 'ball'?"),
        ("world.room('hall', exits={'north': 'nowhere'})", "world.py:9: the exit north of hall is 'nowhere'"),
        ("world.thing('ball', 'orb', marks={1, 2})", "world.py:9: state holds plain JSON, not set"),
        ("world.thing('ball', 'orb', weight='heavy')", "world.py:9: weight must be a number"),
        ("world.kind('tree')", "two kinds are named 'tree'"),
        ("world.kind('oak', extends='tre')", "Did you mean 'tree'?"),
        ("world = None", "must set world = World(NAME)"),
    ],
)
def test_a_mistake_in_a_world_is_reported_with_its_place(tmp_path, rules, complaint):
    with pytest.raises(WorldError) as error:
        Simulation(write_world(tmp_path, rules))
    assert complaint in str(error.value)


def test_a_kind_extends_a_kind(tmp_path):
    sim = Simulation(
        write_world(
            tmp_path,
            "world.kind('oak', extends='tree', height=30)\nworld.thing('oak', 'old', at='field#1000,1001')",
        )
    )
    assert [(tree.name, tree.height, tree.weight) for tree in sim.all("tree")] == [("old", 30, 4000)]
    assert sim.do("bubba", "fell oak").outcome == "done"


def test_places_are_reopened_in_other_files_and_may_be_named_before_they_are_declared(tmp_path):
    write_world(
        tmp_path,
        "world.room('hall', at='house', exits={'up': 'loft'}, title='Hall')\nworld.things('ball', 'spoons', 3, at='cupboard')",
    )
    (tmp_path / "more.py").write_text(
        "from .world import world\n"
        "world.room('cupboard', at='hall')\n"
        "world.zone('house')\n"
        "world.room('loft', at='house')\n"
        "world.room('hall', exits={'in': 'cupboard'}, dark=True)\n"
    )
    sim = Simulation(tmp_path)
    hall = sim.find("hall")
    assert (hall.title, hall.dark, hall.exits, hall.holder.name) == (
        "Hall",
        True,
        {"in": "cupboard", "up": "loft"},
        "house",
    )
    assert [thing.kind for thing in sim.find("cupboard").contents] == ["ball"] * 3


def test_names_are_case_sensitive(tmp_path):
    sim = Simulation(write_world(tmp_path, "world.room('Bobo')\nworld.room('boBo')"))
    assert sim.find("Bobo") != sim.find("boBo")


def test_a_thing_with_a_trait_of_its_own_still_follows_its_kind_and_gains_the_traits_new_keys(tmp_path):
    rules = "class Bell(Trait):\n    {}\nworld.kind('oak', {} extends='tree')\nworld.thing('oak', 'old', at='field#1000,1001', traits=[Bell])"
    sim = Simulation(write_world(tmp_path, rules.format("rung: int = 0", "")))
    sim.reload(write_world(tmp_path, rules.format("loud: int = 3", "stock.Flammable,")))
    old = sim.find("old")
    assert (old.loud, old.traits) == (3, ("physical", "fixed", "standing", "footholds", "flammable", "bell"))
    sim.do("bubba", "fell oak")
    assert old.traits == ("physical", "timber", "floats", "flammable", "rots", "bell")
