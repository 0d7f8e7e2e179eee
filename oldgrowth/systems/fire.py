"""Fire: burning a thing, and a place that is alight, whose heat reaches all that is in it."""

from oldgrowth import HEAT, Act, Entity, Harm, Refusal, Retriever, System, Trait, tempered, within_reach
from oldgrowth.limits import APPROACH_M
from oldgrowth.space.bodies import approach, at_hand

__all__ = ["Burning", "Flame", "Flammable", "system"]

system = System("fire")
_HEAT_RANGE_M = 2
_CATCHES_AT = 20


@system.trait
class Flame(Trait):
    """Can set other things alight, unless it has a key `lit` that is false."""


@system.trait
class Flammable(Trait):
    """Burns, and leaves nothing."""

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if harm.nature == "heat" and harm.amount > 0:
            entity.scorched = entity.get("scorched", 0) + harm.amount
            if entity.scorched >= _CATCHES_AT:
                act.notify("{Fuel} {burn} away.", source=entity, fuel=entity)
                act.destroy(entity)


@system.trait
class Burning(Trait):
    """Gives `heat` to all that is in it, or beside it, each tick until its `fuel` is spent."""

    heat: int = 5
    fuel: int = 30

    def gained(self, act: Act, entity: Entity) -> None:
        act.notify("Flames leap up all over {fire}.", source=entity, fire=entity)

    def describe(self, entity: Entity) -> str | None:
        return "It is on fire!"


@system.every(1, Burning)
def blaze(act: Act, fire: Entity) -> None:
    reached = {
        path.target: path for path in act.search(Retriever(HEAT, _HEAT_RANGE_M, outward=True)) if path.length
    }
    heat = Harm("heat", int(fire.heat))
    fire.fuel -= 1
    if fire.fuel <= 0:
        act.notify("The flames die down.")
        act.remove_trait(fire, Burning)
        del fire.fuel, fire.heat
    for thing, path in reached.items():
        if isinstance(thing, Entity):
            act.inflict(tempered(heat, path), thing)


@system.verb("burn {fuel}", "set fire to {fuel}", fuel=within_reach(Flammable, metres=APPROACH_M))
def burn(act: Act, fuel: Entity) -> None:
    """Burn something. You need a lit torch."""
    flames = [held for held in at_hand(act, Flame) if held.get("lit", True)]
    if not flames:
        raise Refusal("You need a lit torch to burn {fuel}.")
    act.involve(tool=flames[0])
    approach(act, fuel)
    act.notify("{Actor} {set} fire to {fuel}, and soon there is only ash.")
    act.destroy(fuel)
