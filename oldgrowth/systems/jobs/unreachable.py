"""What a citizen learns from finding no way to a thing: that all which lies with it is out of reach too.

The lesson is kept in `avoids`, under the place and the hash of how its ground was painted. So it lapses at once when
a bridge is painted, or when the citizen can walk straight there; and otherwise after a few days.
"""

from collections.abc import Iterable

from oldgrowth import Entity, Position, days
from oldgrowth.space.geometry import apart_m
from oldgrowth.space.nature import WATERS, painting_of, surface_at
from oldgrowth.space.ways import is_straight, way_m
from oldgrowth.state.positions import Point, parse_position

LESSON_TICKS = days(3)
_MARK = "~"  # which no name has
_SAME_PLACE_M = 500


def lesson_from(citizen: Entity, goal: Entity) -> str | None:
    """None if there is nothing to learn: a shut door is seen anyway, and what floats says nothing of the bank."""
    here, there = citizen.place, goal.place if goal.exists else None
    if here is None or there is None or way_m(citizen, goal) is None:
        return None
    holder = citizen.find(there.holder)
    assert holder is not None
    if there.point is not None and surface_at(holder, *there.point[:2]) in WATERS:
        return None
    return f"{Position(there.holder, there.point)}{_MARK}{_lie_of(citizen)}"


def _lie_of(citizen: Entity) -> str:
    place = citizen.place and citizen.find(citizen.place.holder)
    return f"{painting_of(place).ground.digest() & 0xFFFFFF:x}" if place else ""


class Unreachable:
    """The lessons that still hold, for one decision."""

    def __init__(self, citizen: Entity, avoided: Iterable[str]) -> None:
        self._citizen, self._here = citizen, citizen.place
        lessons = [key.partition(_MARK) for key in sorted(avoided) if _MARK in key]
        places = [parse_position(place) for place, _, lie in lessons if lie == _lie_of(citizen)]
        self.places = [place for place in places if not self._is_in_reach(place)]

    def includes(self, thing: Entity) -> bool:
        there = thing.place
        if there is None or self._is_in_reach(there):
            return False
        return any(place.holder == there.holder and self._joins(place, there.point) for place in self.places)

    def _is_in_reach(self, there: Position) -> bool:
        here = self._here
        return here is not None and here.holder == there.holder and self._joins(here, there.point)

    def _joins(self, start: Position, end: Point | None) -> bool:
        """Whether it is a short, straight walk."""
        if start.point is None or end is None:
            return True
        zone = self._citizen.find(start.holder)
        if zone is None or apart_m(start.point, end) > _SAME_PLACE_M:
            return False
        return is_straight(self._citizen, zone, start.point, (end[0], end[1]))
