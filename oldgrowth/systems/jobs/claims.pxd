cimport cython

from oldgrowth.state.state cimport Extra, State


@cython.locals(extra=Extra, maker=Extra)
cpdef bint is_taken(State state, number, by_other_than) except -1
