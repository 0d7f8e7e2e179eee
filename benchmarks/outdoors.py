"""The open world: a look, a year of weather, and the search for a way."""

from collections.abc import Iterator
from functools import partial
from math import isqrt

from benchmarks.harness import Figure, best_seconds, micros, millis
from oldgrowth import World, hours, stock, years
from oldgrowth.testing import Simulation

FEW, MANY = 50_000, 5_000_000
_SQUARE_METRES_EACH = 100


def _forest(objects: int) -> Simulation:
    """Mixed woods, round a road, a river, a wall and a few things that a player might have left."""
    side = isqrt(objects * _SQUARE_METRES_EACH)
    middle, whole = side // 2, ("field#0,0", f"field#{side - 1},{side - 1}")
    world = World("forest")
    world.use(stock.system)
    world.ground("field")
    world.kind("oak", extends="tree")
    for kind, share in (("oak", 60), ("tree", 39), ("boulder", 1)):
        world.scatter(kind, kind, objects * share // 100, over=whole)
    world.paint("road", "road", over=(f"field#{middle + 5},0", f"field#{middle + 8},{side}"))
    world.paint("river", "river", over=(f"field#0,{middle - 90}", f"field#{side},{middle - 80}"))
    for index, kind in enumerate(("wall", "stump", "log", "hole", "axe")):
        world.thing(kind, kind, at=f"field#{middle - 3 * index},{middle + 4 * index + 6}")
    world.arrival(f"field#{middle},{middle}")
    simulation = Simulation(world)
    assert len(simulation.do("bubba", "look").seen or ()) > 50
    return simulation


def _events_in_a_year() -> int:
    """Every six hours, a look at a different part of the map."""
    world = Simulation("sandbox")
    world.do("admin", '@set field hour=null weather=""')
    walkers = [f"p{index}" for index in range(16)]
    for index, name in enumerate(walkers):
        world.do(name, "mow")
        world.do("admin", f"@move {name} field#{index % 4 * 300_000},{index // 4 * 300_000}")
        world.do(name, "mow")
    before, views = world._engine.state.position, set()
    for turn in range(years(1) // hours(6)):
        world.wait(hours(6))
        views.add(world.do(walkers[turn % len(walkers)], "look").text)
    assert len(views) > 20
    return world._engine.state.position - before


def measure() -> Iterator[Figure]:
    worlds = _forest(MANY), _forest(FEW)
    many, few = best_seconds(*(partial(world.do, "bubba", "look") for world in worlds), calls=300)
    work = f"an outdoor `look` with its prose, among {MANY:,} objects"
    yield Figure(work, micros(many), f"{micros(few)} among {FEW:,}", many / few, 1.5)
    yield Figure("events that a year of weather and grass writes", "", "", _events_in_a_year(), 0, unit="")

    island = Simulation("woodland")
    island.do("admin", "@paint grass over forest#7000,5000 forest#7010,5010")
    assert island.do("bubba", "go to 7005,5005").outcome == "refused"
    [seconds] = best_seconds(partial(island.do, "bubba", "go to 7005,5005"), rounds=3)
    yield Figure("refusing a walk to an island off `woodland`", millis(seconds), "a tick of 1 s", seconds)
