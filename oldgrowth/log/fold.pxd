from oldgrowth.state.state cimport State


cpdef fold(State state, event)
cpdef count(State state, event)
