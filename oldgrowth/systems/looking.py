"""Looking around, looking through, and looking closely."""

from oldgrowth import Act, Entity, Idea, Living, Number, OneOf, Place, System, in_sight
from oldgrowth.toolkit import (
    BEARINGS,
    DIRECTION_WORDS,
    Detail,
    beyond,
    chart,
    describe_things,
    is_not_worn,
    is_worn,
    list_things,
    look_around,
    look_through,
    numbered,
    sight_of,
    tell_if_away,
    visible_things,
    where,
)

__all__ = ["system"]

system = System("looking")
_MAX_MAP_STEP_M = 1_000


@system.verb("look|l", "look|l around|here", "look|l {direction}", direction=OneOf(DIRECTION_WORDS))
def look(act: Act, direction: str | None = None) -> None:
    """See what is around you, or what lies in a direction."""
    place = act.actor.place
    if direction is None or (place is not None and place.point is not None):
        look_around(act, direction if direction in BEARINGS else None)
    else:
        look_through(act, direction)


@system.verb(
    "examine|x|read {thing}", "look|l at|in|into|inside|on {thing}", "look|l {thing}", thing=in_sight()
)
def examine(act: Act, thing: Idea) -> None:
    """Look closely at something, or into it."""
    if isinstance(thing, Detail):
        act.tell("{description}", description=thing.description)
        return
    if not isinstance(thing, Entity):
        away = where(act.actor, thing)
        act.tell("{Thing} {be} {away}." if away else "There is nothing to see of {thing}.", away=away)
        return
    if thing.has(Place):
        look_around(act)
        return
    origin = next(act.search(sight_of(act.actor) & numbered(thing.number)), None)
    if origin is None:  # an offer has put another thing in its place
        return
    past = (
        p
        for p in act.search(sight_of(act.actor) & beyond(thing))
        if any(link.source == thing for link in p.links[origin.length :])
    )
    found = visible_things(
        path for path in past if path.is_carried or not origin.is_carried or path.annotations
    )
    if thing.has(Living):
        found = {held: path for held, path in found.items() if held.holder == thing}
    elif thing == act.actor.holder:
        found = {held: path for held, path in found.items() if held.place and held.holder == thing}
    act.saw([thing, *found])
    away = where(act.actor, thing)
    is_self = thing == act.actor
    act.tell(
        "You are {name}." if is_self else "{A seen}{away}.",
        name=thing.label,
        seen=origin.seen,
        away="" if away in (None, "here") else f", {away}",
    )
    if (description := thing.describe()) or not (found or is_self):
        act.tell("{description}", description=description or "You see nothing special.")
    tell_if_away(act, thing)
    if is_self and not found:
        act.tell("You are empty-handed.")
    if not thing.has(Living):
        if found:
            is_on_top = all(held.position and held.position.spot for held in found if held.holder == thing)
            within = "on" if is_on_top and thing.contents else thing.get("preposition", "in")
            act.tell("{things}", things=describe_things(origin, found, f"{within} it"))
        return
    for template, fits in (("{Thing} {wear} {things}.", is_worn), ("{Thing} {hold} {things}.", is_not_worn)):
        if things := [path.seen for held, path in found.items() if fits(held)]:
            act.tell(template, things=list_things(things))


@system.verb("map", "map {metres}", metres=Number(1, _MAX_MAP_STEP_M), name="map")
def map_(act: Act, metres: int | None = None) -> None:
    """Draw your surroundings. Give a number for the metres that each sign stands for."""
    act.tell("{chart}", chart="\n".join(chart(act.actor, metres)) or "You can see nothing to draw.")
