"""Points and areas on the ground, in whole metres. geometry.pyi describes the functions."""

cimport cython
from libc.math cimport sqrt
from libc.stdint cimport int64_t


cdef inline int64_t clamp(int64_t value, int64_t low, int64_t high) noexcept:
    return min(max(value, low), high)


cdef inline int64_t rounded_m(int64_t east, int64_t north) noexcept:
    # Within a world's size the square fits a double exactly, so every machine finds the same whole root.
    return (<int64_t>sqrt(<double>(4 * (east * east + north * north))) + 1) // 2


def nearest_in(area, point):
    return clamp(point[0], area[0], area[2]), clamp(point[1], area[1], area[3])


def apart_m(a, b):
    return rounded_m(<int64_t>a[0] - <int64_t>b[0], <int64_t>a[1] - <int64_t>b[1])


def gap_m(point, area):
    if point is None or area is None:
        return 0
    cdef int64_t x = point[0], y = point[1]
    return rounded_m(x - clamp(x, area[0], area[2]), y - clamp(y, area[1], area[3]))


def area_round(a, b, int64_t margin_m):
    cdef int64_t x = a[0], y = a[1], to_x = b[0], to_y = b[1]
    return min(x, to_x) - margin_m, min(y, to_y) - margin_m, max(x, to_x) + margin_m, max(y, to_y) + margin_m


def overlap(a, b):
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def common_part(a, b):
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@cython.cdivision(False)
def part_way(start, end, int64_t share, int64_t whole):
    cdef int64_t x = start[0], y = start[1], east = end[0] - x, north = end[1] - y
    return x + (2 * east * share + whole) // (2 * whole), y + (2 * north * share + whole) // (2 * whole), 0
