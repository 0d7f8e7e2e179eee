"""Ideas, links and paths. ideas.pyi says what each member means."""

cimport cython


cdef class Idea:
    @property
    def label(self):
        return "something"

    @property
    def is_proper(self):
        return True

    cpdef bint has(self, trait) except -1:
        return isinstance(self, trait)

    cpdef bint answers_to(self, frozenset words) except -1:
        return False

    cpdef links(self, path, retriever):
        return ()

    cpdef tuple annotations(self, link, path, retriever):
        return ()

    def seen_through(self, annotations):
        return self


cdef class Lens:
    """Says of a link's target, and of all that is in or on that, whether it is hidden."""

    cdef tuple screen(self, Idea target):
        return ()


@cython.final
@cython.freelist(64)
cdef class Link:
    def __init__(
        self, Idea source not None, Idea target not None, str relation not None, double distance_m=0,
        *, str way="", Idea via=None, annotations=(),
    ):
        self.source, self.target, self.relation, self.distance_m = source, target, relation, distance_m
        self.way, self.via, self.annotations = way, via, tuple(annotations)


cdef Link make_link(Idea source, Idea target, str relation, double distance_m):
    cdef Link link = Link.__new__(Link)
    link.source, link.target, link.relation, link.distance_m = source, target, relation, distance_m
    link.way, link.annotations = "", ()
    return link


@cython.final
@cython.freelist(64)
cdef class Path:
    def __init__(self):
        raise TypeError("paths come from searches")

    @property
    def links(self):
        cdef Path path = self
        links = []
        while path.before is not None:
            links.append(path.link)
            path = path.before
        return links[::-1]

    def of(self, annotation):
        return [found for found in self.annotations if isinstance(found, annotation)]
