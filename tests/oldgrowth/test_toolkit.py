"""A stock system is an example that a builder can copy."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oldgrowth import toolkit
from oldgrowth.testing import Simulation

ROOT = Path(__file__).parents[2]
SYSTEMS = ROOT / "oldgrowth" / "systems"

WOOD = """
from oldgrowth import Physical, World
from oldgrowth.systems import carrying, looking
from . import forestry

world = World("copied")
world.use(looking.system, carrying.system, forestry.system)
world.kind("tree", Physical, forestry.Standing)
world.kind("fallen_tree", Physical, forestry.Timber)
world.kind("stump", Physical)
world.kind("log", Physical)
world.kind("axe", Physical, forestry.Chops)
world.ground("wood")
world.thing("tree", "oak", at="wood#108,100")
world.arrival("wood#100,100", carrying=["axe"])
"""


def test_a_copy_of_a_stock_system_works_in_a_world_and_can_be_changed(tmp_path):
    (tmp_path / "world.py").write_text(WOOD)
    copy = Path(shutil.copy(SYSTEMS / "forestry.py", tmp_path))
    copy.write_text(copy.read_text().replace("with a crash", "with a sigh"))
    wood = Simulation(tmp_path)
    assert wood.do("ann", "fell tree").text == "You fell the tree. It comes down with a sigh."
    assert len(wood.all("stump")) == 1


def test_each_name_in_the_toolkit_is_documented():
    manual = (ROOT / "docs" / "toolkit.md").read_text()
    assert [name for name in toolkit.__all__ if not re.search(rf"`@?{name}[`(]", manual)] == []


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("def tick(act):\n    return act._scope\n", "SLF001"),
        ("from oldgrowth.state.state import State\n\nprint(State)\n", "TID251"),
    ],
)
def test_the_linter_keeps_a_stock_system_to_what_is_public(code, complaint):
    command = [sys.executable, "-m", "ruff", "check", "--stdin-filename", "oldgrowth/systems/new.py"]
    assert complaint in subprocess.run(command, input=code, capture_output=True, text=True, cwd=ROOT).stdout


def test_no_system_reaches_into_the_engine_or_unlocks_the_journal():
    """The linters let `jobs`, `movement` and `building` import more than the rest, but not this."""
    reaching = re.compile(r"\._scope\b|\.writable\b")
    assert [path.name for path in SYSTEMS.rglob("*.py") if reaching.search(path.read_text())] == []
