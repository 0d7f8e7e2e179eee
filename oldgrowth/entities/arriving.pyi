from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oldgrowth.entities.entity import Entity
from oldgrowth.graph.ideas import Path
from oldgrowth.graph.senses import Notification

WORDS_CARRY: float  # the share of a sound's range within which its words can be made out

class Perception(NamedTuple):
    receiver: Entity
    arrived: Notification
    sees: bool  # whether the receiver can see the source
    path: Path
    company: list[str] | None = None  # the names of all who perceive just as it does, if it stands for others

def arrivals(paths: Iterable[Path], sent: Notification, reached: set[int]) -> Iterator[Perception]:
    """One for each entity that is not yet `reached`, by the first path that brings it anything."""
