"""Claims, which keep citizens out of one another's way. Players are not bound by them."""

from collections.abc import Iterable

from oldgrowth import Entity
from oldgrowth.state.state import State

CLAIMED_BY = "claimed_by"


def is_taken(state: State, number: int, by_other_than: str) -> bool:
    """A claim holds only while its maker's job does, so one who is destroyed leaves none in force."""
    extra = state.extras.get(number)
    holder = None if extra is None else extra.own.get(CLAIMED_BY)
    if extra is None or type(holder) is not str or holder == by_other_than:
        return False
    maker = state.extras.get(state.numbers.get(holder, 0))
    for names in () if maker is None else maker.own.get("tags", {}).values():  # noqa: SIM110 (Cython)
        if extra.name in names:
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
