"""What a citizen knows as it decides."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import count
from math import isqrt

from oldgrowth import Entity, Place, Position
from oldgrowth.calendar import minute_of_day
from oldgrowth.engine.operations import dice_for, tick_of
from oldgrowth.engine.randomness import Dice
from oldgrowth.space.ways import Arrival, arrivals, way_m
from oldgrowth.systems.jobs.needs import need_of
from oldgrowth.systems.jobs.unreachable import Unreachable


class Mind:
    """One decision's view of the world, which is frozen meanwhile."""

    def __init__(self, citizen: Entity) -> None:
        self.citizen = citizen
        self.tick = tick_of(citizen)
        self._distances_m: dict[int, int | None] = {}
        self._places: dict[int, Position | None] = {}
        self._ways_in: list[tuple[Position, int]] = []
        # The jobs and things that it has lately done, or failed with.
        self._avoided = {name for name, until in citizen.get("avoids").items() if until > self.tick}

    def need(self, name: str) -> int:
        """From 0 to 100."""
        return need_of(self.citizen, name)

    def strength(self, word: str) -> float:
        """Of a word in its personality; 0 if that is not there."""
        return self._personality.get(word.casefold(), 0)

    def distance_m(self, thing: Entity) -> int | None:
        """About how far it would walk, or None if it knows no way."""
        if thing.number not in self._distances_m:
            self._distances_m[thing.number] = self._between_m(self.citizen, thing)
        return self._distances_m[thing.number]

    def _shuns(self, thing: Entity) -> bool:
        unreachable = self._unreachable
        return thing.name in self._avoided or (bool(unreachable.places) and unreachable.includes(thing))

    @cached_property
    def _unreachable(self) -> Unreachable:
        return Unreachable(self.citizen, self._avoided)

    def _between_m(self, one: Entity, other: Entity) -> int | None:
        places = self._places
        for thing in (one, other):
            if thing.number not in places:
                places[thing.number] = Position(thing.name) if thing.has(Place) else thing.place
        here, there = places[one.number], places[other.number]
        if here is None or there is None:
            return None
        gone_m = 0
        if here.holder != there.holder:
            if one != self.citizen:
                return way_m(other, one) if one.has(Place) and not other.has(Place) else way_m(one, other)
            way_in = next((way for way in self._entrances() if way[0].holder == there.holder), None)
            if way_in is None:
                return None
            here, gone_m = way_in
        a, b = here.point, there.point
        return gone_m + (isqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) if a and b else 0)

    def _luck_of_the_day(self, about: str) -> Dice:
        midnight = self.tick - minute_of_day(self.tick)
        return dice_for(self.citizen, midnight, self.citizen.name, about)

    @cached_property
    def _personality(self) -> Mapping[str, float]:
        given = self.citizen.personality or ()
        words = given.replace(",", " ").split() if isinstance(given, str) else given
        strengths = words if isinstance(words, Mapping) else dict.fromkeys(words, 1)
        return {word.casefold(): strength for word, strength in strengths.items()}

    def _entrances(self) -> Iterator[tuple[Position, int]]:
        """Where it would first come into each place, and after how far. They are found only as they are needed."""
        known = self._ways_in
        for index in count():
            while index == len(known):
                if (found := next(self._arrivals, None)) is None:
                    return
                if all(position.holder != found[1].name for position, _ in known):
                    known.append((found[0].position, found[0].metres))
            yield known[index]

    @cached_property
    def _arrivals(self) -> Iterator[tuple[Arrival, Entity]]:
        here = self.citizen.place
        return arrivals(self.citizen, here, is_exact=False) if here else iter(())
