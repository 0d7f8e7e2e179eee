"""Scenery: nouns in a description that can be examined, though they are no entities.

A place, or a thing, has them in its key `scenery`: `{"altar|stone table": "It is bare."}`.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from oldgrowth.entities.entity import Entity
from oldgrowth.entities.moving import around
from oldgrowth.entities.perception import veil_over
from oldgrowth.graph.ideas import Idea
from oldgrowth.graph.retrievers import GLANCE, can_see
from oldgrowth.graph.search import search
from oldgrowth.graph.senses import EXIT, Concept
from oldgrowth.graph.words import words_in
from oldgrowth.language.english import with_s
from oldgrowth.language.plain import in_words
from oldgrowth.limits import APPROACH_M

SCENERY = "scenery"


class Detail(Concept):
    """A part of the scenery."""

    def __init__(self, label: str, description: str) -> None:
        super().__init__(label)
        self.description = description

    @property
    def is_proper(self) -> bool:
        return self.label[:1].isupper()


def detail_named(actor: Idea, phrase: str) -> Detail | None:
    """One whose name ends as the phrase does comes first: `table` is the stone table, and not the table leg."""
    if not isinstance(actor, Entity) or not (words := words_in(phrase)) or veil_over(actor):
        return None
    found: list[tuple[bool, Detail]] = []
    for scenery in _scenery_about(actor):
        for names, description in scenery.items():
            for name in _fitting(names, words):
                if isinstance(description, str):
                    is_noun = name[-1] in (words[-1], with_s(words[-1])) or words[-1] == with_s(name[-1])
                    found.append(
                        (not is_noun, Detail(names.partition("|")[0].strip(), in_words(description)))
                    )
    return min(found, key=lambda each: each[0])[1] if found else None


@lru_cache(maxsize=4096)
def _fitting(names: str, words: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [
        name
        for name in map(words_in, names.split("|"))
        if (forms := {*name, *map(with_s, name[-1:])}) and all({word, with_s(word)} & forms for word in words)
    ]


def _scenery_about(actor: Entity) -> Iterator[Mapping[str, object]]:
    """That of the named areas where they stand, of all that they are in, and of the things that are near."""
    place, found = actor.place, list[object]()
    if place is not None and place.point is not None and (zone := actor.find(place.holder)):
        x, y, _ = place.point
        places = zone.get("places")
        for each in places.values() if isinstance(places, Mapping) else ():
            west, south, east, north = (isinstance(each, Mapping) and each.get("area")) or (1, 1, 0, 0)
            if west <= x <= east and south <= y <= north:
                found.append(each.get(SCENERY))
    near = (
        path
        for path in search(actor, can_see(APPROACH_M) & GLANCE)
        if all(link.relation != EXIT for link in path.links)
    )
    found += [
        each.get(SCENERY)
        for each in (*around(actor), *(path.target for path in near))
        if isinstance(each, Entity)
    ]
    return (each for each in found if isinstance(each, Mapping))
