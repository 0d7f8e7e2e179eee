"""Cost follows activity: neither the size of the world nor idle time may show in it."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Figure, best_seconds, micros, millis, oldgrowth, scratch_database
from oldgrowth import Act, Entity, Physical, Trait, World, stock
from oldgrowth.testing import Simulation

FEW, MANY = 5_000, 5_000_000


class Ticking(Trait):
    beats: int = 0


def _forest(trees: int) -> Simulation:
    """The same square for both, so the larger world is also a thousand times as dense around the player."""
    world = World("forest")
    world.use(stock.system)
    world.kind("clock", Physical, Ticking)

    @world.every(1, Ticking)
    def beat(act: Act, clock: Entity) -> None:
        clock.beats += 1
        act.notify("{Actor} {tick}.")

    world.ground("field")
    world.scatter("tree", "wood", trees, over=("field#0,0", "field#9999,9999"))
    for index in range(10):
        world.thing("clock", f"clock-{index}", at=f"field#{5000 + index},5010")
    world.thing("sword", "blade", at="field#5000,5000")
    world.arrival("field#5000,5000")
    simulation = Simulation(world)
    simulation.do("bubba", "look")
    return simulation


def _get_and_drop(world: Simulation) -> None:
    assert world.do("bubba", "get sword").outcome == world.do("bubba", "drop sword").outcome == "done"


def measure() -> Iterator[Figure]:
    worlds = _forest(MANY), _forest(FEW)
    for work, step in (
        ("a tick with ten timers due", lambda world: world.wait(1)),
        ("`get` and `drop`", _get_and_drop),
    ):
        many, few = best_seconds(*(partial(step, world) for world in worlds), calls=300)
        yield Figure(
            f"{work}, among {MANY:,} objects", micros(many), f"{micros(few)} among {FEW:,}", many / few, 1.5
        )

    with scratch_database() as database:
        oldgrowth(database, "run", "sandbox")
        runs = [partial(oldgrowth, database, "run", "--ticks", str(ticks)) for ticks in (1_000_000, 1_000)]
        million, thousand = best_seconds(*runs, rounds=3)
    yield Figure(
        "`run --ticks 1000000`, idle",
        millis(million),
        f"{millis(thousand)} for 1,000",
        million / thousand,
        1.2,
    )
    idle = Simulation("sandbox")
    million, thousand = best_seconds(partial(idle.wait, 1_000_000), partial(idle.wait, 1_000), calls=10_000)
    yield Figure(
        "the same, in the engine alone",
        micros(million),
        f"{micros(thousand)} for 1,000",
        million / thousand,
        1.2,
    )
