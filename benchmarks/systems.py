"""Looking, and many agents at once. Demiurge is in Ruby, so its figure is a recorded one."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Figure, best_seconds, micros
from oldgrowth import Act, Entity, Notification, Trait, World
from oldgrowth.testing import Simulation
from service.garbage import tune_garbage_collection

DEMIURGE_ACTIONS_PER_S = 1_800


class Busy(Trait):
    deeds: int = 0


class Attentive(Trait):
    pass


def _things(count: int) -> tuple[str, ...]:
    """No two alike, so that none is merely counted."""
    kinds, colours = ("ball", "box", "sword", "lamp"), ("red", "green", "blue", "white", "black")
    return tuple(f"{kinds[i % 4]} colour={colours[i % 5]} adjectives=no{i // 20}" for i in range(count))


def room_of(count: int) -> Simulation:
    world = Simulation("sandbox")
    world.do("bubba", "i")
    lines = ["@spawn room as hall", "@move bubba hall"]
    for line in lines + [f"@spawn {thing.replace(' ', ' at hall ', 1)}" for thing in _things(count)]:
        world.do("admin", line)
    assert len(world.do("bubba", "look").seen) == count
    return world


def _agents(count: int) -> tuple[Simulation, list[int]]:
    world, heard = World("hive"), [0]
    world.kind("agent", Busy)
    world.kind("listener", Attentive)

    @world.every(1, Busy)
    def work(act: Act, agent: Entity) -> None:
        agent.deeds += 1
        act.notify("{Actor} {work}.")

    @world.on("work", Attentive)
    def listen(act: Act, listener: Entity, notification: Notification) -> None:
        heard[0] += 1

    for index in range(count // 10):
        room = world.room(f"room{index}")
        world.things("agent", f"agents{index}", 10, at=room)
        world.thing("listener", f"listener{index}", at=room)
    return Simulation(world), heard


def measure() -> Iterator[Figure]:
    many, few = best_seconds(*(partial(room_of(count).do, "bubba", "look") for count in (200, 20)), calls=200)
    yield Figure(
        "`look` among 200 things, in the engine", micros(many), f"{micros(few)} among 20", many / few, 12
    )

    (large, heard), (small, _) = _agents(10_000), _agents(1_000)
    tune_garbage_collection()  # as a server does
    tick, small_ticks = best_seconds(partial(large.wait, 1), lambda: [small.wait(1) for _ in range(10)])
    assert heard[0] == 10_000 * large.tick
    work, rate = "10,000 agents that each change a value and are heard by a listener", 10_000 / tick
    target = round(25_000 / DEMIURGE_ACTIONS_PER_S, 1)
    yield Figure(
        work,
        f"{rate:,.0f} a second",
        "1,800, Demiurge (recorded)",
        rate / DEMIURGE_ACTIONS_PER_S,
        at_least=target,
    )
    yield Figure(
        "the cost of one such action",
        micros(tick / 1e4),
        f"{micros(small_ticks / 1e4)} with 1,000",
        tick / small_ticks,
        1.25,
    )
