"""Small questions about what someone can perceive."""

from oldgrowth.engine.entity import Entity
from oldgrowth.engine.traits import Place
from oldgrowth.graph.ideas import Idea, Path
from oldgrowth.graph.retrievers import Retriever, can_see, provides
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import HEAT, HOLDER, SIGHT, Annotation
from oldgrowth.language.compass import whereabouts
from oldgrowth.limits import MAX_SIGHT_M

# Heat gets out of anything, so this finds the place even where sight does not.
_SURROUNDINGS = Retriever(SIGHT | HEAT, 0) & provides(Place)


def sight_of(viewer: Idea) -> Retriever:
    """All that a viewer can see."""
    range_m = viewer.get("sight_range", MAX_SIGHT_M) if isinstance(viewer, Entity) else MAX_SIGHT_M
    return can_see(min(range_m, MAX_SIGHT_M))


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


def where(viewer: Idea, thing: Idea) -> str | None:
    """`12 m to the north`, if both are on the same open ground."""
    if isinstance(viewer, Entity) and isinstance(thing, Entity):
        here, there = viewer.place, thing.place
        if here and there and here.holder == there.holder and here.point and there.point:
            return whereabouts(here.point, there.point)
    return None
