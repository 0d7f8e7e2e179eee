from collections.abc import Iterable

from oldgrowth.entities.entity import Entity
from oldgrowth.graph.ideas import Path

def visible_things(paths: Iterable[Path]) -> dict[Entity, Path]:
    """The things that some paths reach, each with the first path to it."""

def things_about(paths: Iterable[Path]) -> dict[Entity, Path]:
    """The same, but for what the viewer carries or another has in their grip."""

def paths_to_people(found: dict[Entity, Path]) -> list[Path]: ...
def count_of(alike: list[Path]) -> int:
    """How many things these stand for: a look at a heap has paths to only a few of it."""
