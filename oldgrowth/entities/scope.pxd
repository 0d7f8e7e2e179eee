from oldgrowth.graph.ideas cimport Idea
from oldgrowth.state.journal cimport Journal
from oldgrowth.state.state cimport State
from oldgrowth.state.table cimport Table


cdef class Specimen(Idea):
    cdef readonly object kind, behaviour, prose
    cdef dict defaults
    cdef frozenset classes


cdef class Scope:
    cdef readonly State state
    cdef readonly Table table
    cdef readonly Journal journal
    cdef readonly object rulebook
    cdef dict extras, sieves
    cdef list specimens
    cdef object kinds_version
    cdef readonly bytes worn_sieve, leading_sieve, bending_sieve, partial_sieve
    cdef readonly frozenset kind_words
    cdef readonly object dealings
    cdef public object bustle, repeats
    cdef readonly double widest_m

    cdef Specimen specimen(self, number)
    cpdef behaviour(self, number)
    cdef frozenset classes(self, number)
    cdef prose(self, number)
    cpdef bytes sieve(self, retriever)
    cdef refresh(self)
    cdef int freshen(self) except -1
