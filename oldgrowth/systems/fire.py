"""Burning things."""

from oldgrowth import Act, Entity, System, Trait, within_reach
from oldgrowth.limits import APPROACH_M
from oldgrowth.space.places import approach, need_tool

__all__ = ["Flame", "Flammable", "system"]

system = System("fire")


@system.trait
class Flame(Trait):
    """Can set other things alight."""


@system.trait
class Flammable(Trait):
    """Burns, and leaves nothing."""


@system.verb("burn {fuel}", "set fire to {fuel}", fuel=within_reach(Flammable, metres=APPROACH_M))
def burn(act: Act, fuel: Entity) -> None:
    """Burn dead wood. You need a torch."""
    need_tool(act, Flame, "You need a torch to burn {fuel}.")
    approach(act, fuel)
    act.notify("{Actor} {set} fire to {fuel}. It burns away, and the wind takes the ash.")
    act.destroy(fuel)
