from oldgrowth.graph.ideas cimport Idea


cdef class Specimen(Idea):
    cdef readonly object kind, behaviour, prose


cdef class Scope:
    cdef readonly object state, table, journal, rulebook
    cdef dict extras, sieves
    cdef list specimens
    cdef object kinds_version
    cdef readonly bytes worn_sieve, leading_sieve
    cdef readonly double widest_m

    cdef Specimen specimen(self, number)
    cpdef behaviour(self, number)
    cdef prose(self, number)
    cpdef bytes sieve(self, retriever)
    cdef refresh(self)
