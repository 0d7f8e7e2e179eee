"""Villages of citizens who gather and eat. As a program, which any release can run, it prints the seconds of a tick."""

import sys
import tempfile
import time
from math import isqrt
from pathlib import Path

from oldgrowth.testing import Simulation

try:
    from service.garbage import tune_garbage_collection
except ModuleNotFoundError:  # in release 1
    from service.collector import calm_collector as tune_garbage_collection

VILLAGERS, _VILLAGE_M, _BUSHES_EACH = 10, 200, 4
_WORLD = """
from oldgrowth import World, stock

world = World("farms")
world.use(stock.system)
world.ground("field")
world.arrival("field#0,0")
"""
_JOBS = """
<job name="Gather">
  <requires_resource_source flag="BERRIES" tag="bush"/>
  <requires_stockpile type="food" tag="barn"/>
  <utility>
    <base_job_utility weight="40"/>
    <distance_from tag="bush" weight="-0.05"/>
  </utility>
  <fsm>
    <walk_to tag="bush"/> <harvest tag="bush"/> <walk_to tag="barn"/> <drop_item_in_stockpile tag="barn"/>
  </fsm>
  <event importance="1" longevity="1"><newspaper headline="[CITIZEN] Gathers"/></event>
</job>
<job name="Eat" personal="1" mandatory_eval="1">
  <requires_need name="hunger" at_least="50"/>
  <requires_item type="food" tag="meal"/>
  <utility><need name="hunger"/> <distance_from tag="meal" weight="-0.05"/></utility>
  <fsm><eat tag="meal"/></fsm>
</job>
"""


def farms(citizens: int, bushes: int) -> Simulation:
    """Villages side by side, each with a barn, so that more citizens take up more land."""
    villages = citizens // VILLAGERS
    columns = isqrt(villages - 1) + 1
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "world.py").write_text(_WORLD)
        Path(folder, "jobs").mkdir()
        Path(folder, "jobs", "farming.xml").write_text(_JOBS)
        world = Simulation(Path(folder))
    east, north = columns * _VILLAGE_M, -(-villages // columns) * _VILLAGE_M
    lines = [f"@scatter berry_bush {bushes} over field#0,0 field#{east},{north}"]
    for village in range(villages):
        y, x = (_VILLAGE_M * index + _VILLAGE_M // 2 for index in divmod(village, columns))
        lines.append(f"@spawn stockpile at field#{x},{y} type=food")
        lines += [f"@spawn citizen at field#{x + 5 * n},{y + 9} hunger={5 * n}" for n in range(VILLAGERS)]
    for line in lines:
        assert world.do("admin", line).outcome == "done", line
    return world


def tick_seconds(citizens: int, ticks: int) -> float:
    world = farms(citizens, citizens * _BUSHES_EACH)
    tune_garbage_collection()  # as a server does
    began = time.perf_counter()
    for _ in range(ticks):  # one at a time, as a server does, which does not keep their events
        world.wait(1)
    seconds = (time.perf_counter() - began) / ticks
    assert len(world.all("berries")) > citizens * ticks // 40, "the citizens did not keep working"
    return seconds


if __name__ == "__main__":
    print(tick_seconds(*map(int, sys.argv[1:])))
