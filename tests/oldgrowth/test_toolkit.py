"""A stock system is an example that a builder can copy."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from oldgrowth import toolkit
from oldgrowth.testing import Simulation
from tests.support import write_world

ROOT = Path(__file__).parents[2]
SYSTEMS = ROOT / "oldgrowth" / "systems"

WOOD = """
    from oldgrowth.systems import forestry
    from . import forestry as mine

    world.use(mine.system, instead_of=forestry.system)
    world.thing("tree", "oak", at="field#1008,1000")
"""


def test_a_changed_copy_of_a_stock_system_takes_its_place_among_the_rest(tmp_path):
    copy = Path(shutil.copy(SYSTEMS / "forestry.py", tmp_path))
    copy.write_text(
        copy.read_text().replace("with a crash", "with a sigh").replace("pieces: int = 3", "pieces: int = 2")
    )
    wood = Simulation(write_world(tmp_path, WOOD))
    assert wood.do("ann", "fell tree").text == "You fell the tree. It comes down with a sigh."
    assert wood.do("ann", "cut tree").text == "You cut the fallen tree into two logs."
    assert wood.do("ann", "dig").outcome == "done"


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
