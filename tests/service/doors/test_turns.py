import asyncio
from dataclasses import dataclass, field

import pytest

from service.doors import turns
from service.doors.overheard import Overheard
from service.doors.turns import Turns
from service.limits import BUSY_AFTER_S, SLICE_S


@dataclass
class Taker:
    place: str
    next_turn_at: float = 0
    waits: list = field(default_factory=list)

    def neighbourhood(self):
        return self.place

    def charge(self, seconds, waited_s):
        self.waits.append(waited_s)


class Scene:
    """Time passes only by the work that is done. `done` also has a dot for each time that the loop came round."""

    def __init__(self):
        self.now, self.done = 100.0, []

    def ask(self, taker, name, seconds=SLICE_S):
        def work():
            self.now += seconds * 1.01
            self.done.append(name)

        self.turns.take(taker, work)

    def play(self, begin):
        async def main():
            self.turns = Turns(lambda seconds: None)
            begin()
            while self.turns.waiting:
                await asyncio.sleep(0)
                self.done.append(".")

        asyncio.run(main())
        return "".join(self.done)


@pytest.fixture
def scene(monkeypatch):
    made = Scene()
    monkeypatch.setattr(turns, "perf_counter", lambda: made.now)
    return made


def test_the_loop_comes_round_between_slices_and_one_far_away_does_not_wait_for_a_crowd(scene):
    def begin():
        for _ in range(6):
            scene.ask(Taker("gate"), "c")
        scene.ask(Taker("far"), "F")

    assert scene.play(begin) == "cc.F.c.c.c.c."


def test_the_greediest_goes_last(scene):
    greedy = Taker("gate")

    def begin():
        scene.ask(greedy, "G", seconds=0.01)
        scene.ask(greedy, "G")
        for _ in range(3):
            scene.ask(Taker("gate"), "m")

    assert scene.play(begin).replace(".", "") == "GmmmG"


def test_a_long_wait_makes_it_busy_until_the_waits_are_over(scene):
    takers = [Taker("gate") for _ in range(4)]
    scene.play(lambda: [scene.ask(taker, "x", BUSY_AFTER_S * 0.6) for taker in takers])
    assert [taker.waits[0] > BUSY_AFTER_S for taker in takers] == [False, False, False, True]
    assert scene.turns.is_busy
    scene.now += 10
    assert not scene.turns.is_busy


def test_what_is_overheard_goes_in_one_write_and_in_order_unless_a_reply_takes_it_first():
    async def main():
        sent = asyncio.Queue()
        overheard = Overheard(lambda name, text: sent.put_nowait((name, text)))
        overheard.add(["ann", "bob", "cat"], "one")
        overheard.add(("bob",), "psst")
        overheard.add(["ann", "bob", "cat"], "two")
        assert overheard.take("cat") == "one\ntwo"
        assert [await sent.get(), await sent.get()] == [("ann", "one\ntwo"), ("bob", "one\npsst\ntwo")]
        assert sent.empty()

    asyncio.run(main())
