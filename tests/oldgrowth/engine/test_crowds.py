"""What a crowd reads. Companies are checked against wording each reader's message by itself."""

import random

import pytest

from oldgrowth.engine import delivery
from oldgrowth.engine.inputs import Command
from oldgrowth.entities import notifications
from oldgrowth.entities.bustle import Bustle
from oldgrowth.limits import SMALL_DEED_BURST
from oldgrowth.testing import Simulation
from tests.support import build

GATE = 5000, 4997


def gather(world, count):
    names = [f"p{index}" for index in range(count)]
    for name in names:
        world.do(name, "inventory")
    return names


@pytest.fixture
def woodland():
    return Simulation("woodland")


def one_by_one(source, sent, unless, apart, is_private=False):
    return notifications.perceivers(source, sent, unless, notifications.READERS)


def motley_crowd(dice, is_outdoors):
    """Some are blindfolded, short-sighted, tiny, seated, shut in, up a tree or behind a wall."""
    world = Simulation("woodland")
    names = gather(world, 90)
    build(world, "@spawn room as Hall", "@spawn room as Annex", "@exit Hall north Annex")
    build(world, "@spawn mirror at Hall", "@spawn mirror at Annex faces=Hall")
    for name in names:
        spread = dice.choice([0, 0, 3, 25, 120, 220])
        x, y = (at + dice.randint(-spread, spread) for at in GATE)
        place = f"forest#{x},{y}" if is_outdoors else dice.choice(["Hall", "Hall", "Annex"])
        world.do("admin", f"@move {name} {place}")
        quirks = [
            [f"admin: @spawn blindfold at {name}", f"{name}: wear blindfold"],
            [f"admin: @spawn garment at {name}", f"{name}: wear garment"],
            [f"admin: @spawn lamp at {name}", f"{name}: light lamp"],
            [f"admin: @set {name} sight_range=10"],
            [f"admin: @set {name} height=0.2"],
            [f"admin: @set {name} sanity=0"],
            [f"admin: @spawn chair at {place}", f"{name}: sit on chair"],
            [
                f"admin: @spawn glass_box as box-{name} at {place} open=false",
                f"admin: @move {name} box-{name}",
            ],
            [f"{name}: climb tree"],
        ]
        for line in dice.choice(quirks) if dice.random() < 0.35 else ():
            world.do(*line.split(": "))
    return world, names


@pytest.mark.parametrize(("seed", "is_outdoors", "ticks"), [(1, True, 0), (2, True, 1000), (3, False, 0)])
def test_each_in_a_crowd_reads_what_they_would_have_read_alone(monkeypatch, seed, is_outdoors, ticks):
    dice = random.Random(seed)
    world, names = motley_crowd(dice, is_outdoors)
    world.wait(ticks)
    companies = 0
    for _ in range(150):
        name, other = dice.sample(names, 2)
        lines = [
            "say hello",
            "shout help",
            "drop axe",
            "fell tree",
            "dig",
            "north",
            "wave",
            f"whisper {other} psst",
        ]
        line = dice.choice([*lines, f"give shovel to {other}", f"attack {other}"])
        with world.supposing(), monkeypatch.context() as patch:
            patch.setattr(delivery, "readers", one_by_one)
            expected = world.do(name, line)
        with world.supposing():
            found = world.do(name, line)
        assert (found.text, found.heard) == (expected.text, expected.heard), (name, line)
        with world.supposing():
            messages = world._engine.submit(Command(name, line)).messages
        companies += any(type(readers) is list and len(readers) > 1 for readers, _ in messages)
    assert companies > 40


def test_onlookers_read_one_line_for_a_hundred_things_dropped(woodland):
    names = gather(woodland, 150)
    build(woodland, *["@spawn ball at p0"] * 98)
    dropped = woodland.do("p0", "drop all")
    assert dropped.text == "You drop the axe.\nYou drop the shovel.\nYou drop 98 balls."
    assert dropped.heard == dict.fromkeys(names[1:], "P0 drops 98 balls, an axe and a shovel.")


@pytest.fixture
def busy(woodland):
    """A crowd on a server whose clock stands still, and which has used up its ration of small deeds."""
    woodland.names, woodland.now = gather(woodland, 40), 0
    woodland._engine.scope.bustle = Bustle(lambda: woodland.now)
    told = [bool(woodland.do(name, "drop axe").heard) for name in woodland.names[:20]]
    assert told == [True] * SMALL_DEED_BURST + [False] * (20 - SMALL_DEED_BURST)
    return woodland


def test_speech_and_whatever_is_done_to_you_is_never_summed_up(busy):
    assert len(busy.do("p1", "say hello").heard) == 39
    assert "gives" in busy.do("p1", "give shovel to p39").heard["p39"]
    assert "psst" in busy.do("p2", "whisper p38 psst").heard["p38"]
    assert busy.do("p39", "drop axe").heard == {"p1": "P39 drops the axe."}


def test_small_deeds_that_were_not_told_are_counted(busy):
    busy.now = 2.1
    heard = [busy.do(name, "drop shovel").heard.get("p39") for name in busy.names[:5]]
    assert heard[:4] == [f"P{index} drops the shovel." for index in range(4)]
    assert heard[4] == "The crowd bustles, with 11 more comings, goings and small deeds."


def test_a_look_among_three_hundred_shows_the_place_the_crowd_and_whoever_is_dealing_with_you(woodland):
    gather(woodland, 300)
    woodland.do("p250", "whisper p7 over here")
    view = woodland.do("p7", "look").text
    assert "town gate" in view and "rees" in view
    assert "A great crowd is all around you, P250, " in view
    assert len(view) < 900
