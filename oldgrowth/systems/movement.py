"""Going places: through the exits of rooms, across open ground, and in at gates."""

from oldgrowth import (
    Act,
    Entity,
    Number,
    OneOf,
    Position,
    Refusal,
    System,
    Trait,
    can_reach,
    in_sight,
    provides,
    within_reach,
)
from oldgrowth.language.compass import BEARINGS, DIRECTION_WORDS, OPPOSITES
from oldgrowth.limits import APPROACH_M, MAX_STEP_M
from oldgrowth.space.places import approach, ground_point, paces
from oldgrowth.space.views import look_around
from oldgrowth.state.positions import parse_position

__all__ = ["Entrance", "system"]

system = System("movement")
_STEP_M = 10


@system.trait
class Entrance(Trait):
    """Stands in one place and leads to another, like a gate."""

    leads_to: str = ""

    def check(self, entity: Entity) -> None:
        if entity.leads_to:
            parse_position(entity.leads_to)


@system.verb(
    "go|walk {direction}",
    "go|walk {direction} {metres}",
    "{direction}",
    "{direction} {metres}",
    direction=OneOf(DIRECTION_WORDS),
    metres=Number(1, MAX_STEP_M),
)
def go(act: Act, direction: str, metres: int = _STEP_M) -> None:
    """Leave by an exit, or walk across open ground.

    On open ground you go ten metres, unless you say how many.
    """
    position, holder = act.actor.position, act.actor.holder
    if position is None or holder is None:
        raise Refusal("You are nowhere, and there is nowhere to go.")
    if position.point is not None and direction in BEARINGS:
        destination = paces(position, direction, metres)
        act.notify("{Actor} {walk} {direction}.")
        act.move(act.actor, destination)
        look_around(act)
    elif direction in holder.get("exits", ()):
        came = f" from the {OPPOSITES[direction]}" if direction in BEARINGS else ""
        _travel(act, holder.exits[direction], "{Actor} {go} {direction}.", came)
    elif direction == "in" and (path := next(act.search(can_reach(APPROACH_M) & provides(Entrance)), None)):
        assert isinstance(path.target, Entity)
        act.involve(entrance=path.target)
        _travel(act, path.target.leads_to, "{Actor} {go} through {entrance}.")
    else:
        raise Refusal("You can't go {direction} from here.")


@system.verb(
    "enter {entrance}",
    "go|walk through|into {entrance}",
    "go {entrance}",
    entrance=within_reach(Entrance, metres=APPROACH_M),
)
def enter(act: Act, entrance: Entity) -> None:
    """Go through a gate or a doorway."""
    _travel(act, entrance.leads_to, "{Actor} {go} through {entrance}.")


@system.verb("go|walk to {thing}", "approach {thing}", thing=in_sight(), name="approach")
def go_to(act: Act, thing: Entity) -> None:
    """Walk up to something that you can see."""
    before = ground_point(act.actor)
    if isinstance(thing, Entity):
        approach(act, thing)
    if ground_point(act.actor) == before:
        raise Refusal("You are as close as you can get.")
    act.notify("{Actor} {walk} up to {thing}.")


def _travel(act: Act, target: str, leaving: str, came: str = "") -> None:
    destination: Position | None = parse_position(target) if target else None
    if destination is None or act.find(destination.holder) is None:
        raise Refusal("That way leads nowhere now.")
    act.notify(leaving, tell_actor=False)
    act.move(act.actor, destination)
    act.notify("{Actor} {arrive}{came}.", tell_actor=False, came=came)
    look_around(act)
