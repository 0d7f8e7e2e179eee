"""From all that is seen on open ground to a few sights. sights.pyi describes the members."""

cimport cython
from libc.math cimport INFINITY, pow, sqrt

from oldgrowth.entities.entity cimport Entity
from oldgrowth.entities.winds cimport NO_WIND, wind_of
from oldgrowth.graph.ideas cimport Idea, Path
from oldgrowth.state.quadtree cimport Record
from oldgrowth.state.table cimport IS_PLACED, Table

from operator import attrgetter

from oldgrowth.rules.traits import Living, Player
from oldgrowth.graph import senses
from oldgrowth.language.compass import BEARINGS
from oldgrowth.space.bodies import Gateway, Shining, Solid

cdef enum:
    AT_HAND = 2
    ALOFT = 3
    NEAR = 40
    A_GROUP = 5
    A_CROWD = 12

AROUND, AT_HAND_M, ALOFT_M = "all around you", AT_HAND, ALOFT
cdef str CONTENTS = senses.CONTENTS
cdef list WINDS = list(BEARINGS)
cdef object BY_DISTANCE = attrgetter("metres")


@cython.final
@cython.freelist(128)
cdef class Placed:
    cdef readonly double metres
    cdef long east, north, up
    cdef int wind
    cdef Path path
    cdef str label


cdef inline bint is_about(int wind, int other) noexcept:
    return wind != NO_WIND and other != NO_WIND and (wind - other + 1) & 7 <= 2


cdef double size_of(Idea thing, str key) except? -1:
    value = (<Entity?>thing).get(key)
    return value if type(value) is int or type(value) is float else 0.3


cdef double interest(Idea idea) except -1:
    """People come before beasts, and what is one of a kind before what merely grew."""
    cdef Entity thing = <Entity?>idea
    if idea.has(Living):
        return 60 if idea.has(Player) or (<object>thing).is_proper else 12
    return 10 if idea.has(Gateway) else 1 if thing.get("collective") and ":" in (<object>thing).name else 4


cdef bint catches_the_eye(Path path) except -1:
    """Not all that can be seen by looking for it does."""
    if path.distance_m <= NEAR:
        return True
    cdef double reach = 80 if path.target.has(Living) else 30
    for key in ("height", "width", "depth"):
        if path.distance_m <= NEAR + reach * size_of(path.target, key):
            return True
    return path.target.has(Player) or (path.target.has(Shining) and (<object>path.target).get("lit", True))


@cython.final
cdef class Sight:
    cdef readonly dict kinds
    cdef readonly int count
    cdef readonly object path, thing, away, riders
    cdef readonly double metres, width, depth, height
    cdef readonly str spread, collective, label
    cdef readonly list others
    cdef readonly bint is_solid
    cdef public double note

    def __init__(self, list members, riders=(), str spread=""):
        cdef Placed placed = members[0]
        self.count, self.riders, self.spread, self.kinds, self.others = len(members), riders, spread, {}, []
        self.path, self.thing, self.metres = placed.path, placed.path.target, placed.metres
        self.away, thing = (placed.east, placed.north, placed.up), self.thing
        self.width, self.depth, self.height = size_of(thing, "width"), size_of(thing, "depth"), size_of(thing, "height")
        self.label = placed.label
        self.is_solid = placed.path.target.has(Solid)
        is_one_group = self.count >= A_GROUP and not (spread and self.count >= A_CROWD)
        self.collective = thing.get("collective", "") if is_one_group else ""
        for placed in members:
            self.kinds.setdefault(placed.label, []).append(placed.path)
        cdef double most = interest(thing), size = min(max(self.width, self.depth, self.height, 0.5), 12)
        for rider in riders:
            most = max(most, interest((<Path>rider).target))
        self.note = sqrt(size) * most * pow(self.count, 0.2) / (self.metres + 4)


cdef Placed place(Path path, double metres, long east, long north, long up):
    cdef Placed placed = Placed.__new__(Placed)
    cdef long wide, deep
    if up < ALOFT and (metres + 1) ** 2 < east * east + north * north + up * up:
        # A long wall is where it is nearest, and not where its middle is.
        wide, deep = <long>(size_of(path.target, "width") / 2), <long>(size_of(path.target, "depth") / 2)
        east, north = min(max(0, east - wide), east + wide), min(max(0, north - deep), north + deep)
    placed.path, placed.metres, placed.label = path, metres, (<object>path.seen).label
    placed.east, placed.north, placed.up, placed.wind = east, north, up, wind_of(east, north)
    return placed


def gather(zone, point, paths, wind):
    cdef long x = point[0], y = point[1], z = point[2], flip = zone._scope.behaviour(zone.number).north
    cdef int wanted = NO_WIND if wind is None else WINDS.index(wind)
    cdef list standing = [], outer = [], sights = [], members
    cdef dict riders = {}, families = {}, by_label = {}
    cdef Path path
    cdef Placed placed
    cdef Table table = zone._scope.table
    cdef Record* at
    for path in paths:
        if path.link.relation != CONTENTS:
            outer.append(path.target.number)
        elif not catches_the_eye(path):
            continue
        elif not (at := table.need(path.target.number)).flags & IS_PLACED:
            riders.setdefault(path.link.source.number, []).append(path)
        else:
            placed = place(path, path.link.distance_m, at.x - x, (at.y - y) * flip, at.z - z)
            if wanted == NO_WIND or is_about(placed.wind, wanted):
                standing.append(placed)
    standing.sort(key=BY_DISTANCE)
    for placed in standing:
        carried = riders.get(placed.path.target.number) if riders else None
        if carried or placed.up >= ALOFT or (<object>placed.path.seen).is_proper:
            sights.append(Sight([placed], carried or ()))
            continue
        if (members := by_label.get(placed.label)) is None:
            # Kinds that share a `collective`, as oaks and birches do, are grouped together.
            family = (<object>placed.path.target).get("collective") or (placed.label,)
            members = by_label[placed.label] = families.setdefault(family, [])
        members.append(placed)
    for number in outer:  # whoever shares the viewer's own tree or bench
        sights += [Sight([place(path, 0, 0, 0, 0)]) for path in riders.get(number, ())]
    for members in families.values():
        spread = spread_of(members) if len(members) > A_GROUP else ""
        if spread == AROUND or (spread and len(members) >= A_CROWD):
            sights.append(Sight(members, (), spread))
        else:
            sights += [Sight(cluster) for cluster in clusters_of(members)]
    return sights


cdef str spread_of(list members):
    """Empty if they are within a quarter of the compass."""
    cdef int taken = 0, wind, run, gap = 0, last = 0
    cdef Placed placed
    for placed in members:
        taken |= 0 if placed.wind == NO_WIND else 1 << placed.wind
    for wind in range(8):
        run = 1
        while run < 8 and not taken >> ((wind + run) & 7) & 1:
            run += 1
        if taken >> wind & 1 and run > gap:
            gap, last = run, wind
    if gap == 4:
        return f"on every side but the {WINDS[(last + 2) & 7]}"
    if gap == 5:
        return f"to the {WINDS[(last + 5) & 7]} and {WINDS[last]}"
    return AROUND if 0 < gap <= 3 else ""


cdef list clusters_of(list members):
    """Each is the nearest thing that is left, with those in about its direction that are not much farther."""
    cdef list clusters = [], cluster
    cdef Placed placed, first
    cdef bint is_many = len(members) >= A_GROUP, is_same_way
    cdef double farthest_m
    for placed in members:
        for cluster in clusters:
            first = cluster[0]
            if first.metres <= AT_HAND and not first.path.target.has(Solid):
                is_same_way = placed.metres <= AT_HAND
            else:
                is_same_way = placed.wind == first.wind or (is_many and is_about(placed.wind, first.wind))
            farthest_m = first.metres * 2 + 12 if first.metres < NEAR else INFINITY
            if is_same_way and placed.metres <= max(farthest_m, (<Placed>cluster[len(cluster) - 1]).metres * 1.3):
                cluster.append(placed)
                break
        else:
            clusters.append([placed])
    return clusters
