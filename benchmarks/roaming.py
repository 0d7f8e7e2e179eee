"""Twenty players who roam `woodland` and leave their marks. It uses only what is public, so any release can run it.

As a program, `roaming.py ROUNDS...` prints the seconds that 2,000 commands take after so many rounds, and in a
new world at the same places and time of day. `roaming.py new START` times only a new world, from such a start.
"""

import json
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator

from oldgrowth import days
from oldgrowth.testing import Simulation

PLAYERS = [f"roamer{index}" for index in range(20)]
ROUND_TICKS = 30
TIMED_ROUNDS = 100
_WINDS = ("north", "south", "east", "west", "northeast", "southwest", "southeast", "northwest")
_DEEDS = (
    "walk",
    "walk",
    "walk",
    "say",
    "fell tree",
    "dig",
    "cut fallen tree",
    "get log",
    "drop log",
    "fill hole",
)


def rounds(count: int, seed: int) -> Iterator[list[tuple[str, str]]]:
    luck = random.Random(seed)
    for _ in range(count):
        deeds = [luck.choice(_DEEDS) for _ in PLAYERS]
        lines = {"say": "say What a fine wood this is."}
        yield [
            (
                name,
                f"{luck.choice(_WINDS)} {luck.randint(5, 30)}" if deed == "walk" else lines.get(deed, deed),
            )
            for name, deed in zip(PLAYERS, deeds, strict=True)
        ]


def script(count: int) -> list[str]:
    return [
        line
        for each in rounds(count, 1)
        for line in (*(f"{name}: {typed}" for name, typed in each), f"wait {ROUND_TICKS}")
    ]


def play(world, count: int, seed: int) -> tuple[float, Counter]:
    outcomes, began = Counter(), time.process_time()
    for each in rounds(count, seed):
        outcomes.update(world.do(name, line).outcome for name, line in each)
        world.wait(ROUND_TICKS)
    return time.process_time() - began, outcomes


def new_world(minute: int, places: list[str]) -> Simulation:
    world = Simulation("woodland")
    for name, place in zip(PLAYERS, places, strict=True):
        world.do(name, "inventory")
        assert world.do("admin", f"@move {name} {place}").outcome == "done"
    world.wait(minute)
    return world


def grow_old(marks: list[int]) -> Iterator[dict]:
    old, done = Simulation("woodland"), 0
    for mark in marks:
        play(old, mark - done, mark)
        start = old.tick % days(1), [str(old.find(name).place) for name in PLAYERS]
        (new_s, _), (old_s, outcomes) = play(new_world(*start), TIMED_ROUNDS, 0), play(old, TIMED_ROUNDS, 0)
        assert outcomes["done"] > outcomes["refused"] > 0 and not outcomes["error"], outcomes
        marks_left = sum(len(old.all(kind)) for kind in ("stump", "hole", "log", "fallen_tree"))
        yield {"new_s": new_s, "old_s": old_s, "marks": marks_left, "start": json.dumps(start)}
        done = mark + TIMED_ROUNDS


if __name__ == "__main__":
    if sys.argv[1] == "new":
        print(play(new_world(*json.loads(sys.argv[2])), TIMED_ROUNDS, 0)[0])
    else:
        print(json.dumps(list(grow_old([int(mark) for mark in sys.argv[1:]]))))
