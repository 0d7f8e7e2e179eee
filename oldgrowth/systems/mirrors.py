"""Mirrors: a second path to whatever they face."""

from collections.abc import Iterable

from oldgrowth import SIGHT, Annotation, Entity, Link, Path, Position, Retriever, System, Trait
from oldgrowth.toolkit import ALL_SENSES, FACES, View

__all__ = ["Mirror", "system"]

system = System("mirrors")


class Reflection(Annotation):
    blocks = ALL_SENSES & ~SIGHT
    reason = "That is only a reflection in {barrier}."
    vantage = "in {barrier}"


@system.trait
class Mirror(Trait):
    """Shows the room that it `faces`, or else the place where it is. It does not show other mirrors' images."""

    faces: str = ""

    def links(self, entity: Entity, path: Path, retriever: Retriever) -> Iterable[Link]:
        if retriever.outward or retriever.senses != SIGHT or path.of(Reflection):
            return ()
        position = Position(entity.faces) if entity.faces else entity.place
        if position is None or (place := entity.find(position.holder)) is None:
            return ()
        return [Link(entity, View(place, position), FACES, annotations=[Reflection(entity)])]

    def links_from(self, entity: Entity, faced: Entity, retriever: Retriever) -> Iterable[Link]:
        return (
            [Link(faced, entity, FACES, annotations=[Reflection(entity)])] if retriever.senses & SIGHT else ()
        )
