"""Fire: burning a thing, a place that is alight, and fire that spreads from tree to tree."""

from oldgrowth import (
    HEAT,
    Act,
    Entity,
    Harm,
    Living,
    Place,
    Refusal,
    Retriever,
    Sound,
    System,
    Trait,
    provides,
    tempered,
    within_reach,
)
from oldgrowth.toolkit import (
    APPROACH_M,
    Shining,
    approach,
    at_hand,
    check_kinds,
    footing,
    is_wet,
    render,
    zone_of,
)

__all__ = ["Burning", "Flame", "Flammable", "system"]

system = System("fire")
system.reserve("scorched")
system.refrain("Flames leap up all over {a fire}.", "The fire spreads to {a fire}, and on.")
system.refrain("The flames die down.")
system.refrain("With a hiss, {a actor} {go} out.")
MAX_FIRE_SPREAD = 50
_HEAT_RANGE_M = 2
_CATCHES_AT = 20
_ALIGHT = "burning"
_LEAP_M = 12
_LEAP_TICKS = 3


@system.trait
class Flame(Trait):
    """Can set other things alight, unless it has a key `lit` that is false."""


@system.trait
class Flammable(Trait):
    """It is gone as soon as it catches, unless it has `burn_ticks`. It may leave a thing of the kind `burns_to`."""

    burn_ticks: int = 0
    burns_to: str = ""

    def check(self, entity: Entity) -> None:
        if entity.burns_to:
            check_kinds(entity, "burns_to")

    def suffer(self, act: Act, entity: Entity, harm: Harm) -> None:
        if entity.burn_ticks and zone_of(entity):
            return  # in the open only an ember lights it, so that a fire has an end
        if harm.nature == "heat" and harm.amount > 0:
            entity.scorched = entity.get("scorched", 0) + harm.amount
            if entity.scorched >= _CATCHES_AT:
                act.notify("{Fuel} {burn} away.", source=entity, fuel=entity)
                _consume(act, entity)


@system.trait
class Burning(Shining):
    """Gives `heat` to all that is in it, or beside it, each tick until its `fuel_ticks` is spent or rain falls on it.

    In the open it can set alight as many more things as it has `embers`, counting all that those go on to light.
    """

    embers: int = MAX_FIRE_SPREAD - 1
    heat: int = 5
    fuel_ticks: int = 30

    def gained(self, act: Act, entity: Entity) -> None:
        sight = "Flames leap up all over {a fire}." if zone_of(entity) else "Flames leap up all over {fire}."
        act.notify(
            sight,
            Sound("the crackle of fire", 66),
            source=entity,
            fire=entity,
        )

    def describe(self, entity: Entity) -> str | None:
        return (
            render("{Thing} {be} on fire!", {"thing": entity}, None)
            if entity.has(Living)
            else "It is on fire!"
        )


@system.every(1, Burning)
def blaze(act: Act, fire: Entity) -> None:
    if _is_rained_on(fire):
        act.notify("With a hiss, {a actor} {go} out.")
        return _go_out(act, fire)
    heated = act.search(Retriever(HEAT, _HEAT_RANGE_M, outward=True))
    reached, heat = {path.target: path for path in heated if path.length}, Harm("heat", int(fire.heat))
    fire.fuel_ticks -= 1
    if fire.fuel_ticks % _LEAP_TICKS == 0 and fire.embers > 0 and zone_of(fire):
        _spread(act, fire)
    if fire.fuel_ticks <= 0:
        act.notify("The flames die down.")
        _go_out(act, fire)
        if fire.has(Flammable) and fire.burn_ticks:
            _consume(act, fire)
    for thing, path in reached.items():
        if isinstance(thing, Entity) and thing.exists:
            act.inflict(tempered(heat, path), thing)
    return None


def _is_rained_on(thing: Entity) -> bool:
    return (found := zone_of(thing)) is not None and is_wet(*found)


def _go_out(act: Act, fire: Entity) -> None:
    act.remove_trait(fire, Burning)
    del fire.fuel_ticks, fire.heat, fire.embers
    if fire.get("condition") == _ALIGHT:
        fire.condition = "scorched"


def _spread(act: Act, fire: Entity) -> None:
    """The nearest thing that can burn takes one ember to catch, and half of the rest to pass on."""
    for path in act.search(Retriever(HEAT, _LEAP_M) & provides(Flammable)):
        fuel = path.target
        if path.distance_m and isinstance(fuel, Entity) and fuel.burn_ticks and not fuel.has(Burning):
            embers = min(int(fire.embers), MAX_FIRE_SPREAD - 1) - 1
            fire.embers = embers // 2
            return _ignite(act, fuel, embers - embers // 2)
    return None


def _ignite(act: Act, fuel: Entity, embers: int) -> None:
    act.add_trait(fuel, Burning)
    fuel.fuel_ticks, fuel.embers, fuel.heat, fuel.condition = fuel.burn_ticks, embers, 1, _ALIGHT


def _consume(act: Act, fuel: Entity) -> None:
    if fuel.has(Place):
        return
    if fuel.burns_to:
        act.spawn(fuel.burns_to, footing(fuel), adjectives=["charred"], description="Fire did this.")
    act.destroy(fuel)


@system.verb("burn {fuel}", "set fire to {fuel}", fuel=within_reach(Flammable, range_m=APPROACH_M))
def burn(act: Act, fuel: Entity) -> None:
    """Burn something. You need a lit torch."""
    flames = [held for held in at_hand(act, Flame) if held.get("lit", True)]
    if not flames:
        raise Refusal("You need a lit torch to burn {fuel}.")
    act.involve(tool=flames[0])
    approach(act, fuel)
    if not fuel.burn_ticks:
        act.notify("{Actor} {set} fire to {fuel}, and soon there is only ash.")
        return _consume(act, fuel)
    if fuel.has(Burning) or _is_rained_on(fuel):
        raise Refusal(
            "{Fuel} {be} on fire already." if fuel.has(Burning) else "{Fuel} {be} too wet to catch."
        )
    act.notify("{Actor} {set} fire to {fuel}.")
    return _ignite(act, fuel, MAX_FIRE_SPREAD - 1)
