"""A parabolic dish, which gathers the sounds of a far room."""

from collections.abc import Iterable

from oldgrowth import SOUND, Annotation, Entity, Link, Retriever, System, Trait
from oldgrowth.toolkit import ALL_SENSES, FACES

__all__ = ["Dish", "system"]

system = System("acoustics")


class Focus(Annotation):
    blocks = ALL_SENSES & ~SOUND
    damping_db = -30


@system.trait
class Dish(Trait):
    """Those beside it hear even a whisper in the room that it `faces`."""

    faces: str = ""

    def links_from(self, entity: Entity, faced: Entity, retriever: Retriever) -> Iterable[Link]:
        return [Link(faced, entity, FACES, annotations=[Focus(entity)])] if retriever.senses & SOUND else ()
