"""Sorts a crowd of readers into companies that perceive a notification alike. audience.pyi has the members.

One of each company is sent through the search, as anyone would be, and the rest read what that one reads.
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint16_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy

from oldgrowth.entities.scope cimport Scope
from oldgrowth.entities.winds cimport wind_of
from oldgrowth.graph.ideas cimport Lens, Path
from oldgrowth.state.quadtree cimport NO_LIMIT, Hit, Record
from oldgrowth.state.state cimport Extra
from oldgrowth.state.table cimport PEOPLE, Sieve, Table

from oldgrowth import limits
from oldgrowth.graph.senses import CONTENTS, HOLDER
from oldgrowth.state import state

cdef uint16_t READER = state.READER, OWN_TRAITS = state.OWN_TRAITS, OWN_SIGHT = state.OWN_SIGHT
cdef Py_ssize_t CROWD = limits.CROWD

cdef enum:
    REMEMBERED = 128

cdef struct Remembered:  # the company of those who stand at a point
    int64_t point
    int64_t key


cdef class Screen(Lens):
    """Says whether an ordinary player at a point could see the source."""

    cdef int ready(self, sample) except -1:
        return 0

    cdef bint hides(self, int64_t x, int64_t y, int64_t z) except -1:
        return False


cdef bint is_switched_on(Scope scope, number, list keys) except -1:
    cdef Extra extra = scope.extras[number]
    for key in keys:
        if key is None or key == CONTENTS or extra.own.get(key, scope.specimen(number).defaults.get(key)):
            return True
    return False


cdef class Audience:
    def __init__(self, set apart, bint is_private, double plain_m, tuple edges):
        self.apart, self.is_private, self.plain_m, self.edges = apart, is_private, plain_m, edges
        self.holders, self.delivered, self.companies = set(), [], {}

    def take(self, number, name):
        company = self.companies.pop(number, None)
        self.delivered.append((name,) if company is None else company)
        return company

    cdef int64_t band_of(self, double metres) except -1:
        cdef int64_t band = 0
        for edge in self.edges:
            band += metres > <double>edge
        return band

    cdef list gather(
        self, Scope scope, holder, tuple point, double range_m, Sieve* wanted, Path path, Screen screen
    ):
        """The distances and numbers of the people in a holder that the search should go to."""
        cdef Table table = scope.table
        cdef Py_ssize_t i, count
        cdef Hit* hits
        cdef Record* record
        cdef Extra extra
        cdef list found = [], company, keys
        cdef dict by_key = {}
        cdef Remembered known[REMEMBERED]
        cdef Remembered* spot
        cdef int64_t x = 0, y = 0, at, key, last_key = -1
        cdef double metres
        cdef bint is_ready = False, is_hidden
        if self.is_private:
            return found
        if holder in self.holders:  # by a second way, such as a mirror
            self.told = set().union(*self.delivered)
        self.holders.add(holder)
        self.companies.clear()
        table.find_near(holder, point, range_m, NO_LIMIT, PEOPLE, wanted)
        count = table.hit_count
        if not count:
            return found
        hits = <Hit*>malloc(count * sizeof(Hit))  # the screen makes searches of its own
        if hits == NULL:
            raise MemoryError()
        try:
            memcpy(hits, table.hits, count * sizeof(Hit))
            usual = scope.specimen(hits[0].number)
            keys = usual.behaviour.partial_keys
            is_sorted = (
                count > CROWD and not usual.behaviour.bends_searches
                and not is_switched_on(scope, holder, scope.behaviour(holder).partial_keys)
            )
            # On a plain way from the source, little depends on just where a reader stands.
            is_direct = not (path.annotations or path.distance_m) and (not path.link or path.link.relation == HOLDER)
            awkward = table.sieve_of(scope.partial_sieve, READER | OWN_TRAITS)
            if point is not None:
                x, y, _ = point
            for i in range(REMEMBERED):
                known[i].point = -1
            for i in range(count):
                number, record = hits[i].number, table.at(hits[i].number)
                extra = scope.extras[number]
                if self.told is not None and extra.name in self.told:
                    continue
                if (
                    not is_sorted or record.flags & (READER | OWN_TRAITS | OWN_SIGHT) != READER
                    or extra.spot is not None or number in self.apart or table.holds_any(&awkward, hits[i].number)
                    or (keys and is_switched_on(scope, number, keys))
                ):
                    found.append((sqrt(hits[i].distance2), number))
                    continue
                at = record.x | (<int64_t>record.y << 20) | (<int64_t>record.z << 40)
                spot = &known[(record.x * 11 + record.y) % REMEMBERED]
                if spot.point != at:
                    if not is_ready:
                        is_ready = screen.ready(number) == 0
                    metres, is_hidden = sqrt(hits[i].distance2), screen.hides(record.x, record.y, record.z)
                    if not is_direct:
                        key = at
                    elif metres <= self.plain_m and not is_hidden:
                        key = 0
                    else:
                        key = (self.band_of(metres) * 16 + wind_of(x - record.x, y - record.y) + 2) * 2 + is_hidden
                    spot.point, spot.key = at, key
                if spot.key != last_key:
                    last_key = spot.key
                    company = by_key.get(last_key)
                    if company is None:
                        company = by_key[last_key] = self.companies[number] = []
                        found.append((sqrt(hits[i].distance2), number))
                company.append(extra.name)
        finally:
            free(hits)
        return found
