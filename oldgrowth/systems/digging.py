"""Holes, which stay until somebody fills them in."""

from oldgrowth import Act, Entity, Position, Refusal, System, Trait, can_reach, provides, within_reach
from oldgrowth.toolkit import (
    APPROACH_M,
    BEARINGS,
    WORLD_SIZE_M,
    Pitfall,
    approach,
    footing,
    need_tool,
    surface_at,
)

__all__ = ["Digs", "Dug", "system"]

system = System("digging")
_SOFT = ("grass", "road", "sand", "earth", "path")


@system.trait
class Digs(Trait):
    """A shovel, or as good as one."""


@system.trait
class Dug(Pitfall):
    """A hole in the ground."""


@system.verb("dig", "dig hole|here", "dig a hole")
def dig(act: Act) -> None:
    """Dig a hole where you stand, or just beside. You need a shovel."""
    need_tool(act, Digs, "You need a shovel to dig.")
    here = footing(act.actor)
    if here.point is None:
        raise Refusal("There is no open ground here to dig.")
    zone = act.find(here.holder)
    assert zone is not None
    if (surface := surface_at(zone, *here.point[:2])) not in _SOFT:
        raise Refusal("You can't dig in the {surface}.", surface=surface)
    holes = act.search(can_reach(2) & provides(Dug))
    taken = {path.target.position for path in holes if isinstance(path.target, Entity)}
    for east, north in [(0, 0), *BEARINGS.values()]:
        x, y = here.point[0] + east, here.point[1] + north
        spot = Position(here.holder, (x, y, 0))
        if (
            spot not in taken
            and 0 <= x < WORLD_SIZE_M
            and 0 <= y < WORLD_SIZE_M
            and surface_at(zone, x, y) in _SOFT
        ):
            act.involve(hole=act.spawn("hole", spot))
            act.notify("{Actor} {dig} {a hole}.")
            return
    raise Refusal("The ground here is all holes already.")


@system.verb("fill {hole}", "fill in {hole}", "fill {hole} in", hole=within_reach(Dug, range_m=APPROACH_M))
def fill(act: Act, hole: Entity) -> None:
    """Fill in a hole. You need a shovel."""
    need_tool(act, Digs, "You need a shovel to fill {hole}.")
    approach(act, hole)
    act.notify("{Actor} {fill} in {hole}.")
    act.destroy(hole)
