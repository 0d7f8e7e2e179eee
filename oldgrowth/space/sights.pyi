from collections.abc import Sequence

from oldgrowth.entities.entity import Entity
from oldgrowth.graph.ideas import Path
from oldgrowth.state.positions import Point

AROUND: str
AT_HAND_M: int
ALOFT_M: int

class Sight:
    """One thing, or several that are spoken of together. All but `kinds` and `count` are of the nearest."""

    kinds: dict[str, list[Path]]  # by label
    count: int
    path: Path
    thing: Entity
    label: str
    metres: float
    away: Point  # east, north and up from the viewer
    width: float
    depth: float
    height: float
    is_solid: bool
    riders: Sequence[Path]  # what is in it or on it
    spread: str  # where they are, if they lie in many directions
    collective: str  # the word for them, if they make one group
    note: float  # how much it draws the eye
    others: list[tuple[str, Sight]]  # those that are placed by it, and how

def gather(zone: Entity, point: Point, paths: Sequence[Path], wind: str | None) -> list[Sight]:
    """`paths` lead to all that is seen from a point. Given a `wind`, only what lies that way is kept."""
