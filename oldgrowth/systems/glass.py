"""Glass, clear or tinted. The things behind it know nothing of it."""

from collections.abc import Mapping
from typing import Any

from oldgrowth import Act, Annotation, Entity, Link, Path, Retriever, System, Trait
from oldgrowth.toolkit import crosses_wall

__all__ = ["Glass", "system"]

system = System("glass")

# Each colour as a mixture of red, yellow and blue.
_MIXTURES = {
    "red": "r",
    "yellow": "y",
    "blue": "b",
    "orange": "ry",
    "green": "yb",
    "purple": "rb",
    "white": "ryb",
}
_COLOURS = {mixture: colour for colour, mixture in _MIXTURES.items()}


class Tint(Annotation):
    """A thing of the glass's own colour cannot be told from it. Any other keeps what the two have in common."""

    def __init__(self, barrier: Entity) -> None:
        super().__init__(barrier)
        self.tint = barrier.tint.lower()

    def disguise(self, looks: Mapping[str, Any]) -> Mapping[str, Any] | None:
        colour = looks.get("colour", "").lower()
        if colour == self.tint:
            return None
        shared = "".join(part for part in _MIXTURES.get(colour, "") if part in _MIXTURES.get(self.tint, ""))
        return {**looks, "colour": _COLOURS.get(shared, "black")} if colour else looks


@system.trait
class Glass(Trait):
    """Whatever it holds can be seen even when it is shut, and then only through its `tint`."""

    may_disguise = True
    transparent: bool = True
    tint: str = ""

    def gained(self, act: Act, entity: Entity) -> None:
        entity.transparent = True

    def lost(self, act: Act, entity: Entity) -> None:
        entity.transparent = False

    def annotate(self, entity: Entity, link: Link, path: Path, retriever: Retriever) -> Annotation | None:
        is_tinted = entity.tint and not entity.get("open")
        return Tint(entity) if is_tinted and crosses_wall(entity, link, path) else None

    def describe(self, entity: Entity) -> str | None:
        return f"The glass is tinted {entity.tint}." if entity.tint else None
