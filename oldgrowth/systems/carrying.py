"""Picking things up, putting them down and handing them over."""

from oldgrowth import Act, Entity, Living, Physical, Refusal, System, Trait, carried, within_reach
from oldgrowth.toolkit import (
    APPROACH_M,
    MAX_CARRIED,
    approach,
    around,
    footing,
    heft,
    is_not_worn,
    is_worn,
    list_things,
    tell_if_away,
)

__all__ = ["Fixed", "system"]

system = System("carrying")
system.small_deeds("get", "drop")
MAX_LIFT_KG = 60


@system.trait
class Fixed(Trait):
    """Rooted, built in or dug in: nobody can pick it up."""


def _is_loose(thing: Entity) -> bool:
    return not (thing.has(Fixed) or thing.has(Living) or thing.weight > MAX_LIFT_KG)


@system.verb(
    "get|take {thing}",
    "get|take {thing} from|off {source}",
    "get|take {thing} out of {source}",
    "pick up {thing}",
    "pick {thing} up",
    thing=within_reach(Physical, many=_is_loose, inside="source"),
    source=within_reach(),
)
def get(act: Act, thing: Entity, source: Entity | None = None) -> None:
    """Pick something up, or take it out of something."""
    actor = act.actor
    if thing in around(actor) or thing.has(Living):
        raise Refusal("You can't pick up {thing}.")
    if thing.holder == actor:
        raise Refusal("You already have {thing}.")
    if thing.has(Fixed):
        raise Refusal("{Thing} will not come away.", seen="{Actor} {tug} at {thing}, in vain.")
    if heft(thing) > MAX_LIFT_KG * 1000:
        raise Refusal("{Thing} {be} too heavy to lift.", seen="{Actor} {strain} at {thing}, in vain.")
    _hand(act, thing, actor)
    act.notify("{Actor} {take} {thing} from {source}." if source else "{Actor} {pick} up {thing}.")


_SPARE = carried(many=is_not_worn, prefer=lambda actor, thing: is_not_worn(thing))


@system.verb("drop {thing}", "put down {thing}", "put {thing} down", thing=_SPARE)
def drop(act: Act, thing: Entity) -> None:
    """Put down something that you carry."""
    act.notify("{Actor} {drop} {thing}.")
    act.move(thing, footing(act.actor))


@system.verb(
    "give {thing} to {other}",
    "give {other} {thing}",
    thing=_SPARE,
    other=within_reach(Living, range_m=APPROACH_M),
)
def give(act: Act, thing: Entity, other: Entity) -> None:
    """Hand something to someone."""
    if other == act.actor:
        raise Refusal("You already have {thing}.")
    approach(act, other)
    _hand(act, thing, other)
    act.notify("{Actor} {give} {thing} to {other}.")
    tell_if_away(act, other, "{Other} {be} away, and will find it on waking.")


@system.verb("inventory|inv|i")
def inventory(act: Act) -> None:
    """List what you carry."""
    things = act.actor.contents
    act.tell(
        "You are carrying {things}.", things=list_things(t for t in things if is_not_worn(t)) or "nothing"
    )
    if worn := [thing for thing in things if is_worn(thing)]:
        act.tell("You are wearing {things}.", things=list_things(worn))


def _hand(act: Act, thing: Entity, bearer: Entity) -> None:
    if len(bearer.contents) >= MAX_CARRIED:
        raise Refusal("{Bearer} can carry no more than {most} things.", bearer=bearer, most=MAX_CARRIED)
    act.move(thing, bearer)
