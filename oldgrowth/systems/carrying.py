"""Picking things up, putting them down and handing them over."""

from oldgrowth import Act, Entity, Living, Physical, Refusal, System, Trait, carried, within_reach
from oldgrowth.limits import APPROACH_M
from oldgrowth.space.places import approach, footing
from oldgrowth.space.views import list_things

__all__ = ["Fixed", "system"]

system = System("carrying")
_MAX_LIFT_KG = 60
_MAX_CARRIED = 200


@system.trait
class Fixed(Trait):
    """Rooted, built in or dug in: nobody can pick it up."""


@system.verb("get|take {thing}", "pick up {thing}", "pick {thing} up", thing=within_reach(Physical))
def get(act: Act, thing: Entity) -> None:
    """Pick something up."""
    if thing == act.actor or thing == act.actor.holder or thing.has(Living):
        raise Refusal("You can't pick up {thing}.")
    if thing.holder == act.actor:
        raise Refusal("You already have {thing}.")
    if thing.has(Fixed):
        raise Refusal("{Thing} will not come away.", seen="{Actor} {tug} at {thing}, in vain.")
    if thing.weight > _MAX_LIFT_KG:
        raise Refusal("{Thing} {be} too heavy to lift.", seen="{Actor} {strain} at {thing}, in vain.")
    _hand(act, thing, act.actor)
    act.notify("{Actor} {pick} up {thing}.")


@system.verb("drop {thing}", "put down {thing}", "put {thing} down", thing=carried())
def drop(act: Act, thing: Entity) -> None:
    """Put down something that you carry."""
    act.move(thing, footing(act.actor))
    act.notify("{Actor} {drop} {thing}.")


@system.verb(
    "give {thing} to {other}",
    "give {other} {thing}",
    thing=carried(),
    other=within_reach(Living, metres=APPROACH_M),
)
def give(act: Act, thing: Entity, other: Entity) -> None:
    """Hand something to someone."""
    if other == act.actor:
        raise Refusal("You already have {thing}.")
    approach(act, other)
    _hand(act, thing, other)
    act.notify("{Actor} {give} {thing} to {other}.")


@system.verb("inventory|inv|i")
def inventory(act: Act) -> None:
    """List what you carry."""
    act.tell("You are carrying {things}.", things=list_things(act.actor.contents) or "nothing")


def _hand(act: Act, thing: Entity, bearer: Entity) -> None:
    if len(bearer.contents) >= _MAX_CARRIED:
        raise Refusal("{Bearer} can carry no more than {most} things.", bearer=bearer, most=_MAX_CARRIED)
    act.move(thing, bearer)
