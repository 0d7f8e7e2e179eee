"""Where something can be built: on clear dry ground, and so that it shuts in no gate and no newcomer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from oldgrowth import HEAT, Act, Entity, Living, Physical, Position, Refusal, Retriever, Solid, provides
from oldgrowth.toolkit import (
    BEARINGS,
    WORLD_SIZE_M,
    Point,
    bearing,
    can_get_away,
    distance_m,
    footprint,
    gateways_in,
    straight_on,
    surface_at,
)

KEEP_CLEAR_M = 8
_FIRM = ("grass", "earth", "sand", "rock")
_FARTHEST_SITE_M = 13
_FREEDOM_M = 1_000
_MOST_GATES = 8
_SQUARE = ("north", "east", "south", "west")

Area = tuple[int, int, int, int]


@dataclass
class Plan:
    """What is about to be built. A rule that waits for the happening `siting` may settle its `point` and the rest."""

    kind: str
    zone: Entity
    start: Point  # where the builder stands
    wind: str | None  # if they said which way
    planks: int
    point: Point | None = None
    state: dict[str, Any] = field(default_factory=dict)


def find_site(act: Act, plan: Plan, defaults: Mapping[str, Any]) -> None:
    """The nearest that will do. A long thing is turned to lie across the way, just in front of its builder."""
    width, depth = defaults.get("width", 1), defaults.get("depth", 1)
    is_long, is_roomy = width >= 3 * max(depth, 1), min(width, depth) >= 2
    if is_long and plan.wind not in (None, *_SQUARE):
        raise Refusal("It must run straight: say north, south, east or west.")
    near = act.search(Retriever(HEAT, _FARTHEST_SITE_M + max(width, depth) + 3) & provides(Physical))
    standing = [
        path.target for path in near if isinstance(path.target, Entity) and _is_in_the_way(path.target)
    ]
    kept_open, objections = _kept_open(act, plan), []
    least_m = 2 if is_long else int(max(width, depth) / 2) + (3 if is_roomy else 1)
    for metres in range(least_m, least_m + 1 if is_long and plan.wind else _FARTHEST_SITE_M + 1):
        for wind in [plan.wind] if plan.wind else _SQUARE if is_long else BEARINGS:
            east, north = BEARINGS[wind]
            x, y = plan.start[0] + east * metres, plan.start[1] + north * metres
            size = (depth, width) if is_long and east else (width, depth)
            area = x - int(size[0] / 2), y - int(size[1] / 2), x + int(size[0] / 2), y + int(size[1] / 2)
            objection = next(
                _objections(plan, _grown(area, is_roomy), is_long, is_roomy, standing, kept_open), None
            )
            if objection is None and _is_in_reach(act, plan, wind, metres):
                plan.point, plan.state = (x, y, 0), {"width": size[0], "depth": size[1]}
                return
            objections += [objection] if objection else []
    raise objections[0] if objections else Refusal("You can't get at any ground there to build on.")


def _is_in_reach(act: Act, plan: Plan, wind: str, metres: int) -> bool:
    try:
        along = metres if wind in _SQUARE else metres * 1414 // 1000
        straight_on(act.actor, Position(plan.zone.name, plan.start), wind, along)
    except Refusal:
        return False
    return True


def _is_in_the_way(thing: Entity) -> bool:
    is_rooted = "fixed" in thing.traits or thing.has(Solid) or thing.has(Living)
    return is_rooted and thing.position is not None and thing.position.point is not None


def _grown(area: Area, metres: int) -> Area:
    return area[0] - metres, area[1] - metres, area[2] + metres, area[3] + metres


def _overlap(one: Area, other: Area) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _objections(
    plan: Plan,
    area: Area,
    is_long: bool,
    is_roomy: bool,
    standing: list[Entity],
    kept_open: Mapping[Point, str],
) -> Iterator[Refusal]:
    if min(area) < 0 or max(area) >= WORLD_SIZE_M:
        yield Refusal("The world ends there.")
    for (x, y, _), what in kept_open.items():
        if _overlap(_grown(area, KEEP_CLEAR_M), (x, y, x, y)):
            yield Refusal("That is too near {what}. Walk a little way off, and try again.", what=what)
    for x, y in ((x, y) for x in range(area[0], area[2] + 1) for y in range(area[1], area[3] + 1)):
        if (surface := surface_at(plan.zone, x, y)) not in (*_FIRM, "path"):
            yield Refusal("You can't build on the {surface}.", surface=surface)
    for thing in standing:
        assert thing.position is not None and thing.position.point is not None
        at = thing.position.point
        # Fences may meet, and may run up to a wall or a tree. There must be a way all round a hut.
        covered = _grown(footprint(thing, at), is_roomy and thing.has(Solid))
        middle = (area[0] + area[2]) // 2, (area[1] + area[3]) // 2
        ours = (*middle, *middle) if is_long and not thing.has(Living) and not thing.get("inside") else area
        if _overlap(covered, ours):
            wind = bearing(plan.start, at)
            yield Refusal(
                "{Thing} {be} in the way{where}.", thing=thing, where=f", to the {wind}" if wind else ""
            )


def _kept_open(act: Act, plan: Plan) -> dict[Point, str]:
    """The nearest gates, and the place where newcomers arrive."""
    gates = [(place.point, gate) for gate in gateways_in(plan.zone) if (place := gate.place) and place.point]
    gates.sort(key=lambda each: distance_m(plan.start, each[0]))
    found = {
        point: gate.label if gate.is_proper else f"the {gate.label}" for point, gate in gates[:_MOST_GATES]
    }
    arrival = act.arrival()
    if isinstance(arrival, Position) and arrival.holder == plan.zone.name and arrival.point:
        found.setdefault(arrival.point, "where newcomers arrive")
    return {point: what for point, what in found.items() if distance_m(plan.start, point) <= 2 * _FREEDOM_M}


def check_way_left(act: Act, plan: Plan, built: Entity) -> None:
    """Refuses the last piece of a ring round anything that is kept open."""
    for point, what in _kept_open(act, plan).items() if built.has(Solid) else ():
        start = Position(plan.zone.name, point)
        if not can_get_away(act.actor, start, _FREEDOM_M):
            with act.supposing():
                act.remove_trait(built, Solid)
                was_free = can_get_away(act.actor, start, _FREEDOM_M)
            if was_free:
                raise Refusal("That would wall in {what}. Leave a gap.", what=what)
