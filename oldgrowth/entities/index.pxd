cimport cython

from oldgrowth.entities.scope cimport Scope
from oldgrowth.state.state cimport Extra


@cython.final
cdef class Index:
    cdef Scope _scope

    cpdef entity(self, number)
    cpdef number_of(self, name)
    cpdef name_of(self, number)

    @cython.locals(extra=Extra)
    cpdef dict own_state(self, number)
    cpdef bint holds_anything(self, number) except -1
    cpdef list inside(self, holder, sieve)
    cpdef list near(self, holder, point, radius_m, most, touched, sieve)
    cpdef bint is_of_sort(self, number, bytes sieve, test) except -1
    cpdef kinds_version(self)
