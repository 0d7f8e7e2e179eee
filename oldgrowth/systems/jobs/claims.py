"""Claims, which keep citizens out of one another's way. Players are not bound by them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from oldgrowth import Entity
from oldgrowth.state.state import State

CLAIMED_BY = "claimed_by"


def is_taken(state: State, number: int, by_other_than: str) -> bool:
    """A claim holds only while its maker's job does, so one who is destroyed leaves none in force."""
    extra = state.extras.get(number)
    holder = None if extra is None else extra.own.get(CLAIMED_BY)
    if extra is None or type(holder) is not str or holder == by_other_than or holder not in state.numbers:
        return False
    return any(
        extra.name in names for names in state.extras[state.numbers[holder]].own.get("tags", {}).values()
    )


def claim(citizen: Entity, things: Iterable[Entity]) -> None:
    for thing in things:
        setattr(thing, CLAIMED_BY, citizen.name)


def release(citizen: Entity) -> None:
    for thing in _tagged(citizen, citizen.tags):
        if thing.get(CLAIMED_BY) == citizen.name:
            delattr(thing, CLAIMED_BY)


def _tagged(citizen: Entity, tags: Mapping[str, Sequence[str]]) -> Iterator[Entity]:
    found = (citizen.find(name) for names in tags.values() for name in names)
    return (thing for thing in found if thing is not None)
