"""Walking, a leg at a time. A leg is one straight line, and so one event however many metres it has.

A walker that must go round something keeps the corners ahead in its key `route`, and finds a new way only if the
next of them is cut off.
"""

from typing import NamedTuple

from oldgrowth.engine.act import Act
from oldgrowth.engine.cycle import offer_as
from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import where
from oldgrowth.errors import Refusal
from oldgrowth.graph.retrievers import Retriever, provides
from oldgrowth.graph.senses import HEAT, PASSAGE
from oldgrowth.language import compass
from oldgrowth.limits import APPROACH_M, LEG_M, MAX_NEARBY_TOUCHED, MAX_ROUTE_CORNERS, WORLD_SIZE_M
from oldgrowth.rules.traits import Place, Player
from oldgrowth.space.bodies import Pitfall, footprint
from oldgrowth.space.geometry import apart_m, area_round, gap_m, nearest_in, overlap, part_way
from oldgrowth.space.ground import Ground, Tiles, bounds_of
from oldgrowth.space.nature import WATERS, surface_at
from oldgrowth.space.routes import Terrain
from oldgrowth.space.travel import check_passable, travel, way_out
from oldgrowth.space.views import look_around
from oldgrowth.space.ways import (
    ROOM_M,
    Corner,
    Goal,
    Passage,
    barriers_in,
    goal_of,
    is_straight,
    length_m,
    passages_to,
    route,
    terrain_for,
)
from oldgrowth.state.painting import BLANK
from oldgrowth.state.positions import Area, Point, Position
from oldgrowth.state.state import OWN_TRAITS

TREAD = "tread"  # a happening: the actor has walked from the position `start` to `end`
_PAVED = ("road", "bridge", "path")
_PITFALLS = provides(Pitfall)
_FREEDOM = Retriever(PASSAGE | HEAT, 0) & provides(Place)


class NoWay(Refusal):
    """No route leads there."""


class Leg(NamedTuple):
    """A straight walk to `end`, if there is one, and then perhaps a passage."""

    end: Point | None
    metres: int
    ticks: int
    passage: Passage | None = None


def check_free(act: Act) -> None:
    """Refuses someone who is seated, perched or shut in."""
    holder = act.actor.holder
    if holder is None:
        raise Refusal("You are nowhere, and there is nowhere to go.")
    if not holder.has(Place):
        check_passable(next(act.search(_FREEDOM), None))


def next_leg(act: Act, goal: Goal) -> Leg | None:
    """The actor's next leg towards a goal; None if it is there. Raises Refusal if there is no way."""
    walker, here = act.actor, act.actor.place
    check_free(act)
    if here is None or goal.holds(here):
        forget_route(walker)
        return None
    zone = walker.find(here.holder)
    assert zone is not None
    is_here = here.holder == goal.place
    if is_here and here.point and goal.area and (leg := _leg_into(walker, zone, here.point, goal.area)):
        return leg
    passages = passages_to(walker, here, goal)
    if not passages:
        raise no_way(walker, zone, here, goal)
    passage = passages[0]
    if here.point is None or passage.area is None or not gap_m(here.point, passage.area):
        return Leg(None, ROOM_M, 1, passage)
    leg = _leg_into(walker, zone, here.point, passage.area)
    if leg is None:
        raise no_way(walker, zone, here, goal)
    return leg if gap_m(leg.end, passage.area) else leg._replace(passage=passage)


def _leg_into(walker: Entity, zone: Entity, start: Point, area: Area) -> Leg | None:
    kept = walker.get("route")
    corners: list[Corner] | None = None
    if isinstance(kept, tuple) and kept[:2] == ((zone.name, *area), start[:2]):
        corners = list(kept[2:]) if is_straight(walker, zone, start, kept[2], area) else None
    if not (corners := corners or route(walker, zone, start, area)):
        return None
    leg = _straight_leg(walker, zone, start, corners[0])
    assert leg.end is not None
    ahead = corners[leg.end[:2] == corners[0] :][:MAX_ROUTE_CORNERS]
    if ahead and ahead != [nearest_in(area, leg.end)]:
        walker.route = [(zone.name, *area), leg.end[:2], *ahead]
    else:
        forget_route(walker)
    return leg


def forget_route(walker: Entity) -> None:
    if walker.get("route") is not None:
        del walker.route


def _straight_leg(walker: Entity, zone: Entity, start: Point, corner: Corner) -> Leg:
    """A road is twice as quick, and each pitfall costs a tick."""
    metres = apart_m(start, corner)
    end = (*corner, 0) if metres <= LEG_M else part_way(start, corner, LEG_M, metres)
    metres, pace = apart_m(start, end), max(1, int(walker.get("pace", 20)))
    if _is_paved(zone, start) and _is_paved(zone, end) and _is_paved(zone, part_way(start, end, 1, 2)):
        pace *= 2
    return Leg(end, metres, max(1, -(-metres // pace)) + len(pitfalls(zone, start, end)))


def _is_paved(zone: Entity, point: Point) -> bool:
    return surface_at(zone, point[0], point[1]) in _PAVED


def pitfalls(zone: Entity, start: Point, end: Point) -> list[tuple[Corner, Entity]]:
    """Those that a straight walk runs into, in order, each with where. One at the start is already behind."""
    scope, found, here = zone._scope, [], (start[0], start[1], start[0], start[1])
    area, sieve = area_round(start, end, APPROACH_M), scope.sieve(_PITFALLS)
    for number in scope.table.within(zone.number, *area, MAX_NEARBY_TOUCHED, None, sieve, OWN_TRAITS) or ():
        thing, point = Entity(scope, number), scope.table.point(number)
        covered = footprint(thing, point) if point is not None and thing.has(Pitfall) else here
        if not overlap(covered, here) and (at := crossing(start, end, covered)):
            found.append((apart_m(start, at), number, at, thing))
    return [(at, thing) for _, _, at, thing in sorted(found)]


def crossing(start: Point, end: Corner | Point, area: Area) -> Corner | None:
    """Where a straight walk first treads on an area."""
    line = area_round(start, end, 0)
    if not overlap(line, area):
        return None
    at = Terrain(BLANK.ground, 0, [area], line).first_block(start, end)
    # A corner that is only brushed is not trodden on.
    is_brushed = at is not None and (end[0] - start[0]) * (at[1] - start[1]) != (end[1] - start[1]) * (
        at[0] - start[0]
    )
    return None if is_brushed and abs(end[0] - start[0]) == abs(end[1] - start[1]) else at


def walk(act: Act, leg: Leg) -> None:
    """Puts the actor at the end of a leg, and through its passage or any warp that it ends on."""
    walker, here = act.actor, act.actor.place
    assert here is not None
    passage = leg.passage
    if leg.end is not None and leg.end != here.point:
        act.move(walker, end := Position(here.holder, leg.end))
        act.happen(TREAD, start=here, end=end)
        zone = walker.holder
        if zone is not None and zone.has(Tiles) and (target := zone.warps.get(f"{leg.end[0]},{leg.end[1]}")):
            return _warp(act, target)
    if passage is None:
        return None
    if not passage.way:
        return _warp(act, passage.to)
    if (path := way_out(act, passage.way)) is None:
        raise Refusal("The way is gone.")
    gateway = None if passage.way in compass.OPPOSITES else act.find(passage.way)
    if gateway is None:
        offer_as(act, "go", direction=passage.way)
    else:
        offer_as(act, "enter", portal=gateway)
    act.roles["way"] = gateway or passage.way
    travel(act, path, "{Actor} {go} through {way}." if gateway else "{Actor} {go} {way}.")
    return act.happen("enter", portal=gateway) if gateway else act.happen("go", direction=passage.way)


def _warp(act: Act, target: Position | str) -> None:
    act.notify("{Actor} {leave}.", unless=[act.actor])
    act.move(act.actor, target)
    act.notify("{Actor} {arrive}.", unless=[act.actor])
    if act.actor.has(Player):
        look_around(act)


def stride(act: Act, goal: Entity | Position, within_m: int = 2) -> int:
    """Takes the actor about a leg's length towards a goal at once, and gives the ticks that it should then rest.

    0 means that it was there already. Raises Refusal if there is no way.
    """
    wanted, metres, ticks = goal_of(act.actor, goal, within_m), 0, 0
    while metres < LEG_M and (leg := next_leg(act, wanted)):
        walk(act, leg)
        metres, ticks = metres + max(1, leg.metres), ticks + leg.ticks
    return ticks


def no_way(walker: Entity, zone: Entity, here: Position, goal: Goal) -> NoWay:
    """Says what is in the way."""
    if here.point is None or goal.area is None or here.holder != goal.place:
        return NoWay("You know no way to get there from here.")
    end = nearest_in(goal.area, here.point)
    line = area_round(here.point, end, 0)
    at = terrain_for(walker, zone, here.point, line, goal.area).first_block(here.point, end) or end
    west, south, east, north = bounds_of(zone)
    if not (west <= at[0] <= east and south <= at[1] <= north):
        return NoWay("You can't go that way." if zone.has(Tiles) else "The world ends there.")
    surface, away = surface_at(zone, *at), where(walker, Position(zone.name, (*at, 0)))
    solids = [solid for covered, solid in barriers_in(zone, line, here.point) if overlap(covered, (*at, *at))]
    if solids:
        return NoWay("You can't get there: {barrier} {be} in the way, {away}.", barrier=solids[0], away=away)
    barrier = f"the {surface}" if surface in WATERS else "a wall"
    return NoWay("You can't get there: {barrier} is in the way, {away}.", barrier=barrier, away=away)


def point_towards(zone: Entity, start: Point, direction: str, metres: int) -> Point:
    """On tiles, a diagonal step is a whole tile each way."""
    if zone.has(Tiles):
        east, north = compass.BEARINGS[direction]
        return start[0] + east * metres, start[1] - north * metres, 0
    x, y, _ = compass.step(start, direction, metres)
    if not (0 <= x < WORLD_SIZE_M and 0 <= y < WORLD_SIZE_M):
        raise Refusal("The world ends there.")
    return x, y, 0


def straight_on(walker: Entity, start: Position, direction: str, metres: int) -> Position:
    """The position so many metres away. Raises Refusal if anything lies between."""
    zone = walker.find(start.holder)
    assert zone is not None and start.point is not None
    x, y, _ = end = point_towards(zone, start.point, direction, metres)
    if not is_straight(walker, zone, start.point, (x, y)):
        raise no_way(walker, zone, start, Goal(zone.name, (x, y, x, y)))
    return Position(start.holder, end)


def approach(act: Act, thing: Entity) -> None:
    """On open ground, steps the actor up to a thing that is a few strides off."""
    walker, here, there = act.actor, act.actor.position, thing.place
    if not (here and there and here.point and there.point and here.holder == there.holder):
        return
    zone, goal = walker.holder, goal_of(walker, thing, 1)
    assert zone is not None and goal.area is not None
    if gap_m(here.point, goal.area) <= 1:
        return None
    if not zone.has(Ground):
        return act.move(walker, Position(here.holder, (*nearest_in(goal.area, here.point), here.point[2])))
    corners = route(walker, zone, here.point, goal.area, APPROACH_M)
    if corners is None or length_m(here.point, corners) > 3 * APPROACH_M:
        raise Refusal("You can't get to {thing} from here.", thing=thing)
    act.move(walker, Position(here.holder, (*corners[-1], 0)))
