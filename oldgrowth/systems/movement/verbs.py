"""The commands that start and stop a walk."""

from collections.abc import Sequence
from string import ascii_letters

from oldgrowth import (
    Act,
    Entity,
    Idea,
    Living,
    NotMeant,
    Number,
    OneOf,
    Place,
    Player,
    Position,
    Refusal,
    System,
    Trait,
    in_sight,
)
from oldgrowth.engine.act import DISPLACEMENT
from oldgrowth.engine.operations import timers_of
from oldgrowth.entities.moving import around
from oldgrowth.entities.perception import offset, where
from oldgrowth.language.compass import BEARINGS, DIRECTION_WORDS, ORIGIN, distance_m
from oldgrowth.language.english import capitalise, listed
from oldgrowth.language.templates import render
from oldgrowth.limits import MAX_FOLLOW_M, MAX_FOLLOW_WAIT_TICKS, MAX_QUEUED_STEPS, MAX_WALK_M
from oldgrowth.space.bodies import footprint
from oldgrowth.space.geometry import apart_m, gap_m
from oldgrowth.space.ground import Ground, Landmark, Tiles, zone_of
from oldgrowth.space.nature import WATERS
from oldgrowth.space.travel import travel, way_out
from oldgrowth.space.views import look_around, title_of
from oldgrowth.space.walking import check_free, crossing, forget_route, no_way, point_towards
from oldgrowth.space.ways import entrances, gateways_in, goal_of, length_m, route, warps_of, way_m
from oldgrowth.state.positions import Point
from oldgrowth.systems.movement import journeys
from oldgrowth.systems.movement.destinations import Destination, landmarks_of
from oldgrowth.systems.movement.journeys import Journey, halt, set_out, timer_of, walk

system = System("movement")
system.small_deeds("go", "go_to", "stop", "walk")
system.reserve("route", "leader", "follows_until")
system.use(journeys.system)
_STEP_M = 10
_SIDESTEP_M = 100  # how far out of its way a walk in one direction may go
_AT_HEEL_M = 3
_MAX_PLACES = 30


class _Metres(Number):
    regex = Number.regex + r"(?:\s?(?:m|metres?|meters?|paces?|steps?))?"

    def resolve(self, actor: Idea, typed: str, verb: str) -> object:
        return super().resolve(actor, typed.rstrip(ascii_letters).strip(), verb)


@system.verb(
    "go|walk|run {direction}",
    "go|walk|run {direction} {metres}",
    "{direction}",
    "{direction} {metres}",
    direction=OneOf(DIRECTION_WORDS | {"exit": "out", "leave": "out"}),
    metres=_Metres(1, MAX_WALK_M),
)
def go(act: Act, direction: str, metres: int | None = None) -> None:
    """Leave by an exit, or walk across open ground.

    On open ground you go ten metres, and on a tile map one tile, unless you say how many.
    """
    place = act.actor.place
    if place is not None and place.point is not None and direction in BEARINGS:
        metres = metres or (1 if (zone := act.find(place.holder)) and zone.has(Tiles) else _STEP_M)
        if not _wait_turn(act, direction, metres):
            _walk_towards(act, direction, metres)
    elif path := way_out(act, direction):
        _give_up(act)
        travel(act, path, "{Actor} {go} {direction}.")
    else:
        if place is not None and place.point is not None:
            check_free(act)
        _go_without_exit(act, direction)


@go.validate
def _unless_held(act: Act, direction: str, metres: int | None = None) -> None:
    """`down` may be for a tree, and `out` for a box."""
    holder = act.actor.holder
    if direction not in BEARINGS and holder is not None and not holder.has(Place):
        try:
            check_free(act)
        except Refusal as refusal:
            raise NotMeant(refusal.template, seen=None, **refusal.values) from None
        if not way_out(act, direction):
            raise NotMeant("You can't go {direction} from here.")


def _go_without_exit(act: Act, direction: str) -> None:
    """`out` is the one way that a room has, or the way off a map that leads soonest to open ground."""
    place = act.actor.place and act.find(act.actor.place.holder)
    exits = list(place.get("exits", ())) if place else []
    if direction == "out" and act.actor.has(Player) and place is not None:
        if len(exits) == 1 and exits[0] != direction:
            return act.intend(go, direction=exits[0])
        for position, _ in entrances(act.actor)[1:] if place.has(Tiles) else ():
            if (beyond := act.find(position.holder)) is not None and not beyond.has(Tiles):
                return act.intend(go_to, goal=beyond)
        if exits:
            raise Refusal("Which way? You can go {ways}.", ways=listed(exits, "or"))
    raise Refusal("You can't go {direction} from here.")


def _wait_turn(act: Act, direction: str, metres: int) -> bool:
    """A step that is typed while another ends is taken after it. Any longer walk is given up for it."""
    leg, queued = timer_of(act, walk.name), timer_of(act, queued_steps.name)
    if leg is None:
        return False
    journey, end = Journey(*leg.args[0]), leg.args[3]
    if not (queued or (journey.is_local and leg.due == act.tick + 1 and not gap_m(end, journey.area))):
        return False
    waiting = queued.args[0] if queued else ()
    if len(waiting) >= MAX_QUEUED_STEPS:
        raise Refusal("You have {most} steps ahead of you already.", most=MAX_QUEUED_STEPS)
    act.cancel(queued_steps, act.actor)
    act.after(max(1, leg.due - act.tick), queued_steps, act.actor, [*waiting, (direction, metres)])
    act.tell("You will walk {direction} next.")
    return True


@system.timer()
def queued_steps(act: Act, walker: Entity, waiting: Sequence[tuple[str, int]]) -> None:
    if (leg := timer_of(act, walk.name)) is not None:
        return act.after(max(1, leg.due - act.tick), queued_steps, walker, waiting)
    direction, metres = waiting[0]
    act.intend(go, direction=direction, metres=metres)
    return act.after(1, queued_steps, walker, waiting[1:]) if waiting[1:] else None


def _walk_towards(act: Act, direction: str, metres: int) -> None:
    check_free(act)
    halt(act)
    _stop_following(act)
    walker, zone, here = act.actor, act.actor.holder, act.actor.position
    assert zone is not None and here is not None
    if here.point is None:  # the halt has ended on a warp
        return
    x, y, _ = end = point_towards(zone, here.point, direction, metres)
    if not zone.has(Ground):  # a zone of a world's own, of which nothing is known but its points
        act.notify("{Actor} {walk} {direction}.")
        act.move(walker, Position(zone.name, end))
        return look_around(act)
    journey = _first_way_out(zone, here.point, end) or Journey(zone.name, (x, y, x, y), is_local=True)
    assert journey.area is not None
    if not gap_m(here.point, journey.area):
        return journeys.arrive(act, journey, False)
    corners = route(walker, zone, here.point, journey.area, _SIDESTEP_M)
    if corners is None or length_m(here.point, corners) > apart_m(here.point, end) * 3 + 2 * _SIDESTEP_M:
        raise no_way(walker, zone, here, journey.goal)
    set_out(act, journey)
    act.notify(
        "{Actor} {walk} {direction}."
        if len(corners) == 1
        else "{Actor} {make} {their} way round to the {direction}."
    )


def _first_way_out(zone: Entity, start: Point, end: Point) -> Journey | None:
    """Whoever walks straight at a gate, or over a warp, goes through."""
    found = [Journey(zone.name, warp.area, is_local=True) for warp in warps_of(zone)]
    for gateway in gateways_in(zone):
        if gateway.position and gateway.position.point:
            found.append(
                Journey(zone.name, footprint(gateway, gateway.position.point), "", gateway.name, True)
            )
    crossed = [j for j in found if j.area and gap_m(start, j.area) and crossing(start, end, j.area)]
    first = min(crossed, key=lambda journey: gap_m(start, journey.area), default=None)
    if first is None or not first.gateway or first.area is None:
        return first
    west, south, east, north = first.area
    return first._replace(area=(west - 1, south - 1, east + 1, north + 1))


@system.verb("go|walk|head to|towards {goal}", "approach {goal}", goal=Destination())
def go_to(act: Act, goal: Idea) -> None:
    """Walk to something that you can see, to a place that you know by name, or to X,Y."""
    if not isinstance(goal, Entity | Landmark):
        raise Refusal("You can't walk to {goal}.")
    if isinstance(goal, Entity) and goal.has(Place) and goal in around(act.actor):
        raise Refusal("You are in {goal} already.")
    check_free(act)
    _give_up(act)
    if isinstance(goal, Landmark):
        wanted = goal_of(act.actor, goal.position, int(goal.is_feature and goal.label in WATERS))
    else:
        wanted = goal_of(act.actor, goal, 1)
    if (way_m(act.actor, goal.position if isinstance(goal, Landmark) else goal) or 0) > MAX_WALK_M:
        raise Refusal("That is too far; one walk may be {most} m at most.", most=f"{MAX_WALK_M:,}")
    if goal == act.actor or set_out(act, Journey(*wanted, render("{goal}", {"goal": goal}, None))) is None:
        raise Refusal("You are as close as you can get.")
    act.notify("{Actor} {set} off towards {goal}.")


@system.trait
class FollowingLeader(Trait):
    leader: str = ""
    follows_until: int = 0  # the tick at which it tires of a leader who stands still


@system.verb("follow {leader}", leader=in_sight(Living))
def follow(act: Act, leader: Entity) -> None:
    """Keep close behind someone, until you stop or walk elsewhere."""
    if leader == act.actor:
        raise Refusal("You would only go round in circles.")
    check_free(act)
    _give_up(act)
    act.add_trait(act.actor, FollowingLeader)
    act.actor.leader, act.actor.follows_until = leader.name, act.tick + MAX_FOLLOW_WAIT_TICKS
    act.notify("{Actor} {fall} in behind {leader}.")


@system.every(1, FollowingLeader)
def keep_up(act: Act, follower: Entity) -> None:
    if timer_of(act, walk.name) is not None:
        return
    leader = act.find(follower.leader)
    try:
        if leader is None or (metres := way_m(follower, leader)) is None or metres > MAX_FOLLOW_M:
            raise Refusal("The trail is cold.")
        if follower.place and not goal_of(follower, leader, _AT_HEEL_M).holds(follower.place):
            set_out(act, Journey(*goal_of(follower, leader, 1), is_quiet=True))
            follower.follows_until = act.tick + MAX_FOLLOW_WAIT_TICKS
        elif act.tick >= follower.follows_until:
            _stop_following(act)
            act.tell("You tire of waiting, and stop following.")
    except Refusal:
        _stop_following(act)
        act.tell("You can follow no further.")


@system.verb("stop|halt", "stop walking|following", "unfollow")
def stop(act: Act) -> None:
    """Stop walking, or following."""
    if not _give_up(act):
        raise Refusal("You are not going anywhere.")
    act.notify("{Actor} {stop}.")


def _give_up(act: Act) -> bool:
    """Ends whatever walk the actor is on, and says whether there was one."""
    if not timers_of(act.actor):
        return False
    has_steps = timer_of(act, queued_steps.name) is not None
    act.cancel(queued_steps, act.actor)
    return halt(act) | _stop_following(act) | has_steps


def _stop_following(act: Act, follower: Entity | None = None) -> bool:
    follower = follower or act.actor
    if is_following := follower.has(FollowingLeader):
        act.remove_trait(follower, FollowingLeader)
        del follower.leader, follower.follows_until
    return is_following


def stay_put(act: Act, walker: Entity) -> None:
    """Whoever leaves the game, dies or is carried off walks no further, and follows nobody."""
    for timer in (walk, queued_steps):
        act.cancel(timer, walker)
    if walker.has(Player):  # a citizen finds out for itself
        forget_route(walker)
    _stop_following(act, walker)


system.when("disconnect", Living)(stay_put)
system.when(DISPLACEMENT, Living, role="thing")(stay_put)


@system.verb("places|where")
def places(act: Act) -> None:
    """Say where you are, and list the named places that you can go to."""
    if (found := zone_of(act.actor)) is None:
        return _list_rooms(act)
    zone, (x, y, _) = found
    nearest = sorted(
        landmarks_of(zone), key=lambda place: distance_m(ORIGIN, offset(act.actor, place) or ORIGIN)
    )
    lines = [f"  {capitalise(place.label)}, {where(act.actor, place)}" for place in nearest[:_MAX_PLACES]]
    act.tell("{lines}", lines="\n".join([f"You are at {x},{y}.", *lines]))


def _list_rooms(act: Act) -> None:
    found = [place for position, _ in entrances(act.actor) if (place := act.find(position.holder))]
    if len(found) < 2:
        raise Refusal("You know of no way to anywhere from here.")
    lines = [f"  {title_of(place)}" for place in found[1:_MAX_PLACES]]
    act.tell("{lines}", lines="\n".join([f"You are in {title_of(found[0])}. You can go to:", *lines]))
