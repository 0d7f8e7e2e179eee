from libc.stdint cimport uint16_t

from oldgrowth.entities.audience cimport Audience, Screen
from oldgrowth.entities.scope cimport Scope
from oldgrowth.graph.ideas cimport Path
from oldgrowth.rules.behaviour cimport Behaviour
from oldgrowth.state.table cimport Sieve


cdef class Selection:
    cdef Scope scope
    cdef object retriever
    cdef dict leads
    cdef bytes kinds
    cdef uint16_t marks
    cdef Py_ssize_t crowd, alike
    cdef unsigned int beyond
    cdef bint is_glance, is_inward
    cdef Audience audience

    cdef int lead_to(self, numbers) except -1
    cdef bint is_past(self, Path path) noexcept
    cdef list inside(self, holder, Path path, Behaviour behaviour)
    cdef list thinned(self, list numbers, dict heaps)
    cdef list near(self, holder, tuple point, double range_m, double margin_m, Path path, Screen screen)
    cdef list things(self, holder, tuple point, double radius_m, Py_ssize_t most, Sieve* sieve)
    cdef list people(self, holder, tuple point, double range_m, Sieve* sieve, Path path, Screen screen)
    cdef list sample(self, holder, tuple point, double radius_m, Path path)
    cdef int count_heaps(self, holder, list hits, Path path) except -1
    cdef list scattered(self, holder, tuple point, double radius_m, bytes kinds)


cdef Selection selection_for(Scope scope, Path path, retriever)
