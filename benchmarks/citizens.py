"""What citizens cost: time for each tick as they multiply, and room in the database as the days pass."""

import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from math import isqrt
from pathlib import Path
from statistics import mean

from benchmarks.harness import (
    Figure,
    best_seconds,
    in_fresh_process,
    micros,
    millis,
    oldgrowth,
    scratch_database,
)
from eventstore.database import Database
from oldgrowth.testing import Simulation
from service.garbage import tune_garbage_collection

_VILLAGERS, _VILLAGE_M, _BUSHES_EACH = 10, 200, 4
_REAL_DAY_TICKS = 86_400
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


def _farms(citizens: int, bushes: int) -> Simulation:
    """Villages side by side, each with a barn, so that more citizens take up more land."""
    villages = citizens // _VILLAGERS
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
        lines += [f"@spawn citizen at field#{x + 5 * n},{y + 9} hunger={5 * n}" for n in range(_VILLAGERS)]
    for line in lines:
        assert world.do("admin", line).outcome == "done", line
    return world


def _tick_seconds(citizens: int, ticks: int) -> float:
    world = _farms(citizens, citizens * _BUSHES_EACH)
    tune_garbage_collection()  # as a server does
    began = time.perf_counter()
    for _ in range(ticks):  # one at a time, as a server does, which does not keep their events
        world.wait(1)
    seconds = (time.perf_counter() - began) / ticks
    assert len(world.all("berries")) > citizens * ticks // 40, "the citizens did not keep working"
    return seconds


def _deciding(bushes: int) -> Callable[[], object]:
    world = _farms(_VILLAGERS, bushes)
    return partial(world.do, "admin", f"@think {world.all('citizen')[0].name}")


def _stored_bytes(database: Database) -> int:
    oldgrowth(database, "sql", "SELECT 1")  # brings every projection up to date
    with database.connect(autocommit=True) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]


def measure(citizens: int = 1_000, ticks: int = 120) -> Iterator[Figure]:
    # The machine's speed drifts, so the short run is timed on both sides of the long one.
    runs = [in_fresh_process(_tick_seconds, size * citizens, ticks) for size in (1, 1, 10, 1, 1)]
    many, few = runs.pop(2), mean(runs)
    yield Figure(
        f"a tick with {citizens:,} working citizens, in the engine", millis(few), "a tick of 1 s", few, 0.1
    )
    yield Figure(
        f"the same with {10 * citizens:,}", millis(many), f"{millis(few)} with {citizens:,}", many / few, 12
    )

    slow, quick = best_seconds(_deciding(100 * citizens), _deciding(citizens // 10), calls=50)
    yield Figure(
        f"one decision among {100 * citizens:,} bushes",
        micros(slow),
        f"{micros(quick)} among {citizens // 10:,}",
        slow / quick,
        2,
    )

    with scratch_database() as database:
        oldgrowth(database, "run", "woodland")
        before = _stored_bytes(database)
        oldgrowth(database, "run", "--ticks", str(_REAL_DAY_TICKS))
        grown_mb = (_stored_bytes(database) - before) / 1e6
    work = f"the database's growth in {_REAL_DAY_TICKS:,} ticks of `woodland`, indexes included"
    yield Figure(work, f"{grown_mb:,.1f} MB", "", grown_mb, 50, unit=" MB")
    yield Figure(
        "a real year of `woodland` with no players, at a tick a second",
        "",
        "",
        grown_mb * 365 / 1000,
        unit=" GB",
    )
