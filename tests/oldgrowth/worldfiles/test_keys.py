import ast
from pathlib import Path

import pytest

import oldgrowth
from oldgrowth import WorldError
from oldgrowth.language.naming import PROSE_KEYS
from oldgrowth.rules.records import Reservation
from oldgrowth.testing import Simulation
from oldgrowth.worldfiles.keys import _assignments
from oldgrowth.worldfiles.loader import check
from oldgrowth.worldfiles.source import bundled_worlds, read_source
from tests.support import write_world

TAKEN = "keep the key 'route' for themselves"
POTENT = "class Potent(Trait):\n    health: str = 'rude'\n"


def warnings_of(folder, rules, edition=1):
    return check(read_source(Path(write_world(folder, rules, edition=edition)))).scope.rulebook.warnings


@pytest.mark.parametrize("edition", [1, 2])
@pytest.mark.parametrize(
    "line",
    [
        "act.actor.route = 'the coast road'",
        "act.actor.route += '!'",
        "del act.actor.route",
        "setattr(act.actor, 'route', 1)",
        "act.spawn('ball', act.actor, route=1)",
    ],
)
def test_a_rule_that_sets_a_key_of_the_engines_is_warned_of(tmp_path, line, edition):
    (warning,) = warnings_of(tmp_path, f"@world.verb('plan')\ndef plan(act):\n    {line}", edition)
    assert warning.startswith(f"world.py:11: the movement rules {TAKEN}")


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ("world.amend('player', route='the coast road')", TAKEN),
        ("world.kind('coach', Physical, route=[])", TAKEN),
        ("world.thing('ball', 'b', at='field#1,1', route=1)", TAKEN),
        ("world.things('ball', 'b', 2, at='field#1,1', banned=True)", "keep the key 'banned'"),
        ("@world.trait\nclass Bound(Trait):\n    climbed_from: str = ''", "keep the key 'climbed_from'"),
        (
            POTENT + "world.amend('player', Potent)",
            "the key 'health' is a number in the trait mortal, but text in potent, and the kind 'player' has both",
        ),
    ],
)
def test_a_certain_clash_is_a_warning_in_edition_1_and_a_mistake_in_2(tmp_path, rules, said):
    (warning,) = warnings_of(tmp_path, rules)
    assert said in warning and warning.startswith("world.py:")
    with pytest.raises(WorldError, match=said):
        warnings_of(tmp_path, rules, edition=2)


def test_traits_that_differ_over_a_key_but_share_no_kind_are_only_warned_of(tmp_path):
    (warning,) = warnings_of(tmp_path, POTENT + "world.trait(Potent)", edition=2)
    assert "'health' is a number in the trait mortal, but text in potent, so nothing should" in warning


def test_reading_a_key_and_an_attribute_of_ones_own_class_are_no_clash(tmp_path):
    rules = """
        class Planner:
            def plan(self, actor):
                self.route = actor.get("route")

        @world.trait
        class Hero(Player):
            health: float = 1.5
    """
    assert warnings_of(tmp_path, rules, edition=2) == []


def test_a_worlds_own_system_can_reserve_a_key(tmp_path):
    (tmp_path / "zeal.py").write_text("def boast(act):\n    act.actor.streak = 99\n")
    rules = "world.reserve('streak')\ndef win(act):\n    act.actor.streak = 1"
    assert [warning.partition(":")[0] for warning in warnings_of(tmp_path, rules)] == ["zeal.py"]


def test_check_prints_warnings_and_succeeds(cli, tmp_path):
    folder = write_world(tmp_path / "w", "world.amend('player', route='the coast road')")
    assert TAKEN in cli.last("check", folder)["warnings"][0]
    said = cli("check", folder).out
    assert said.startswith("warning: world.py:9: ") and "test loads, with a warning" in said


@pytest.mark.parametrize("name", bundled_worlds())
def test_the_bundled_worlds_have_no_warnings(name):
    assert check(read_source(name)).scope.rulebook.warnings == []


def test_each_key_that_stock_rules_set_is_declared_or_reserved():
    rulebook = Simulation("woodland")._engine.scope.rulebook
    known = {*PROSE_KEYS, *(rule.key for rule, _ in rulebook.declared(Reservation))}
    known |= {key for each in (*rulebook.traits.values(), *rulebook.kinds.values()) for key in each.defaults}
    files = (Path(oldgrowth.__file__).parent / "systems").rglob("*.py")
    keys = {key for file in files for _, key in _assignments(ast.parse(file.read_text())) if key[0] != "_"}
    not_of_entities, of_new_poems = {"act", "phase", "point", "state", "text_line"}, {"maker", "subject"}
    assert keys - known == not_of_entities | of_new_poems
