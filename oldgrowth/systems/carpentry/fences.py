"""Fences. They turn a walker aside as a wall does, but they can be climbed, so they imprison nobody."""

from oldgrowth import Act, Entity, Physical, Position, Refusal, Solid, System, within_reach
from oldgrowth.systems.carpentry.upkeep import Built
from oldgrowth.systems.carrying import Fixed
from oldgrowth.systems.climbing import Footholds
from oldgrowth.systems.fire import Flammable
from oldgrowth.toolkit import APPROACH_M, WATERS, approach, check_free, footprint, surface_at, zone_of

system = System("fences")
_VAULTABLE_M = 2

system.kind(
    "fence",
    Physical,
    Fixed,
    Solid,
    Footholds,
    Flammable,
    Built,
    planks=2,
    burn_ticks=5,
    height=1.2,
    width=5,
    weight=60,
    description="Split rails, on posts driven into the ground.",
)


@system.verb(
    "climb|jump|get over {fence}", "vault {fence}", fence=within_reach(Built, Solid, range_m=APPROACH_M)
)
def climb_over(act: Act, fence: Entity) -> None:
    """Get to the other side of a fence."""
    check_free(act)
    approach(act, fence)
    here, there = zone_of(act.actor), zone_of(fence)
    if here is None or there is None or fence.height > _VAULTABLE_M:
        raise Refusal("You can't climb over {fence}.")
    (zone, (x, y, _)), (west, south, east, north) = here, footprint(fence, there[1])
    if east - west >= north - south:
        x, y = min(max(x, west + 1), east - 1), north + 1 if y <= south else south - 1
    else:
        x, y = east + 1 if x <= west else west - 1, min(max(y, south + 1), north - 1)
    if min(x, y) < 0 or surface_at(zone, x, y) in (*WATERS, "wall"):
        raise Refusal("There is no footing on the other side.")
    act.move(act.actor, Position(zone.name, (x, y, 0)))
    act.notify("{Actor} {climb} over {fence}.")
