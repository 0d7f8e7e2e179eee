cdef class Idea:
    cdef readonly unsigned int number

    cpdef bint has(self, trait) except -1
    cpdef bint answers_to(self, frozenset words) except -1
    cpdef links(self, path, retriever)
    cpdef tuple annotations(self, link, path, retriever)


cdef class Lens:
    cdef tuple screen(self, Idea target)


cdef class Link:
    cdef readonly Idea source, target, via
    cdef readonly str relation, way
    cdef readonly double distance_m
    cdef readonly tuple annotations
    cdef Lens lens


cdef class Path:
    cdef readonly Idea start, target, seen
    cdef readonly Path before
    cdef readonly Link link
    cdef readonly double distance_m
    cdef readonly tuple annotations
    cdef readonly int senses, length, damping_db
    cdef readonly bint is_carried, is_disguised
    cdef readonly dict memo
    cdef Lens lens


cdef Link make_link(Idea source, Idea target, str relation, double distance_m)
