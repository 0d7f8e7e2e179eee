cimport cython

from oldgrowth.state.state cimport Extra, State
from oldgrowth.state.values cimport freeze, same


@cython.final
cdef class Journal:
    cdef readonly State state
    cdef readonly bint is_changing
    cdef public long long writable
    cdef public list changes
    cdef public dict lost_acts
    cdef tuple _start

    cpdef record(self, change)
    cdef _note(self, number, name, key, before, after, inherited=*)

    @cython.locals(extra=Extra)
    cpdef touch(self, number)
    cpdef set(self, number, key, value)

    @cython.locals(extra=Extra, own=dict)
    cpdef write(self, number, key, value)
    cpdef drop_timer(self, timer)
    cdef _receive(self, number, position)
    cdef _allow(self, long long number)
