from collections.abc import Callable, Sequence

from oldgrowth.entities.entity import Entity
from oldgrowth.graph.ideas import Idea, Link, Path
from oldgrowth.graph.retrievers import Retriever
from oldgrowth.graph.senses import Annotation
from oldgrowth.state.positions import Point

class Hidden(Annotation):
    """The thing is behind something, or too small to make out."""

class Lookout:
    """One search's view of open ground, from a point. `subject` is who looks, or the source of a notification.

    A thing is seen if a line from the eye to the middle of its top, or to the nearest part of its top, passes through
    no solid and no painted wall; if it is large enough; if no ceiling lies between the ground and the sky; and if the
    weather and the light let it be seen so far off. `find_lamps(zone, point, radius_m)` gives the numbers of the
    things that may light something.
    """

    def __init__(
        self,
        zone: Entity,
        point: Point,
        subject: Idea,
        retriever: Retriever,
        find_lamps: Callable[[Entity, Point, float], Sequence[int]],
    ) -> None: ...
    def links(self, path: Path) -> list[Link]:
        """To what stands within range, nearest first. If the search is by sight, this is their lens."""

    def horizon(self, rays: int) -> tuple[int, ...]:
        """For rays that go round from +x by way of +y: the metres at which something of eye height is still seen."""
