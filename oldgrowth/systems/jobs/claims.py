"""Claims, which keep citizens out of one another's way. Players are not bound by them."""

from collections.abc import Iterable

from oldgrowth import Entity
from oldgrowth.entities.index import Index

CLAIMED_BY = "claimed_by"


def is_taken(index: Index, number: int, by_other_than: str) -> bool:
    """A claim holds only while its maker's job does, so one who is destroyed leaves none in force."""
    holder = index.own_state(number).get(CLAIMED_BY)
    if type(holder) is not str or holder == by_other_than:
        return False
    name = index.name_of(number)
    for names in index.own_state(index.number_of(holder)).get("tags", {}).values():  # noqa: SIM110 (Cython)
        if name in names:
            return True
    return False


def claim(citizen: Entity, things: Iterable[Entity]) -> None:
    for thing in things:
        setattr(thing, CLAIMED_BY, citizen.name)


def release(citizen: Entity) -> None:
    for names in citizen.tags.values():
        for name in names:
            if (thing := citizen.find(name)) is not None and thing.get(CLAIMED_BY) == citizen.name:
                delattr(thing, CLAIMED_BY)
