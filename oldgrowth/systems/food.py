"""Food and drink, which relieve hunger or thirst, and harm of one more nature besides."""

from oldgrowth import Act, Entity, Harm, Refusal, System, Trait, within_reach

__all__ = ["Drinkable", "Edible", "system"]

system = System("food")


class _Nourishing(Trait):
    portions: int = 1
    relieves: str = "blow"
    relief: int = 10


@system.trait
class Edible(_Nourishing):
    """It is gone with its last portion."""

    nourishment: int = 30


@system.trait
class Drinkable(_Nourishing):
    """The vessel stays when it is empty."""

    refreshment: int = 50

    def describe(self, entity: Entity) -> str | None:
        return None if entity.portions > 0 else "It is empty."


def _is_ready(actor: Entity, thing: Entity) -> int:
    return 2 * bool(thing.portions > 0) + (thing.holder == actor)


@system.verb("eat {food}", food=within_reach(Edible, prefer=_is_ready))
def eat(act: Act, food: Entity) -> None:
    """Eat something."""
    act.notify("{Actor} {eat} some of {food}." if food.portions > 1 else "{Actor} {eat} {food}.")
    _consume(act, food, Harm("hunger", -int(food.nourishment)))
    if food.portions <= 0:
        act.destroy(food)


@system.verb(
    "drink|sip {vessel}", "drink|sip from {vessel}", vessel=within_reach(Drinkable, prefer=_is_ready)
)
def drink(act: Act, vessel: Entity) -> None:
    """Drink from something."""
    if vessel.portions <= 0:
        raise Refusal("{Vessel} {be} empty.")
    act.notify("{Actor} {drink} from {vessel}.")
    _consume(act, vessel, Harm("thirst", -int(vessel.refreshment)))


def _consume(act: Act, thing: Entity, sating: Harm) -> None:
    thing.portions -= 1
    act.inflict(sating, act.actor)
    act.inflict(Harm(thing.relieves, -int(thing.relief)), act.actor)
