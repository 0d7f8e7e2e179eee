"""The one traversal."""

from oldgrowth.graph.ideas cimport Idea, Lens, Link, Path

from oldgrowth import limits
from oldgrowth.graph import senses

cdef int MAX_PATHS = limits.MAX_PATHS, MAX_PATH_LINKS = limits.MAX_PATH_LINKS
cdef int ALL_SENSES = senses.ALL_SENSES, SIGHT = senses.SIGHT, SOUND = senses.SOUND
cdef int AUDIBLE_DB = senses.AUDIBLE_DB
cdef str CONTENTS = senses.CONTENTS


cdef bint visits(Path path, Idea idea) except -1:
    while path is not None:
        if path.target.number == idea.number and (idea.number or path.target == idea):
            return True
        path = path.before
    return False


cdef inline Lens lens_of(Path path, Link link):
    if link.lens is not None:
        return link.lens
    return path.lens if path.lens is not None and link.relation == CONTENTS else None


cdef Path extended(Path path, Link link, tuple added):
    cdef Path longer = Path.__new__(Path)
    longer.start, longer.before, longer.link, longer.memo = path.start, path, link, path.memo
    longer.target = longer.seen = link.target
    longer.length, longer.distance_m = path.length + 1, path.distance_m + link.distance_m
    longer.senses, longer.damping_db, longer.is_disguised = path.senses, path.damping_db, path.is_disguised
    longer.is_carried = (path.is_carried or not path.length) and link.relation == CONTENTS
    longer.annotations, longer.lens = path.annotations + added, lens_of(path, link)
    for annotation in added:
        longer.senses &= ~<int>annotation.blocks
        longer.damping_db += <int>annotation.damping_db
        longer.is_disguised |= <bint>annotation.disguises
    return longer


cdef bint keeps(Path path, tuple tests, bint looking) except -1:
    if looking and path.is_disguised:
        seen = path.target.seen_through(path.annotations[::-1])
        if seen is None:
            return False
        path.seen = seen
    for test in tests:
        if not test(path.seen):
            return False
    return True


def search(Idea start not None, retriever, dict memo=None):
    cdef int wanted = retriever.senses, decibels = retriever.decibels
    cdef double range_m = retriever.range_m
    cdef tuple tests = retriever.tests, added
    cdef bint looking = wanted & SIGHT and not retriever.outward
    cdef Link link
    cdef Lens lens
    cdef Path longer, path = Path.__new__(Path)
    path.start = path.target = path.seen = start
    path.annotations, path.senses, path.memo = (), ALL_SENSES, {} if memo is None else memo
    cdef list queue = [path]
    cdef Py_ssize_t done = 0
    # A path is given as soon as it is made, so that one who wants only the first pays for no more.
    if keeps(path, tests, looking):
        yield path
    while done < len(queue):
        path = queue[done]
        done += 1
        if len(queue) >= MAX_PATHS or path.length == MAX_PATH_LINKS:
            continue
        for link in path.target.links(path, retriever):
            if link is None or link.target is None:
                raise TypeError("links() must give Link objects")
            if path.distance_m + link.distance_m > range_m or visits(path, link.target):
                continue
            added = link.annotations + link.source.annotations(link, path, retriever)
            if path.senses & SIGHT and (lens := lens_of(path, link)) is not None:
                added += lens.screen(link.target)
            if link.via is not None:
                added += link.via.annotations(link, path, retriever)
            longer = extended(path, link, added + link.target.annotations(link, path, retriever))
            if decibels and longer.damping_db > 0 and decibels - longer.damping_db < AUDIBLE_DB:
                longer.senses &= ~SOUND
            if longer.senses & wanted or not wanted:
                queue.append(longer)
                if keeps(longer, tests, looking):
                    yield longer
                if len(queue) == MAX_PATHS:
                    break
