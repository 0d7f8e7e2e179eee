"""Going places: through the exits of rooms, and across open ground."""

from oldgrowth import (
    PASSAGE,
    Act,
    Entity,
    Idea,
    Number,
    OneOf,
    Place,
    Refusal,
    Retriever,
    System,
    in_sight,
    provides,
)
from oldgrowth.graph.senses import HEAT
from oldgrowth.language.compass import BEARINGS, DIRECTION_WORDS
from oldgrowth.limits import MAX_STEP_M
from oldgrowth.space.bodies import approach, paces
from oldgrowth.space.travel import check_passable, travel, way_out
from oldgrowth.space.views import look_around

__all__ = ["system"]

system = System("movement")
_STEP_M = 10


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
    place = act.actor.place
    if place is not None and place.point is not None and direction in BEARINGS:
        _check_free(act)
        act.notify("{Actor} {walk} {direction}.")
        act.move(act.actor, paces(place, direction, metres))
        look_around(act)
    elif path := way_out(act, direction):
        travel(act, path, "{Actor} {go} {direction}.")
    else:
        raise Refusal("You can't go {direction} from here.")


@system.verb("go|walk to {thing}", "approach {thing}", thing=in_sight(), name="approach")
def go_to(act: Act, thing: Idea) -> None:
    """Walk up to something that you can see."""
    _check_free(act)
    before = act.actor.position
    if isinstance(thing, Entity):
        approach(act, thing)
    if act.actor.position == before:
        raise Refusal("You are as close as you can get.")
    act.notify("{Actor} {walk} up to {thing}.")


def _check_free(act: Act) -> None:
    """Refuses someone who is seated, or shut in."""
    check_passable(next(act.search(Retriever(PASSAGE | HEAT, 0) & provides(Place)), None))
