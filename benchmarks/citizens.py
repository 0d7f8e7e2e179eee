"""What citizens cost: time for each tick as they multiply, and room in the database as the days pass."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean

from benchmarks import farming
from benchmarks.harness import (
    Figure,
    best_seconds,
    micros,
    millis,
    oldgrowth,
    scratch_database,
)
from benchmarks.releases import OURS, Release, release_1
from eventstore.database import Database

_REAL_DAY_TICKS = 86_400


def _tick_seconds(release: Release, citizens: int, ticks: int) -> float:
    return float(release.python(farming.__file__, str(citizens), str(ticks)))


def _deciding(bushes: int) -> Callable[[], object]:
    world = farming.farms(farming.VILLAGERS, bushes)
    return partial(world.do, "admin", f"@think {world.all('citizen')[0].name}")


def _stored_bytes(database: Database) -> int:
    oldgrowth(database, "sql", "SELECT 1")  # brings every projection up to date
    with database.connect(autocommit=True) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchone()[0]


def measure(citizens: int = 1_000, ticks: int = 120) -> Iterator[Figure]:
    old = release_1()
    # The machine's speed drifts, so the short run is timed on both sides of the long one.
    runs = [_tick_seconds(OURS, size * citizens, ticks) for size in (1, 1, 10, 1, 1)]
    many, few = runs.pop(2), mean(runs)
    yield Figure(
        f"a tick with {citizens:,} working citizens, in the engine", millis(few), "a tick of 1 s", few, 0.1
    )
    yield Figure(
        f"the same with {10 * citizens:,}", millis(many), f"{millis(few)} with {citizens:,}", many / few, 12
    )
    theirs = _tick_seconds(old, 10 * citizens, ticks)
    yield Figure("the same", millis(many), f"{millis(theirs)}, release 1", many / theirs, 0.5)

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
