"""Which way to go: round what is in the way within a zone, and from place to place by exits, gates and warps."""

import sys
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, pairwise
from math import ceil
from typing import NamedTuple

from oldgrowth.entities.entity import Entity
from oldgrowth.errors import Refusal
from oldgrowth.limits import (
    MAX_DETOUR_M,
    MAX_PAINT_PATCHES,
    MAX_ROUTE_PLACES,
    MAX_ROUTE_SQUARES,
    WORLD_SIZE_M,
)
from oldgrowth.rules.traits import Place
from oldgrowth.space.bodies import Gateway, footprint
from oldgrowth.space.geometry import apart_m, area_round, common_part, gap_m, nearest_in, overlap
from oldgrowth.space.ground import Tiles, bounds_of, places_of, position_of
from oldgrowth.space.nature import WATERS, painting_of, surface_at
from oldgrowth.space.routes import Terrain
from oldgrowth.space.solids import solids_in
from oldgrowth.state.painting import SURFACES
from oldgrowth.state.positions import Area, Point, Position, parse_position
from oldgrowth.state.state import LEADING

Corner = tuple[int, int]

ROOM_M = 10  # what passing from one place to the next counts for
_WALL = 1 << SURFACES.index("wall")
_WATER = sum(1 << SURFACES.index(water) for water in WATERS)
_STEPPED_OVER_M = 0.5
_BUILT_UP, _SHORT_DETOUR_M = 100, 30  # among so many solid things, a way is first looked for close by
_HEADROOM_M = 2
_EVERYWHERE = (0, 0, WORLD_SIZE_M - 1, WORLD_SIZE_M - 1)


class Goal(NamedTuple):
    """A place, or an area of one."""

    place: str
    area: Area | None = None

    def holds(self, position: Position) -> bool:
        return position.holder == self.place and not gap_m(position.point, self.area)


class Passage(NamedTuple):
    """A way out of a place. `way` is a room's exit, or a gateway's name; a warp has none."""

    area: Area | None
    way: str
    to: Position


def goal_of(walker: Entity, target: Entity | Position, within_m: int) -> Goal:
    if isinstance(target, Entity) and target.has(Place):
        return Goal(target.name)
    holder = target if isinstance(target, Entity) else walker.find(target.holder)
    if holder is None or (place := target if holder.has(Place) else holder.place) is None:
        raise Refusal("There is no such place.")
    assert isinstance(place, Position)
    if place.spot is not None and place.spot in places_of(holder):
        place = position_of(holder, place.spot)
    if place.point is None:
        return Goal(place.holder)
    x, y, _ = place.point
    west, south, east, north = (x, y, x, y) if holder.has(Place) else footprint(holder, place.point)
    return Goal(place.holder, (west - within_m, south - within_m, east + within_m, north + within_m))


def length_m(start: Sequence[int], corners: Sequence[Corner]) -> int:
    return sum(apart_m(a, b) for a, b in pairwise([start, *corners]))


def barriers_in(zone: Entity, area: Area, start: Point) -> list[tuple[Area, Entity]]:
    """The things in an area that a walker must go round. One that the walker is inside lets it out."""
    found, here = [], (start[0], start[1], start[0], start[1])
    for number in solids_in(zone, area, start):
        solid, point = Entity(zone._scope, number), zone._scope.table.point(number)
        if point is not None and point[2] < _HEADROOM_M and solid.get("height", 1) >= _STEPPED_OVER_M:
            covered = footprint(solid, point)
            if overlap(covered, area) and not overlap(covered, here):
                found.append((covered, solid))
    return found


def terrain_for(walker: Entity, zone: Entity, start: Point, area: Area, goal: Area | None = None) -> Terrain:
    """An area as a walker finds it. One who is in the water may wade out, and no warp is trodden on in passing."""
    ground, bounds = painting_of(zone).ground, bounds_of(zone)
    barred = _WALL if surface_at(zone, start[0], start[1]) in WATERS else _WALL | _WATER
    solids = [covered for covered, _ in barriers_in(zone, area, start)]
    if zone.has(Tiles):
        # On tiles, a wide walker also covers those to the east and south of its own.
        wide, deep = (max(0, ceil(walker.get(key, 1)) - 1) for key in ("width", "depth"))
        if wide or deep:
            solids += [
                patch[:4] for patch in ground.patches(*bounds, MAX_PAINT_PATCHES) if barred >> patch[4] & 1
            ]
            solids = [(west - wide, south - deep, east, north) for west, south, east, north in solids]
            bounds = 0, 0, bounds[2] - wide, bounds[3] - deep
        if goal is not None:
            solids += [warp.area for warp in warps_of(zone) if warp.area and warp.area != goal]
    return Terrain(ground, barred, solids, common_part(area, bounds))


def is_straight(walker: Entity, zone: Entity, start: Point, end: Corner, goal: Area | None = None) -> bool:
    return terrain_for(walker, zone, start, area_round(start, end, 0), goal).first_block(start, end) is None


def flight_end(zone: Entity, start: Point, end: Point) -> Point:
    """Where something that is thrown comes down: it passes over water, and drops at a wall."""
    line, bounds = area_round(start, end, 0), bounds_of(zone)
    solids = [
        covered for covered, solid in barriers_in(zone, line, start) if solid.get("height", 1) > _HEADROOM_M
    ]
    terrain, (x, y, _) = Terrain(painting_of(zone).ground, _WALL, solids, bounds), end
    while (block := terrain.first_block(start, (x, y))) is not None:
        x, y = (at - (at > origin) + (at < origin) for at, origin in zip(block, start, strict=False))
    return x, y, 0


def route(
    walker: Entity, zone: Entity, start: Point, goal: Area, detour_m: int = MAX_DETOUR_M
) -> list[Corner] | None:
    """The corners of a way into an area of the zone, and its end; None if there is none to be found."""
    end = nearest_in(goal, start)
    if is_straight(walker, zone, start, end, goal):
        return [end]
    area = area_round(start, end, detour_m)
    if detour_m > _SHORT_DETOUR_M and len(solids_in(zone, area, start)) > _BUILT_UP:
        terrain = terrain_for(walker, zone, start, area_round(start, end, _SHORT_DETOUR_M), goal)
        if (corners := terrain.route(start, goal, MAX_ROUTE_SQUARES)) is not None:
            return corners
    return terrain_for(walker, zone, start, area, goal).route(start, goal, MAX_ROUTE_SQUARES)


def warps_of(zone: Entity) -> Iterator[Passage]:
    for tile, target in zone.warps.items() if zone.has(Tiles) else ():
        if point := parse_position(f"{zone.name}#{tile}").point:
            yield Passage((point[0], point[1], point[0], point[1]), "", parse_position(target))


def gateways_in(place: Entity) -> list[Entity]:
    scope = place._scope
    table, kinds = scope.table, scope.leading_sieve or bytes(len(scope.state.kinds_by_id))
    numbers = table.inside(place.number, kinds, LEADING)
    numbers += table.within(place.number, *_EVERYWHERE, sys.maxsize, True, kinds, LEADING) or ()
    found = (Entity(scope, number) for number in sorted(numbers))
    return [entity for entity in found if entity.has(Gateway) and entity.leads_to]


def passages_from(place: Entity) -> Iterator[Passage]:
    doors = place.get("doors", {})
    for way, target in place.get("exits", {}).items():
        door = place.find(doors[way]) if way in doors else None
        if door is None or door.get("open", True):
            yield Passage(None, way, parse_position(target))
    yield from warps_of(place)
    for gateway in gateways_in(place):
        yield Passage(goal_of(place, gateway, 1).area, gateway.name, parse_position(gateway.leads_to))


class Arrival(NamedTuple):
    metres: int
    position: Position
    passages: tuple[Passage, ...]


def arrivals(walker: Entity, start: Position, is_exact: bool) -> Iterator[tuple[Arrival, Entity]]:
    """Where a walker can come into each place, nearest first. Unless it `is_exact`, walls are not thought of."""
    turn, done = count(), set[Position]()
    # With each is the walk to its last passage, for as long as that is only a guess.
    queue: list[tuple[int, int, Arrival, tuple[Entity, Point, Area, int] | None]]
    queue = [(0, next(turn), Arrival(0, start, ()), None)]
    while queue and len(done) < MAX_ROUTE_PLACES:
        _, _, arrival, guessed = heappop(queue)
        if arrival.position in done or (place := walker.find(arrival.position.holder)) is None:
            continue
        if guessed is not None:
            zone, point, area, gone_m = guessed
            if (corners := route(walker, zone, point, area)) is not None:
                metres = gone_m + length_m(point, corners) + ROOM_M
                heappush(queue, (metres, next(turn), arrival._replace(metres=metres), None))
            continue
        done.add(arrival.position)
        yield arrival, place
        for passage in passages_from(place):
            if (to := _landing(walker, passage.to)) not in done:
                here = arrival.position.point
                metres = arrival.metres + gap_m(here, passage.area) + ROOM_M
                guess = (
                    (place, here, passage.area, arrival.metres)
                    if is_exact and here and passage.area
                    else None
                )
                heappush(
                    queue, (metres, next(turn), Arrival(metres, to, (*arrival.passages, passage)), guess)
                )


def _landing(walker: Entity, position: Position) -> Position:
    """A named place stands for its point."""
    zone = None if position.spot is None else walker.find(position.holder)
    if zone is None or position.spot is None or position.spot not in places_of(zone):
        return position
    return position_of(zone, position.spot)


def passages_to(walker: Entity, start: Position, goal: Goal) -> tuple[Passage, ...] | None:
    """The shortest way that leaves the place where it starts. None: there is none."""
    best: Arrival | None = None
    for arrival, place in arrivals(walker, start, is_exact=True):
        if best is not None and arrival.metres >= best.metres:
            break
        if arrival.passages and place.name == goal.place:
            point = arrival.position.point
            if point is None or goal.area is None:
                return arrival.passages
            if (corners := route(walker, place, point, goal.area)) is not None:
                metres = arrival.metres + length_m(point, corners)
                best = arrival._replace(metres=metres) if best is None or metres < best.metres else best
    return best and best.passages


def entrances(walker: Entity) -> list[tuple[Position, int]]:
    """Where, and after about how many metres, a walker would first come into each place; its own is the first."""
    found: dict[str, tuple[Position, int]] = {}
    for arrival, place in arrivals(walker, walker.place, is_exact=False) if walker.place else ():
        found.setdefault(place.name, (arrival.position, arrival.metres))
    return list(found.values())


def way_m(walker: Entity, target: Entity | Position) -> int | None:
    """About how far it is, with no thought for walls or water. None: nothing leads there."""
    try:
        goal = goal_of(walker, target, 0)
    except Refusal:
        return None
    for arrival, place in arrivals(walker, walker.place, is_exact=False) if walker.place else ():
        if place.name == goal.place:
            return arrival.metres + gap_m(arrival.position.point, goal.area)
    return None


def can_get_away(walker: Entity, start: Position, metres: int) -> bool:
    """Whether some route leads from a point of open ground to anywhere that far north, south, east or west of it."""
    zone = walker.find(start.holder)
    assert zone is not None and start.point is not None
    (x, y, _), (west, south, east, north) = start.point, bounds_of(zone)
    beyond = (
        (west, south, east, y - metres),
        (west, y + metres, east, north),
        (west, south, x - metres, north),
        (x + metres, south, east, north),
    )
    within = [area for area in beyond if area[0] <= area[2] and area[1] <= area[3]]
    return any(route(walker, zone, start.point, area) is not None for area in within)
