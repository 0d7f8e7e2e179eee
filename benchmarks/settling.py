"""What other players' buildings and letters cost: the same commands in a settlement, and in the bare wood."""

import random
import time
from collections import Counter
from collections.abc import Iterator

from benchmarks.harness import IS_QUICK, Figure, millis
from oldgrowth.testing import Simulation

_SIDE = 6 if IS_QUICK else 23  # plots each way
_PLOT_M, _WEST, _SOUTH = 20, 4_300, 4_760
_VISITORS = [f"visitor{index}" for index in range(20)]
_LINES = (
    "look",
    "north 15",
    "south 15",
    "east 15",
    "west 15",
    "say What a lot of huts.",
    "drop axe",
    "get axe",
)


def _settled(is_built: bool) -> Simulation:
    """Each plot has its settler, who writes a letter, and has gone."""
    world = Simulation("woodland")
    for index in range(_SIDE**2):
        name, x, y = f"settler{index}", _WEST + index % _SIDE * _PLOT_M, _SOUTH + index // _SIDE * _PLOT_M
        world.connect(name)
        world.do("admin", f"@move {name} forest#{x},{y}")
        if is_built:
            world.do("admin", f"@spawn plank at {name} quantity=14")
            for line in ("build hut", "build fence", f"mail settler{index // 2} Come and see."):
                world.do(name, line)
        world.disconnect(name)
    return world


def _visit(world: Simulation) -> float:
    luck, outcomes = random.Random(0), Counter()
    for name in _VISITORS:
        x, y = (corner + luck.randrange(_SIDE) * _PLOT_M + 10 for corner in (_WEST, _SOUTH))
        world.do(name, "inventory")
        world.do("admin", f"@move {name} forest#{x},{y}")
    began = time.process_time()
    for _ in range(100):
        outcomes.update(world.do(name, luck.choice(_LINES)).outcome for name in _VISITORS)
        world.wait(5)
    assert outcomes["done"] > outcomes["refused"], outcomes
    return time.process_time() - began


def measure() -> Iterator[Figure]:
    bare, built = _settled(False), _settled(True)
    count = len(built.all("hut")) + len(built.all("fence"))
    assert count > _SIDE**2
    without, among = map(min, zip(*((_visit(bare), _visit(built)) for _ in range(3)), strict=True))
    work = f"2,000 commands by 20 who look and walk among {count:,} huts and fences"
    yield Figure(work, millis(among), f"{millis(without)} with none", among / without, at_most=1.5)
