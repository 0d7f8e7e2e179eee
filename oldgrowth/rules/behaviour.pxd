cimport cython


@cython.final
cdef class Behaviour:
    cdef readonly object traits
    cdef readonly frozenset classes
    cdef readonly bint encloses, links_contents, may_disguise, wears, bends_searches, singles_out_bearer, stacks
    cdef readonly int north
    cdef readonly list linkers, reverse_linkers, annotators, worn_annotators, admitters, arrivers, considerers
    cdef readonly list partial_keys, repeats, withstanders
    cdef readonly dict offers, handlers
