"""Small questions about what someone can perceive."""

from functools import lru_cache

from oldgrowth.entities.entity import Entity
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import GLANCE, Retriever, can_see, provides
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import HEAT, HOLDER, SIGHT, Annotation
from oldgrowth.language.compass import ORIGIN, whereabouts
from oldgrowth.limits import MAX_BYSTANDERS, MAX_SIGHT_M
from oldgrowth.rules.traits import Place, Player
from oldgrowth.state.positions import Point, Position
from oldgrowth.state.state import CONNECTED

# Heat gets out of anything, so this finds the place even where sight does not.
_SURROUNDINGS = Retriever(SIGHT | HEAT, 0) & provides(Place)
_PLAYING = Retriever(
    HEAT,
    tests=(lambda idea: type(idea) is Entity and idea.has(Player) and bool(idea.connected),),
    marks=CONNECTED,
    crowd=MAX_BYSTANDERS,
)


def sight_of(viewer: Idea) -> Retriever:
    """All that a viewer can see."""
    range_m = viewer.get("sight_range", MAX_SIGHT_M) if isinstance(viewer, Entity) else MAX_SIGHT_M
    return can_see(min(range_m, MAX_SIGHT_M))


def glance_of(viewer: Idea) -> Retriever:
    """What a viewer takes in at a look. It is for showing, since it depends on who is reading."""
    return _glancing(sight_of(viewer).range_m)


@lru_cache(maxsize=64)
def _glancing(range_m: float) -> Retriever:
    return can_see(range_m) & GLANCE


def nearest_playing(start: Idea, range_m: float) -> Path | None:
    """The way to the nearest player who is connected, if one is in range and is not shut away."""
    paths = search(start, _PLAYING._replace(range_m=range_m))
    return min(paths, key=lambda path: path.distance_m, default=None)


def surroundings(viewer: Idea) -> Path | None:
    """The path out from the viewer to the place that it is in."""
    outward = (
        path for path in search(viewer, _SURROUNDINGS) if all(link.relation == HOLDER for link in path.links)
    )
    return next((path for path in outward if path.length), None)


def veil_over(viewer: Idea) -> Annotation | None:
    """What keeps the viewer from seeing the place that it is in: darkness, a blindfold, a lid."""
    path = surroundings(viewer)
    return next((annotation for annotation in path.annotations if annotation.veil), None) if path else None


def first_block(path: Path, sense: int) -> Annotation | None:
    return next((annotation for annotation in path.annotations if annotation.blocks & sense), None)


def offset(viewer: Idea, thing: Idea | Position) -> Point | None:
    """How far east, north and up something is, if both are on the same open ground."""
    here = viewer.place if isinstance(viewer, Entity) else None
    there = thing.place if isinstance(thing, Entity) else getattr(thing, "position", thing)
    if not (
        here and here.point and isinstance(there, Position) and there.point and here.holder == there.holder
    ):
        return None
    assert isinstance(viewer, Entity)
    north = viewer._scope.behaviour(viewer._scope.state.find(here.holder)).north or 1
    return (
        there.point[0] - here.point[0],
        (there.point[1] - here.point[1]) * north,
        there.point[2] - here.point[2],
    )


def where(viewer: Idea, thing: Idea | Position) -> str | None:
    """`12 m to the north`, if both are on the same open ground."""
    away = offset(viewer, thing)
    return away and whereabouts(ORIGIN, away)


def is_away(entity: Entity) -> bool:
    """Not for rules, since it depends on who is reading."""
    scope = entity._scope
    return scope.table.is_person(entity.number) and not (
        entity.name in scope.state.readers or entity.get("connected")
    )
