"""Zones with coordinates: open ground, and tile maps. Both are painted, and a tile is a square metre."""

from collections.abc import Iterable, Mapping
from math import sqrt
from typing import Any, NamedTuple

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import Occupied
from oldgrowth.errors import Refusal
from oldgrowth.graph.ideas import Idea, Link, Path
from oldgrowth.graph.retrievers import Retriever, provides
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import CONTENTS, HOLDER, LIGHT, SIGHT, Annotation, Concept
from oldgrowth.language.compass import BEARINGS
from oldgrowth.language.english import listed, suggestion
from oldgrowth.limits import (
    LAMPLIGHT_M,
    MAX_LAMPS,
    WORLD_SIZE_M,
)
from oldgrowth.rules.traits import Place
from oldgrowth.space.bodies import Shining, footprint
from oldgrowth.space.geometry import common_part
from oldgrowth.space.nature import WEATHERS, cut_mark, is_skyless, painting_of, surface_at, visibility
from oldgrowth.space.sightlines import Lookout
from oldgrowth.space.solids import solids_in
from oldgrowth.state.painting import CUT, SURFACES
from oldgrowth.state.positions import Area, Point, Position, parse_position

# The surfaces that are part of the view, each with how far off it can be told.
_FEATURES = {"sea": 1000, "river": 200, "lake": 300, "bridge": 200, "road": 100, "wall": 40, "path": 30}
_LAMPS = provides(Shining) & Retriever(crowd=MAX_LAMPS // 8, alike=MAX_LAMPS)
_WELL_LIT_M = 50


class Landmark(Concept):
    """A named place, or the nearest stretch of road or water."""

    def __init__(self, label: str, position: Position, is_feature: bool = False) -> None:
        super().__init__(label)
        self.position, self.is_feature = position, is_feature

    @property
    def is_proper(self) -> bool:
        return not self._label.islower() or self._label[-1:].isdigit() or self._label.startswith("the ")


class Blackness(Annotation):
    veil = "It is pitch dark."


class Standpoint(Idea):
    """A point of open ground, for a search to start from."""

    def __init__(self, zone: Entity, point: Point) -> None:
        self.zone, self.point = zone, point

    def links(self, path: Path, retriever: Retriever) -> Iterable[Link]:
        return links_from_point(self.zone, self.point, path, retriever)


class District(NamedTuple):
    name: str
    description: str


class Ground(Place):
    """Open ground: everything on it has a point, and links reach only as far as the search does.

    `places` maps a name to its `point`, and perhaps to the `area` round it and the `description` of that. An `hour`
    stops the sun and a `weather` stops the sky; `dark` is night with no stars. Rivers run towards `river_flow`.
    """

    _north = 1
    active_while = HOLDER  # it annotates no other link, and so need not be asked about a whole forest's
    places: Mapping[str, Mapping[str, Any]] = {}
    hour: int | None = None
    weather: str = ""
    dark: bool = False
    river_flow: str = "east"

    def check(self, entity: Entity) -> None:
        if entity.hour is not None and (type(entity.hour) is not int or not 0 <= entity.hour < 24):
            raise Refusal("The hour is a whole number from 0 to 23, or null for the time of day.")
        if entity.weather and entity.weather not in WEATHERS:
            raise Refusal(
                'The weather is {choices}; or "", to let it change.', choices=listed(list(WEATHERS), "or")
            )
        if entity.river_flow not in BEARINGS:
            raise Refusal("river_flow is one of: {choices}.", choices=", ".join(BEARINGS))
        for place in entity.places.values():
            is_sound = isinstance(place, dict) and isinstance(place.get("description", ""), str)
            if not (
                is_sound
                and _are_metres(place.get("point"), 2)
                and _are_metres(place.get("area", (0,) * 4), 4)
            ):
                raise Refusal('A place is written as in places={"ford": {"point": [1000, 1200]}}.')

    def admit(self, entity: Entity, position: Position) -> Position:
        if position.spot is not None and position.spot in entity.places:
            return position_of(entity, position.spot)
        if position.point is None:
            raise Refusal(
                "{name} has coordinates; say where, as in {name}#{example}.{hint}",
                name=entity.name,
                example="8,3" if entity.has(Tiles) else "1000,1000",
                hint=suggestion(position.spot or "", entity.places),
            )
        return position

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        link = path.link
        if link is None or link.relation != HOLDER or (point := _point_of(link.source)) is None:
            return ()
        links = links_from_point(entity, point, path, retriever)
        if retriever.senses == SIGHT and not retriever.outward:
            links += _features(entity, point, retriever.range_m)
        return links

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        if retriever.outward or not retriever.senses & SIGHT:
            return None
        point = _point_of(link.source)
        is_black = point and is_skyless(entity, point) and not _lamps_near(entity, point, 0)
        return Blackness(entity) if is_black else None


class Tiles(Ground):
    """A map of `columns` by `rows`, counted from its northwest corner. `warps` maps `X,Y` to where that tile leads."""

    _north = -1
    columns: int = 1
    rows: int = 1
    warps: Mapping[str, str] = {}

    def check(self, entity: Entity) -> None:
        super().check(entity)
        if not all(type(size) is int and 1 <= size <= WORLD_SIZE_M for size in (entity.columns, entity.rows)):
            raise Refusal("Columns and rows are whole numbers, from 1 to {most}.", most=f"{WORLD_SIZE_M:,}")
        for tile, target in entity.warps.items():
            if not isinstance(target, str) or parse_position(f"{entity.name}#{tile}").point is None:
                raise Refusal('Warps map tiles to positions, as in warps={"8,3": "cellar#1,1"}.')
            parse_position(target)

    def admit(self, entity: Entity, position: Position) -> Position:
        position = super().admit(entity, position)
        assert position.point is not None
        x, y, _ = position.point
        if x >= entity.columns or y >= entity.rows:
            raise Refusal(
                "{where} is off the map, which has {columns} columns and {rows} rows.",
                where=position,
                columns=entity.columns,
                rows=entity.rows,
            )
        # Someone over whom a wall has since been drawn can still drop things.
        if (
            surface_at(entity, x, y) == "wall"
            and entity._scope.table.within(entity.number, x, y, x, y, 0) == []
        ):
            raise Occupied(position)
        return position


def _point_of(idea: Idea) -> Point | None:
    return idea._scope.table.point(idea.number) if type(idea) is Entity else None


def _are_metres(values: object, count: int) -> bool:
    return (
        isinstance(values, tuple)
        and len(values) == count
        and all(type(value) is int and 0 <= value < WORLD_SIZE_M for value in values)
    )


def links_from_point(zone: Entity, point: Point, path: Path, retriever: Retriever) -> list[Link]:
    lookout = Lookout(zone, point, path.start, retriever, _lamps_near)
    return lookout.links(path)


def horizon_of(viewer: Entity, zone: Entity, point: Point, radius_m: int, rays: int) -> tuple[int, ...]:
    """How far the viewer can see along each ray, for walls, weather and the dark."""
    return Lookout(zone, point, viewer, Retriever(SIGHT, radius_m), _lamps_near).horizon(rays)


def is_lit(zone: Entity, point: Point) -> bool:
    """Whether there is a lamp near a point, or light enough from the sky to see some way."""
    return visibility(zone, point).unlit_m >= _WELL_LIT_M or bool(_lamps_near(zone, point, 0))


def _lamps_near(zone: Entity, point: Point, radius_m: float) -> list[int]:
    paths = search(Standpoint(zone, point), Retriever(LIGHT, radius_m + LAMPLIGHT_M) & _LAMPS)
    return [p.target.number for p in paths if isinstance(p.target, Entity) and p.target.get("lit", True)]


def _features(zone: Entity, point: Point, range_m: float) -> list[Link]:
    ground, (x, y, _), links = painting_of(zone).ground, point, []
    range_m = min(range_m, *visibility(zone, point))
    for surface, seen_m in _FEATURES.items() if ground else ():
        found = ground.nearest(SURFACES.index(surface), x, y, int(min(seen_m, range_m)))
        if found and not (surface == "wall" and _is_faced(zone, *found)):
            feature = Landmark(surface, Position(zone.name, (*found, 0)), is_feature=True)
            links.append(Link(zone, feature, CONTENTS, sqrt((found[0] - x) ** 2 + (found[1] - y) ** 2)))
    return links


def _is_faced(zone: Entity, x: int, y: int) -> bool:
    """Whether a painted wall goes without saying: indoors, or behind a wall or a gate that is a thing."""
    if zone.has(Tiles):
        return True
    for number in solids_in(zone, (x, y, x, y), (x, y, 0)):
        point = zone._scope.table.point(number)
        assert point is not None
        west, south, east, north = footprint(Entity(zone._scope, number), point)
        if west - 2 <= x <= east + 2 and south - 2 <= y <= north + 2:
            return True
    return False


def zone_of(idea: Idea) -> tuple[Entity, Point] | None:
    """The ground that something is on, however it is held, and where."""
    place = idea.place if isinstance(idea, Entity) else None
    if place is None or place.point is None:
        return None
    assert isinstance(idea, Entity)
    zone = idea.find(place.holder)
    return (zone, place.point) if zone is not None and zone.has(Ground) else None


def places_of(zone: Entity) -> Mapping[str, Mapping[str, Any]]:
    return zone.get("places") if zone.has(Ground) else {}


def position_of(zone: Entity, place: str) -> Position:
    x, y = zone.places[place]["point"]
    return Position(zone.name, (x, y, 0))


def cut_grass(zone: Entity, area: Area, is_trampled: bool = False) -> None:
    """Lays low the grass of an area, as far as that lies within the zone. It then grows again by itself."""
    area, scope = common_part(area, bounds_of(zone)), zone._scope
    scope.journal.paint(zone.number, CUT, area, [(*area, cut_mark(scope.state.tick, is_trampled))])


def bounds_of(zone: Entity) -> Area:
    if zone.has(Tiles):
        return 0, 0, zone.columns - 1, zone.rows - 1
    return 0, 0, WORLD_SIZE_M - 1, WORLD_SIZE_M - 1


def district_at(zone: Entity, x: int, y: int) -> District | None:
    """The smallest named area round a point."""
    smallest, found = None, None
    for name, place in zone.places.items():
        if (area := place.get("area")) and area[0] <= x <= area[2] and area[1] <= y <= area[3]:
            size = (area[2] - area[0] + 1) * (area[3] - area[1] + 1)
            if smallest is None or size < smallest:
                smallest, found = size, District(name, place.get("description", ""))
    return found
