"""What the play page draws: the things that a look takes in, and the ground as far as it can be seen."""

from collections.abc import Mapping
from typing import NamedTuple

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.perception import sight_of, veil_over
from oldgrowth.graph.ideas import Path
from oldgrowth.rules.traits import Living, Player
from oldgrowth.space.bodies import Solid
from oldgrowth.space.ground import Tiles, bounds_of, horizon_of, zone_of
from oldgrowth.space.nature import painting_of
from oldgrowth.state.painting import SURFACES
from oldgrowth.state.positions import Area
from service.limits import DRAWN_M, DRAWN_TILES

# The kinds and traits that glyphs.js can draw, in its order. Nothing else is told of what a thing is.
SHAPES = (
    *("player", "citizen", "wild", "stump", "fallen_tree", "log", "hole", "tree", "sapling", "seedling"),
    *("berry_bush", "boulder", "wall", "fence", "portal"),
)
_RAYS = 96
_MAX_PATCHES = 4_000
_MAX_IN_A_ROOM = 24

# Its number, label, shape, x, y, width and depth. In a room, all stand at 0,0.
Mark = tuple[int, str, str, int, int, float, float]


class Land(NamedTuple):
    shape: str  # `ground` or `tiles`
    bounds: Area
    horizon: tuple[int, ...]  # how far one sees along each of the rays, which go round from +x by way of +y
    patches: tuple[tuple[int, int, int, int, str], ...]  # west, south, east, north and surface


class Drawing(NamedTuple):
    land: Land | None  # on open ground or a tile map
    marks: tuple[Mark, ...]
    figures: tuple[Mark, ...]  # the living, who move far more often


def drawing_of(viewer: Entity, place: Entity, found: Mapping[Entity, Path]) -> Drawing | None:
    if veil_over(viewer) is not None:
        return None
    is_outdoors, marks, figures = zone_of(viewer) is not None, list[Mark](), list[Mark]()
    shapes: dict[object, str] = {}
    for thing, path in found.items():
        at, is_living = thing.place, thing.has(Living)
        if at is None or at.holder != place.name or not (is_living or thing.holder == place):
            continue
        if path.seen is not thing:  # it is in disguise, so its shape must not give it away
            shape = ""
        elif (shape := shapes.get(sort := (thing.kind, thing.traits), "?")) == "?":
            shape = shapes[sort] = _shape_of(thing)
        width, depth = (thing.get("width", 1), thing.get("depth", 1)) if thing.has(Solid) else (1, 1)
        x, y, _ = at.point or (0, 0, 0)
        (figures if is_living else marks).append((thing.number, path.seen.label, shape, x, y, width, depth))
    if not is_outdoors:
        return Drawing(None, tuple(marks[:_MAX_IN_A_ROOM]), tuple(figures[:_MAX_IN_A_ROOM]))
    return Drawing(_land_about(viewer), tuple(sorted(marks)), tuple(sorted(figures)))


def _shape_of(thing: Entity) -> str:
    names = {thing.kind, *thing._scope.state.kind_of(thing.number).extends, *thing.traits}
    if shape := next((shape for shape in SHAPES if shape in names), None):
        return shape
    return "player" if thing.has(Player) else "wild" if thing.has(Living) else ""


def _land_about(viewer: Entity) -> Land:
    found = zone_of(viewer)
    assert found is not None
    zone, (x, y, z) = found
    is_tiled = zone.has(Tiles)
    radius_m = min(DRAWN_TILES if is_tiled else DRAWN_M, sight_of(viewer).range_m)
    horizon = horizon_of(viewer, zone, (x, y, z), int(radius_m), _RAYS)
    reach, bounds = max(horizon) + 1, bounds_of(zone)
    area = max(x - reach, 0), max(y - reach, 0), min(x + reach, bounds[2]), min(y + reach, bounds[3])
    try:
        patches = painting_of(zone).ground.patches(*area, _MAX_PATCHES)
    except OverflowError:
        patches = []
    named = tuple(
        [(west, south, east, north, SURFACES[value]) for west, south, east, north, value in patches]
    )
    return Land("tiles" if is_tiled else "ground", bounds, horizon, named)
