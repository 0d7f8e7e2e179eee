"""Looking around, and looking closely."""

from oldgrowth import Act, Entity, System, in_sight
from oldgrowth.engine.slots import where
from oldgrowth.graph.ideas import Idea
from oldgrowth.space.views import list_things, look_around

__all__ = ["system"]

system = System("looking")


@system.verb("look|l", "look|l around|here")
def look(act: Act) -> None:
    """See what is around you."""
    look_around(act)


@system.verb("examine|x {thing}", "look|l at {thing}", "look|l {thing}", thing=in_sight())
def examine(act: Act, thing: Idea) -> None:
    """Look closely at something."""
    if not isinstance(thing, Entity):
        act.tell("There is nothing to see of {thing}.")
        return
    held = thing.contents
    act.saw([thing, *held])
    away = where(act.actor, thing)
    act.tell("{A thing}{away}.", away="" if away in (None, "here") else f", {away}")
    act.tell("{description}", description=thing.describe() or "You see nothing special.")
    if held:
        act.tell("{Thing} {hold} {held}.", held=list_things(held))
