"""Where a scatter puts things. The log holds only its area, count and seed, so this must never change.

The area is halved along its longer side, and the count shared in proportion, until sixteen things or
fewer are left; those land uniformly in their part. Neighbours get neighbouring numbers, which keeps
searches in the cache and lets checkpoints compress.
"""

from oldgrowth.state.mixing cimport mix

cdef struct Sower:
    uint64_t state
    Drop drop
    void* context


cdef inline uint64_t below(Sower* sower, uint64_t bound) noexcept:
    sower.state += 0x9E3779B97F4A7C15ULL
    return mix(sower.state) % bound


cdef int fill(Sower* sower, uint64_t count, uint32_t x, uint32_t y, uint32_t wide, uint32_t deep) except -1:
    cdef uint64_t share, _
    cdef uint32_t east, half
    if count <= 16 or (wide == 1 and deep == 1):
        for _ in range(count):
            east = x + below(sower, wide)
            sower.drop(sower.context, east, y + below(sower, deep))
    elif wide >= deep:
        half = wide // 2
        share = (count * half + below(sower, wide)) // wide
        fill(sower, share, x, y, half, deep)
        fill(sower, count - share, x + half, y, wide - half, deep)
    else:
        half = deep // 2
        share = (count * half + below(sower, deep)) // deep
        fill(sower, share, x, y, wide, half)
        fill(sower, count - share, x, y + half, wide, deep - half)
    return 0


cdef int sow(uint64_t seed, uint64_t count, tuple area, Drop drop, void* context) except -1:
    """Calls `drop` with each point, in order. `area` is (west, south, east, north), edges included."""
    cdef Sower sower = Sower(seed, drop, context)
    west, south, east, north = area
    if not (0 <= west <= east < 1 << 20 and 0 <= south <= north < 1 << 20):
        raise ValueError(f"{area} is not an area of the world")
    return fill(&sower, count, west, south, east - west + 1, north - south + 1)
