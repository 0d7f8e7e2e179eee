from libc.stdint cimport int64_t

from oldgrowth.entities.scope cimport Scope
from oldgrowth.graph.ideas cimport Lens, Path
from oldgrowth.state.table cimport Sieve


cdef class Screen(Lens):
    cdef int ready(self, sample) except -1
    cdef bint hides(self, int64_t x, int64_t y, int64_t z) except -1


cdef class Audience:
    cdef set apart, holders, told
    cdef list delivered
    cdef dict companies
    cdef bint is_private
    cdef double plain_m
    cdef tuple edges

    cdef list gather(
        self, Scope scope, holder, tuple point, double range_m, Sieve* wanted, Path path, Screen screen
    )
    cdef int64_t band_of(self, double metres) except -1
