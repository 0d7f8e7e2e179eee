from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef enum:
    TOP = 20  # the level of the whole world; a single square metre is level 0

cdef struct Branch:
    uint32_t child[4]
    uint32_t values  # a bit for each value under it; the last bit stands for all from 31 up
    uint64_t low
    uint64_t high

cdef struct Box:
    int64_t west
    int64_t south
    int64_t east
    int64_t north

cdef struct Nearest:
    int64_t x
    int64_t y
    uint32_t values
    int64_t distance2
    int64_t found_x
    int64_t found_y


cdef class Regions:
    cdef Branch* branches
    cdef uint32_t* slots
    cdef uint32_t count, capacity, kept, root

    cdef uint32_t value_at(self, int64_t x, int64_t y) noexcept
    cdef int clear_level(self, int64_t x, int64_t y, uint32_t values) noexcept
    cdef bint has_any(self, uint32_t node, int level, int64_t x0, int64_t y0, Box* box, uint32_t values) noexcept
    cdef uint32_t values_of(self, uint32_t node) noexcept
    cdef uint32_t child_of(self, uint32_t node, int index) noexcept
    cdef uint32_t join(self, uint32_t* child) except? 0
    cdef uint32_t* slot_for(self, uint32_t* child) noexcept
    cdef int grow(self) except -1
    cdef uint32_t painted(self, uint32_t node, int level, Box box, uint32_t leaf, dict memo) except? 0
    cdef list patches_of(self, uint32_t node, int level, Box box, Py_ssize_t limit, dict memo)
    cdef void approach(self, uint32_t node, int level, int64_t x0, int64_t y0, Nearest* query) noexcept
    cdef uint32_t number(self, uint32_t node, uint32_t* numbers, uint32_t* out, uint32_t* count) noexcept
