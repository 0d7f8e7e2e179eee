"""What a citizen knows as it decides."""

from collections.abc import Mapping
from functools import cached_property
from math import isqrt

from oldgrowth import Entity, Place, Position
from oldgrowth.calendar import minute_of_day
from oldgrowth.engine.adoption import world_seed
from oldgrowth.engine.randomness import Dice
from oldgrowth.space.ways import entrances, way_m
from oldgrowth.systems.jobs.needs import need_of


class Mind:
    """One decision's view of the world, which is frozen meanwhile."""

    def __init__(self, citizen: Entity) -> None:
        self.citizen = citizen
        self.tick: int = citizen._scope.state.tick
        self._distances_m: dict[int, int | None] = {}
        self._places: dict[int, Position | None] = {}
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

    def _between_m(self, one: Entity, other: Entity) -> int | None:
        places = self._places
        for thing in (one, other):
            if thing.number not in places:
                places[thing.number] = Position(thing.name) if thing.has(Place) else thing.place
        here, there = places[one.number], places[other.number]
        if here is None or there is None:
            return None
        if here.holder != there.holder:
            return way_m(other, one) if one.has(Place) and not other.has(Place) else way_m(one, other)
        a, b = here.point, there.point
        return isqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2) if a and b else 0

    def _luck_of_the_day(self, about: str) -> Dice:
        midnight = self.tick - minute_of_day(self.tick)
        return Dice(world_seed(self.citizen._scope.state), midnight, self.citizen.name, about)

    @cached_property
    def _personality(self) -> Mapping[str, float]:
        given = self.citizen.personality or ()
        words = given.replace(",", " ").split() if isinstance(given, str) else given
        strengths = words if isinstance(words, Mapping) else dict.fromkeys(words, 1)
        return {word.casefold(): strength for word, strength in strengths.items()}

    @cached_property
    def _entrances(self) -> list[tuple[Position, int]]:
        return sorted(entrances(self.citizen), key=lambda entrance: entrance[1])
