"""The first ten minutes.

first_lines.txt has what a model expected a newcomer to type, with `;` between commands, under `# where they stand`.
"""

import re
from pathlib import Path

import pytest

from oldgrowth.testing import Simulation
from tests.support import build

NONSENSE = {"xyzzy", "asdf", "n.n"}
MISSPELT = {
    "lok": "look",
    "exmaine tree": "examine",
    "invetory": "inventory",
    "nrth": "north",
    "hlep": "help",
}


def answers():
    world = Simulation("woodland")
    for name in ("bob", "ann"):
        world.connect(name)
    build(world, "@move bob forest#100,100")
    for row in Path(__file__).with_name("first_lines.txt").read_text().splitlines():
        if row.startswith("#"):
            build(world, *[f"@move ann {row[2:]}"] * (row != "# gate"))
            continue
        for line in row.split(";"):
            with world.supposing():
                yield line, world.do("ann", line).text


def test_nearly_every_line_that_a_newcomer_types_is_understood():
    found = list(answers())
    assert len(found) > 400 and all(text for _, text in found)
    for line, text in found:
        assert f"'{MISSPELT[line]}'" in text if line in MISSPELT else "Did you mean" not in text, (line, text)
    baffled = {line for line, text in found if "I don't know that command" in text} - NONSENSE - {*MISSPELT}
    assert len(baffled) <= 4, baffled


def test_a_newcomer_is_welcomed_once():
    world = Simulation("woodland")
    assert "go to square" in world.connect("ann").text
    world.disconnect("ann")
    assert "go to square" not in world.connect("ann").text


@pytest.fixture
def manor():
    world = Simulation("manor")
    world.connect("ann")
    world.connect("bob")
    return world


def test_a_second_guest_finds_what_the_first_left(manor):
    book = manor.find("guest-book")
    build(manor, "@spawn torch at ann lit=true", "@spawn torch at bob lit=true", f"@move ann {book.place}")
    assert manor.do("ann", "sign book").outcome == "done"
    assert "postscript" in manor.find("invitation").description
    build(manor, "@move bob cellar")
    assert "doll" in manor.do("bob", "search racks").text
    build(manor, "@move bob parlour")
    assert manor.do("bob", "put doll in peepshow").outcome == "done"
    assert "Ann, found by Bob" in manor.find("diorama").description


def test_the_bell_makes_up_for_what_earlier_guests_took(manor):
    build(manor, "@move cellar-key ann", "@move ann parlour", "@move bob hall")
    manor.do("bob", "ring bell")
    assert not manor.find("cellar-door").locked


# All that is not a thing to look at, in the descriptions of the town's rooms.
NO_NOUNS = """
about and been begins black blows cold dawn east for founded from has its keeps leaks lie like living not one out paints
rest since sleeping slope smells southern stand stewing taken takes that the think those under was west whatever who
with worn worth writes
"""


def test_every_noun_in_the_towns_descriptions_can_be_examined():
    world = Simulation("woodland")
    world.connect("ann")
    unknown = set()
    for room in world.find("town").contents:
        build(world, f"@move ann {room.name}")
        for word in set(re.findall("[a-z]{3,}", room.description.lower())) - set(NO_NOUNS.split()):
            with world.supposing():
                unknown |= {word} if world.do("ann", f"examine {word}").outcome != "done" else set()
    assert not unknown, " ".join(sorted(unknown))
