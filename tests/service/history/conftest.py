import textwrap

import pytest

from tests.support import write_world

GROVE = """
    world.thing("tree", "oak", at="field#1000,1001")
    world.thing("tree", "elm", at="field#1100,1001")
    world.thing("sword", "blade", at="field#1000,1000")
"""


@pytest.fixture
def grove(cli, shared, tmp_path_factory):
    """Two trees, a sword and two players, at event 3."""
    return shared(
        lambda: cli.play("bubba: i\nalice: i", write_world(tmp_path_factory.mktemp("grove"), GROVE))
    )


@pytest.fixture
def edited(tmp_path):
    """Writes the grove's rules again, with more."""
    return lambda more: write_world(tmp_path / "edited", textwrap.dedent(GROVE) + textwrap.dedent(more))
