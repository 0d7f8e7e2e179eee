"""Picks out the things among what a look found. seen.pyi describes the functions."""

from oldgrowth.entities.entity cimport Entity
from oldgrowth.graph.ideas cimport Path

from oldgrowth.entities.selection import HEAPS
from oldgrowth.rules.traits import Gripped, Place


cdef inline int add(dict found, Path path) except -1:
    if path.length and type(path.target) is Entity and not path.target.has(Place):
        found.setdefault(path.target, path)
    return 0


def visible_things(paths):
    cdef dict found = {}
    for path in paths:
        add(found, <Path?>path)
    return found


def things_about(paths):
    cdef dict found = {}
    cdef Path path
    for path in paths:
        if not (path.is_carried or (path.annotations and path.of(Gripped))):
            add(found, path)
    return found


def paths_to_people(dict found):
    cdef Entity thing
    return [path for thing, path in found.items() if thing._scope.table.is_person(thing.number)]


def count_of(list alike):
    cdef dict heaps = (<Path?>alike[0]).memo.get(HEAPS)
    cdef Path path
    return len(alike) + (sum([heaps.get(path.target.number, 0) for path in alike]) if heaps else 0)
