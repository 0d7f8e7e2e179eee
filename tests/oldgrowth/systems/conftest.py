import pytest

from oldgrowth.testing import Simulation
from tests.support import build, hall_world


class House(Simulation):
    """A hall with an attic to its north. Bubba and Alice are in the hall, and Carol in the attic."""

    def __init__(self, world=None):
        super().__init__(world or hall_world())
        for name, line in (("carol", "north"), ("alice", "i"), ("bubba", "i")):
            self.do(name, line)

    def build(self, *lines):
        build(self, *lines)
        return self

    def spawn(self, *things):
        return self.build(*(f"@spawn {thing}" for thing in things))

    def text(self, line, actor="bubba"):
        return self.do(actor, line).text

    def does(self, *lines, actor="bubba"):
        for line in lines:
            result = self.do(actor, line)
            assert result.outcome == "done", f"{line}: {result.text}"
        return result

    def refused(self, line, actor="bubba"):
        digest, result = self.digest, self.do(actor, line)
        assert (result.outcome, self.digest) == ("refused", digest), result.text
        return result

    def sees(self, actor="bubba", line="look"):
        return set(self.do(actor, line).seen)

    def where(self, name):
        return str(self.find(name).position)


@pytest.fixture
def house():
    return House()


@pytest.fixture
def house_of():
    return House
