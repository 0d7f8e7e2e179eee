cimport cython

from oldgrowth.entities.index cimport Index
from oldgrowth.systems.jobs.claims cimport is_taken


@cython.final
cdef class _Search:
    cdef readonly list found
    cdef object _mind, _wanted, _claimant, _could_be
    cdef Py_ssize_t _most
    cdef readonly Index index
    cdef bytes _sieve

    cpdef inside(self, holder, way_m)

    @cython.locals(limit=Py_ssize_t, seen=Py_ssize_t, found=list, hits=list, touched=bint)
    cpdef place(self, position, way_m)
    cpdef reach_m(self)
    cdef _keep(self, list more)
    cdef _within(self, holder, way_m, list found)

    @cython.locals(index=Index)
    cdef _at(self, number, way_m, list found)
