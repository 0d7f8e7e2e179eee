from libc.stdint cimport uint32_t

from oldgrowth.graph.ideas cimport Idea
from oldgrowth.rules.behaviour cimport Behaviour
from oldgrowth.state.journal cimport Journal
from oldgrowth.state.state cimport State
from oldgrowth.state.table cimport Table


cdef class Specimen(Idea):
    cdef readonly object kind, prose
    cdef readonly Behaviour behaviour
    cdef double width, depth, height
    cdef dict defaults


cdef class Scope:
    cdef readonly State state
    cdef readonly Table table
    cdef readonly Journal journal
    cdef readonly object rulebook
    cdef dict extras, sieves
    cdef list specimens
    cdef object kinds_version
    cdef readonly bytes worn_sieve, leading_sieve, bending_sieve, partial_sieve
    cdef readonly frozenset kind_words, stack_kinds
    cdef readonly object dealings, refrains
    cdef public object bustle, repeats
    cdef public set reads
    cdef readonly double widest_m

    cdef Specimen specimen(self, uint32_t number)
    cdef dict own(self, uint32_t number)
    cpdef Behaviour behaviour(self, uint32_t number)
    cdef prose(self, uint32_t number)
    cpdef bytes sieve(self, retriever)
    cdef refresh(self)
    cdef int freshen(self) except -1


cdef double metres_of(value, double usual) except? -1
