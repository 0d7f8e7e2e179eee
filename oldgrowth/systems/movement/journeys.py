"""A journey is one timer. It holds the goal and the leg under way, and the walker moves when it fires."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oldgrowth import Act, Entity, Harm, Player, Position, Refusal, Retriever, Sound, System, named
from oldgrowth.engine.operations import behaviour_of, timers_of
from oldgrowth.entities.perception import sight_of, veil_over, where
from oldgrowth.entities.slots import bare
from oldgrowth.language.compass import bearing
from oldgrowth.limits import LEG_M, MAX_ALIKE, REACH_M
from oldgrowth.space import walking
from oldgrowth.space.geometry import gap_m, part_way
from oldgrowth.space.ground import is_lit
from oldgrowth.space.views import look_around
from oldgrowth.space.walking import Leg, forget_route, next_leg, pitfalls
from oldgrowth.space.ways import Goal, Passage, is_straight
from oldgrowth.state.positions import Area, Point, parse_position
from oldgrowth.state.state import Timer

system = System("journeys")
_SPRAIN = Harm("blow", 3)


class Journey(NamedTuple):
    place: str
    area: Area | None
    name: str = ""  # of the goal, as the walker is told on reaching it
    gateway: str = ""  # to go through on reaching it
    is_local: bool = False  # it ends if the walker is taken to another place
    is_quiet: bool = False

    @property
    def goal(self) -> Goal:
        return Goal(self.place, self.area)


def timer_of(act: Act, name: str) -> Timer | None:
    return next((timer for timer in timers_of(act.actor) if timer.name == name), None)


def set_out(act: Act, journey: Journey) -> Leg | None:
    """Starts the next leg, and gives it. None: the actor is there. Raises Refusal if there is no way."""
    leg = next_leg(act, journey.goal)
    if leg is not None:
        passage = leg.passage and (leg.passage.way, str(leg.passage.to))
        act.after(leg.ticks, walk, act.actor, [*journey], str(act.actor.position), act.tick, leg.end, passage)
    return leg


def halt(act: Act) -> bool:
    """Ends the actor's journey as far along its leg as it has got, and says whether it had one."""
    if (timer := timer_of(act, walk.name)) is None:
        return False
    act.cancel(walk, act.actor)
    forget_route(act.actor)
    journey, start, began, end, _ = timer.args
    here, zone = act.actor.position, act.actor.holder
    if end is not None and here is not None and here.point and zone is not None and str(here) == start:
        reached = part_way(here.point, end[:2], act.tick - began, timer.due - began)
        if is_straight(act.actor, zone, here.point, reached[:2], Journey(*journey).area):
            _cover(act, zone, here.point, Leg(reached, 0, 0))
    return True


@system.timer(priority=1)
def walk(
    act: Act,
    walker: Entity,
    plan: Sequence[Any],
    start: str,
    began: int,
    end: Point | None,
    way: Sequence[str] | None,
) -> None:
    journey, here, zone = Journey(*plan), walker.position, walker.holder
    if here is None or zone is None or str(here) != start:  # it has sat down, or been carried off
        return forget_route(walker)
    leg = Leg(end, 0, 0, (way and Passage(None, way[0], parse_position(way[1]))) or None)
    if end is None or here.point is None:
        walking.walk(act, leg)
    else:
        aim = journey.area if way is None else (*end[:2], *end[:2])
        # If the way has been blocked meanwhile, the walker stays where it is and looks for another.
        if is_straight(walker, zone, here.point, end[:2], aim) and not _cover(act, zone, here.point, leg):
            return forget_route(walker)
    now = walker.position
    has_left = (
        now is None or now.holder != here.holder or (end is not None and now.point not in (end, here.point))
    )
    if has_left and journey.is_local:
        return forget_route(walker)
    try:
        following = set_out(act, journey)
    except Refusal as refusal:
        forget_route(walker)
        act.roles.update(refusal.values)
        return act.tell(refusal.template)
    if following is None:
        arrive(act, journey, has_left)
    elif now is not None and now.point and following.end and following.metres > LEG_M // 2:
        act.notify("{Actor} {walk} on {wind}.", unless=[walker], wind=heading(zone, now.point, following.end))
    return None


def heading(zone: Entity, start: Point, end: Point) -> str:
    north = behaviour_of(zone).north or 1
    return f"to the {bearing((start[0], start[1] * north, 0), (end[0], end[1] * north, 0))}"


def _cover(act: Act, zone: Entity, start: Point, leg: Leg) -> bool:
    """Walks a leg, unless the actor falls into something on the way."""
    assert leg.end is not None
    for (x, y), pitfall in pitfalls(zone, start, leg.end):
        if is_lit(zone, (x, y, 0)) and veil_over(act.actor) is None:
            is_at_end = not gap_m(leg.end, (x, y, x, y))
            act.tell(
                "You step down into {a pit}." if is_at_end else "You pick your way round {a pit}.",
                pit=pitfall,
            )
            continue
        act.move(act.actor, Position(zone.name, (x, y, 0)))
        act.involve(pit=pitfall)
        act.notify("{Actor} {stumble} into {a pit} and {fall} headlong.", Sound("a thud", 60))
        act.inflict(_SPRAIN, act.actor)
        return False
    walking.walk(act, leg)
    return True


def arrive(act: Act, journey: Journey, has_looked: bool) -> None:
    if journey.gateway:
        return walking.walk(act, Leg(None, 0, 0, Passage(None, journey.gateway, Position(""))))
    if has_looked:
        return None
    act.notify("{Actor} {come} to a halt.", unless=[act.actor])
    if journey.name:
        _tell_of_reaching(act, journey)
    if act.actor.has(Player) and not journey.is_quiet:
        look_around(act)
    return None


def _tell_of_reaching(act: Act, journey: Journey) -> None:
    """A living thing may have moved on meanwhile, or be high in the air."""
    walker, name = act.actor, journey.name
    if walker.has(Player) and journey.area is not None and journey.area[0] != journey.area[2]:
        alike = sight_of(walker) & named(bare(name)) & Retriever(crowd=MAX_ALIKE, alike=MAX_ALIKE)
        nearest = min(act.search(alike), key=lambda path: path.distance_m, default=None)
        if nearest is None:
            return act.tell("You reach the place where {name} was.", name=name)
        if nearest.distance_m > REACH_M and (away := where(walker, nearest.target)):
            return act.tell("You reach the spot, but {name} is {away}.", name=name, away=away)
    return act.tell("You reach {name}.", name=name)
