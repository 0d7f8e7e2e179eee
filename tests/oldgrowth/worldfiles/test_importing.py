import gc
import sys

import pytest

from oldgrowth import WorldError
from oldgrowth.testing import Simulation
from tests.support import write_world


@pytest.fixture
def new_modules():
    before = set(sys.modules)
    return lambda: [name for name in sys.modules.keys() - before if name.startswith("_oldgrowth_world")]


def test_rules_leave_no_module_behind_whether_or_not_they_load(tmp_path, new_modules):
    worlds = [Simulation("manor") for _ in range(5)]
    with pytest.raises(WorldError):
        Simulation(write_world(tmp_path, "1 / 0"))
    assert new_modules() == []
    assert worlds[0].do("ann", "look").outcome == "done"


def test_a_rule_can_import_another_of_the_worlds_files_while_it_runs(tmp_path, new_modules):
    (tmp_path / "lore").mkdir()
    (tmp_path / "lore" / "mottoes.py").write_text("MOTTO = 'Never reset.'")
    rules = """
        @world.verb("motto")
        def motto(act):
            from .lore.mottoes import MOTTO
            from .lore import mottoes
            act.tell(MOTTO + mottoes.MOTTO)
    """
    assert Simulation(write_world(tmp_path, rules)).do("ann", "motto").text == "Never reset.Never reset."
    assert new_modules() == []


def test_a_world_that_looks_itself_up_keeps_its_modules_for_as_long_as_its_rules_last(tmp_path, new_modules):
    rules = """
        import sys
        MOTTO = "Never reset."

        @world.timer()
        def recite(act, owner):
            owner.motto = sys.modules[__name__].MOTTO

        @world.once("recital")
        def begin(act):
            act.after(1, recite, act.find("field"))
    """
    world = Simulation(write_world(tmp_path, rules))
    world.wait(1)
    assert world.find("field").motto == "Never reset."
    del world
    gc.collect()
    assert new_modules() == []
