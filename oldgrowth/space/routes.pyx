"""Finding a way on foot. routes.pyi describes the members.

The search is A* over the squares of the region quadtrees themselves, so a kilometre of open ground is a few steps,
and yet a gap of one metre is not missed. The way that it finds is then pulled tight, like a string.
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport llabs

from oldgrowth.state.regions cimport Box, Regions

from heapq import heappop, heappush

cdef enum:
    LARGEST = 8  # the level of the largest square; a way across a larger one would be too rough a guess


cdef inline int64_t clamp(int64_t value, int64_t low, int64_t high) noexcept:
    return min(max(value, low), high)


cdef inline bint holds(Box box, int64_t x, int64_t y) noexcept:
    return box.west <= x <= box.east and box.south <= y <= box.north


cdef inline double apart(int64_t east, int64_t north) noexcept:
    return sqrt(<double>(east * east + north * north))


cdef inline double short_of(Box box, int64_t x, int64_t y) noexcept:
    return apart(clamp(x, box.west, box.east) - x, clamp(y, box.south, box.north) - y)


cdef class Terrain:
    cdef Regions ground, solids
    cdef uint32_t barred
    cdef Box bounds
    cdef Box clear  # the square last found to be clear

    def __init__(self, Regions ground not None, uint32_t barred, solids, bounds):
        self.ground, self.barred, self.solids, self.clear = ground, barred, Regions(), Box(0, 0, -1, -1)
        self.bounds.west, self.bounds.south, self.bounds.east, self.bounds.north = bounds
        for west, south, east, north in solids:
            self.solids.paint(west, south, east, north, 1)

    cdef bint is_clear(self, int64_t x, int64_t y) noexcept:
        """If it is, `clear` is left as the largest clear square round the point, cut to the bounds."""
        if holds(self.clear, x, y):
            return True
        if not holds(self.bounds, x, y):
            return False
        cdef int level = min(self.ground.clear_level(x, y, self.barred), self.solids.clear_level(x, y, 2), LARGEST)
        if level < 0:
            return False
        cdef int64_t last = (<int64_t>1 << level) - 1
        self.clear = Box(
            max(x & ~last, self.bounds.west), max(y & ~last, self.bounds.south),
            min(x | last, self.bounds.east), min(y | last, self.bounds.north),
        )
        return True

    def first_block(self, start, end):
        cdef int64_t x = start[0], y = start[1], wide = end[0] - x, deep = end[1] - y
        cdef int64_t step_x = 1 if wide > 0 else -1, step_y = 1 if deep > 0 else -1, done_x = 0, done_y = 0, lean
        wide, deep = llabs(wide), llabs(deep)
        while done_x < wide or done_y < deep:
            lean = (1 + 2 * done_x) * deep - (1 + 2 * done_y) * wide
            if lean == 0 and not self.is_clear(x + step_x, y):  # nobody squeezes past a corner
                return x + step_x, y
            if lean == 0 and not self.is_clear(x, y + step_y):
                return x, y + step_y
            if lean <= 0:
                x, done_x = x + step_x, done_x + 1
            if lean >= 0:
                y, done_y = y + step_y, done_y + 1
            if not self.is_clear(x, y):
                return x, y
        return None

    def route(self, start, area, Py_ssize_t most_squares):
        cdef Box goal, square, beyond
        cdef int64_t x = start[0], y = start[1], along, last, low, high, to_x, to_y
        cdef int side, out_x, out_y
        cdef double gone, total
        cdef Py_ssize_t serial = 0
        goal.west, goal.south, goal.east, goal.north = area
        if not self.has_room(goal):
            return None
        cdef dict best = {}
        cdef set done = set()
        # An entry: the guess at the whole way, its turn, the metres so far, and the way so far, last point first.
        cdef list queue = [(0.0, 0, 0.0, (x, y, None))]
        while queue and len(done) < most_squares:
            _, _, gone, way = heappop(queue)
            x, y = way[0], way[1]
            square = self.clear if self.is_clear(x, y) else Box(x, y, x, y)
            key = square.west << 20 | square.south
            if key in done:
                continue
            done.add(key)
            to_x, to_y = clamp(x, goal.west, goal.east), clamp(y, goal.south, goal.north)
            if holds(square, to_x, to_y):
                return self.pulled((to_x, to_y, way))
            for side in range(4):
                out_x, out_y = (side == 0) - (side == 1), (side == 2) - (side == 3)
                to_x = square.east + 1 if side == 0 else square.west - 1
                to_y = square.north + 1 if side == 2 else square.south - 1
                along, last = (square.south, square.north) if out_x else (square.west, square.east)
                while along <= last:
                    if not (self.is_clear(to_x, along) if out_x else self.is_clear(along, to_y)):
                        along += 1
                        continue
                    beyond = self.clear
                    low, high = along, min(last, beyond.north if out_x else beyond.east)
                    along = high + 1
                    if out_x:
                        to_y = clamp(aimed(x, y, to_x, goal.west, goal.east, goal.south, goal.north), low, high)
                    else:
                        to_x = clamp(aimed(y, x, to_y, goal.south, goal.north, goal.west, goal.east), low, high)
                    total = gone + apart(to_x - x, to_y - y)
                    key = beyond.west << 20 | beyond.south
                    if key not in done and total + short_of(goal, to_x, to_y) < <double>best.get(key, 1e18):
                        best[key] = guess = total + short_of(goal, to_x, to_y)
                        serial += 1
                        heappush(queue, (guess, serial, total, (to_x, to_y, (to_x - out_x, to_y - out_y, way))))
        return None

    cdef bint has_room(self, Box goal) noexcept:
        """Whether any of a small area is clear. A large one is given the benefit of the doubt."""
        cdef int64_t x, y
        if (goal.east - goal.west + 1) * (goal.north - goal.south + 1) > 4096:
            return True
        for x in range(goal.west, goal.east + 1):
            for y in range(goal.south, goal.north + 1):
                if self.is_clear(x, y):
                    return True
        return False

    cdef list pulled(self, way):
        cdef list points = []
        while way is not None:
            if not points or points[-1] != way[:2]:
                points.append(way[:2])
            way = way[2]
        points.reverse()
        return self.shortened(self.shortened(points))[1:]

    cdef list shortened(self, list points):
        cdef list kept = points[:1]
        cdef Py_ssize_t i
        for i in range(1, len(points)):
            if i == len(points) - 1 or self.first_block(kept[-1], points[i + 1]) is not None:
                kept.append(points[i])
        return kept


cdef int64_t aimed(int64_t u, int64_t v, int64_t edge, int64_t u0, int64_t u1, int64_t v0, int64_t v1) noexcept:
    """Where the line from (u, v) to the goal crosses an edge; or the nearest point, if it goes the other way."""
    cdef int64_t far_u = clamp(u, u0, u1) - u, far_v = clamp(v, v0, v1) - v
    if far_u * (edge - u) <= 0:
        return v
    return v + far_v * min(llabs(edge - u), llabs(far_u)) // llabs(far_u)
