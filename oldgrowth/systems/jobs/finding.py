"""Finding resources. Citizens know their land, so they ask each place's index, and need no light."""

from math import inf
from typing import TYPE_CHECKING

from oldgrowth import Entity, Living, Place, Position
from oldgrowth.entities.index import Index
from oldgrowth.systems.jobs.claims import is_taken

if TYPE_CHECKING:
    from oldgrowth.systems.jobs.elements import Resource
    from oldgrowth.systems.jobs.mind import Mind

_SPARE = 6  # how many more to ask the index for at first, since some will be spent or claimed
_WIDENING = 4  # how many times as many to ask the index for, when those that it gave were not enough


def nearest(mind: "Mind", wanted: "Resource", most: int, around: Entity | None = None) -> list[Entity]:
    """To the citizen, unless `around` something else. What it carries is nearest; ties go to the lower number."""
    search, citizen = _Search(mind, wanted, most), mind.citizen
    if around is None:
        search.inside(citizen.number, -1)
    if around is None and not wanted.at:
        for position, way_m in mind._entrances():
            if way_m > search.reach_m():
                break
            search.place(position, way_m)
        for distance_m, number in search.found:
            mind._distances_m[number] = max(0, distance_m)
        return [search.index.entity(number) for _, number in search.found]
    landmark = around or citizen.find(wanted.at)
    if landmark is None:
        return []
    place = landmark.place
    is_beside = (
        place is not None and not landmark.has(Place) and (place.point is not None or around is not None)
    )
    search.place(place if place and is_beside else Position(landmark.name), 0)
    things = (search.index.entity(number) for _, number in search.found)
    reach_m = wanted.within if around else inf
    return [thing for thing in things if (way := mind.distance_m(thing)) is not None and way <= reach_m]


class _Search:
    def __init__(self, mind: "Mind", wanted: "Resource", most: int) -> None:
        self.found: list[tuple[int, int]] = []  # distances and numbers, the nearest first
        self._mind, self._wanted, self._most = mind, wanted, most
        self.index, self._claimant = Index(mind.citizen), mind.citizen.name if wanted.claims else None
        self._sieve, self._could_be = _sieve(self.index, wanted), wanted.could_be

    def inside(self, holder: int, way_m: int) -> None:
        found: list[tuple[int, int]] = []
        self._within(holder, way_m, found)
        self._keep(found)

    def place(self, position: Position, way_m: int) -> None:
        holder = self.index.number_of(position.holder)
        if position.point is None:
            return self.inside(holder, way_m)
        for touched in (True, False):
            found: list[tuple[int, int]] = []
            limit, seen = self._most + (_SPARE if touched and self._claimant else 0), 0
            radius_m = self.reach_m() - way_m + 1
            while True:
                hits = self.index.near(holder, position.point, radius_m, limit, touched, self._sieve)
                for distance_m, number in hits[seen:]:
                    self._at(number, way_m + int(distance_m), found)
                    if len(found) >= self._most:
                        break
                else:
                    if len(hits) == limit:
                        limit, seen = limit * _WIDENING, limit
                        continue
                break
            self._keep(found)

    def reach_m(self) -> int:
        return self.found[-1][0] if len(self.found) == self._most else self._wanted.within

    def _keep(self, more: list[tuple[int, int]]) -> None:
        if more:
            reach_m = self._wanted.within
            self.found = sorted(self.found + [hit for hit in more if hit[0] <= reach_m])[: self._most]

    def _within(self, holder: int, way_m: int, found: list[tuple[int, int]]) -> None:
        for number in self.index.inside(holder, self._sieve):
            if len(found) >= self._most:
                return
            self._at(number, way_m, found)

    def _at(self, number: int, way_m: int, found: list[tuple[int, int]]) -> None:
        """Adds the thing itself, if it will do, and what it holds, unless that is out of bounds."""
        index, mind = self.index, self._mind
        if self._claimant and is_taken(index, number, self._claimant):
            return
        thing = index.entity(number)
        is_of_sort = index.is_of_sort(number, self._sieve, self._could_be)
        is_wanted = is_of_sort and self._wanted.fits(thing, mind) and thing != mind.citizen
        if is_wanted and not (mind._avoided and mind._shuns(thing)):
            found.append((way_m, number))
        if (
            index.holds_anything(number)
            and not (thing.has(Living) or thing.has(Place))
            and thing.get("open", True)
        ):
            self._within(number, way_m, found)


def _sieve(index: Index, wanted: "Resource") -> bytes:
    """Which kinds could the requirement want? It is kept until some kind changes."""
    sieve: bytes
    version, sieve = vars(wanted).get("_sieve", (None, b""))
    if version is not index.kinds_version():
        sieve = index.sieve(wanted.could_be)
        vars(wanted)["_sieve"] = index.kinds_version(), sieve
    return sieve
