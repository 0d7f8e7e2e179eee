"""Finds the solid things on open ground, which hide what is behind them and which walkers go round."""

from libc.math cimport ceil
from libc.stdint cimport int64_t, uint16_t
from libc.stdlib cimport llabs

from oldgrowth.entities.entity cimport Entity
from oldgrowth.entities.scope cimport Scope
from oldgrowth.state.state cimport State
from oldgrowth.state.table cimport PEOPLE, SCATTERED, THINGS, Sieve, Table

import sys

from oldgrowth import limits
from oldgrowth.graph.retrievers import provides
from oldgrowth.space.bodies import Solid
from oldgrowth.state import state as marks

cdef object SOLIDS = provides(Solid)
cdef uint16_t OWN_TRAITS = marks.OWN_TRAITS, BULKY = marks.BULKY
cdef Py_ssize_t MAX_TOUCHED = limits.MAX_NEARBY_TOUCHED
cdef int64_t SCATTERED_SOLID_M = limits.SCATTERED_SOLID_M


cpdef list solids_in(Entity zone, tuple area, tuple point):
    cdef Scope scope = zone._scope
    cdef Table table = scope.table
    cdef bytes kinds = scope.sieve(SOLIDS)
    cdef Sieve sieve = table.sieve_of(kinds, OWN_TRAITS)
    cdef int64_t margin = <int64_t>ceil(scope.widest_m / 2), x = point[0], y = point[1]
    cdef int64_t west = area[0], south = area[1], east = area[2], north = area[3]
    west, south, east, north = west - margin, south - margin, east + margin, north + margin
    cdef int64_t radius = llabs(max(x - west, east - x)) + llabs(max(y - south, north - y))
    cdef list found = table.within(zone.number, west, south, east, north, MAX_TOUCHED, True, kinds, OWN_TRAITS)
    if found is None:
        found = [hit[1] for hit in table.closest(zone.number, point, radius, MAX_TOUCHED, THINGS | PEOPLE, &sieve)]
    sieve.marks = 0
    for hit in table.closest(zone.number, point, min(radius, SCATTERED_SOLID_M), MAX_TOUCHED, SCATTERED, &sieve):
        found.append(hit[1])
    if scope.state.bulkiest_m:
        found += bulky_in(scope.state, zone.number, area)
    return sorted({number for number in found if Solid in scope.behaviour(number).classes}) if found else found


cpdef list bulky_in(State state, zone, area):
    cdef int64_t margin = <int64_t>ceil(state.bulkiest_m / 2)
    if not margin:
        return []
    west, south, east, north = area[0] - margin, area[1] - margin, area[2] + margin, area[3] + margin
    return state.table.within(zone, west, south, east, north, sys.maxsize, True, bytes(len(state.kinds_by_id)), BULKY)
