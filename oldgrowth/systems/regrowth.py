"""The forest seeds itself back where it was cut, from the edges of a clearing inward. Elsewhere it costs nothing."""

from oldgrowth import (
    HEAT,
    Act,
    Entity,
    Physical,
    Position,
    Retriever,
    Solid,
    System,
    Trait,
    days,
    provides,
)
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.fire import Flammable
from oldgrowth.systems.forestry import Rooted, Standing
from oldgrowth.toolkit import (
    BEARINGS,
    WORLD_SIZE_M,
    Standpoint,
    check_whole_numbers,
    is_set,
    kinds_with,
    parse_position,
    search,
    surface_at,
    zone_of,
)

__all__ = ["Reseeding", "Seedling", "system"]

system = System("regrowth")
SEED_M = 30  # how far a tree sows
_MOST_TRIES = 12
_TREES = Retriever(HEAT, SEED_M) & provides(Standing)
_NEIGHBOURS = Retriever(HEAT, 2) & provides(Physical)


@system.trait
class Reseeding(Trait):
    """A seedling comes up beside it after one or two times `reseed_days` (0: never), if a tree stands near by then."""

    reseed_days: int = 25

    def check(self, entity: Entity) -> None:
        check_whole_numbers(entity, "reseed_days")

    def gained(self, act: Act, entity: Entity) -> None:
        if zone_of(entity):
            _wait(act, entity, str(entity.place), 1)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(come_up, entity)


@system.trait
class Seedling(Trait):
    """It becomes the kind `grows_into` after `growing_days`."""

    grows_into: str = "tree"
    growing_days: int = 120

    def gained(self, act: Act, entity: Entity) -> None:
        act.after(max(1, days(int(entity.growing_days))), mature, entity)

    def lost(self, act: Act, entity: Entity) -> None:
        act.cancel(mature, entity)


system.amend("stump", Reseeding)
system.kind("seedbed", Reseeding)  # it is nowhere, and waits in place of a stump that has gone
system.kind(
    "seedling",
    Physical,
    Fixed,
    Rooted,
    Flammable,
    Seedling,
    height=0.4,
    collective="thicket",
    description="Nobody planted it. The forest is taking its ground back; pull it up, if you would rather not.",
)


def _wait(act: Act, bed: Entity, where: str, tries: int) -> None:
    if bed.reseed_days:
        act.after(
            days(bed.reseed_days) * tries * act.random.between(100, 200) // 100, come_up, bed, where, tries
        )


@system.timer()
def come_up(act: Act, bed: Entity, where: str, tries: int) -> None:
    place = parse_position(where)
    zone = act.find(place.holder)
    if zone is not None and place.point is not None:
        parents = (path.target for path in search(Standpoint(zone, place.point), _TREES))
        if isinstance(parent := next(parents, None), Entity):
            east, north = act.random.choice(list(BEARINGS.values()))
            _sow(act, zone, place.point[0] + east, place.point[1] + north, parent.kind)
        elif tries < _MOST_TRIES:
            return _wait(act, bed, where, tries + 1)
    return act.destroy(bed) if bed.kind == "seedbed" else None


def _sow(act: Act, zone: Entity, x: int, y: int, kind: str) -> None:
    """Not on a path, nor where something has been planted or built."""
    if not (0 <= x < WORLD_SIZE_M and 0 <= y < WORLD_SIZE_M) or surface_at(zone, x, y) not in (
        "grass",
        "earth",
    ):
        return
    near = [path.target for path in search(Standpoint(zone, (x, y, 0)), _NEIGHBOURS)]
    if not any(each.has(Solid) or (each.has(Fixed) and not each.has(Reseeding)) for each in near):
        act.involve(seedling=act.spawn("seedling", Position(zone.name, (x, y, 0)), grows_into=kind))


@system.timer()
def mature(act: Act, seedling: Entity) -> None:
    kind = seedling.grows_into
    act.become(seedling, kind if kind in kinds_with(seedling, Standing) else "tree")
    del seedling.grows_into


@system.when("destruction", Reseeding, role="thing")
def outlive_the_stump(act: Act, stump: Entity) -> None:
    if is_set(come_up, stump) and zone_of(stump) and act.verb != "@destroy":
        _wait(act, act.spawn("seedbed", reseed_days=stump.reseed_days), str(stump.place), 1)
