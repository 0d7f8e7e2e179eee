cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from oldgrowth.state.quadtree cimport Quadtrees, Query, Record, Tags

cdef enum:  # the four trees in a holder's block; and, as bits, a choice of them
    INSIDE = 0
    TOUCHED_TREE = 1
    UNTOUCHED_TREE = 2
    PEOPLE_TREE = 3
    THINGS = (1 << INSIDE) | (1 << TOUCHED_TREE)
    SCATTERED = 1 << UNTOUCHED_TREE
    PEOPLE = 1 << PEOPLE_TREE

cdef enum:  # the flags that a checkpoint keeps. The higher bits are marks, which their owners set again.
    IS_PLACED = 1
    IS_TOUCHED = 2

cdef struct KindInfo:
    uint64_t salt
    uint32_t count
    bint is_person

cdef struct PageInfo:
    uint16_t count
    uint16_t dirty

cdef struct Lately:
    uint32_t holder
    uint32_t block  # 0: not known

cdef struct Sieve:
    void* table
    const uint8_t* kinds
    Py_ssize_t kind_count
    uint16_t marks
    uint16_t needing  # if not 0, a record must itself have one of these marks
    uint16_t without  # and none of these
    bint is_placed
    Tags tags
    int depth


@cython.final
cdef class Table(Quadtrees):
    cdef KindInfo* kinds
    cdef PageInfo* page_info
    cdef uint32_t page_end, kind_end
    cdef dict blocks  # by holder: the first of its four roots
    cdef Lately* lately  # those of `blocks` that were lately wanted, by the low bits of the holder
    cdef Py_ssize_t size
    cdef uint64_t sum_low, sum_high

    cdef Record* find(self, uint32_t number) noexcept
    cdef Record* need(self, uint32_t number) except NULL
    cdef uint32_t block_of(self, uint32_t holder) noexcept
    cdef void account(self, uint32_t number, Record* record, bint adding) noexcept
    cdef int enter(self, uint32_t number, Record* record) except -1
    cdef int leave(self, uint32_t number, Record* record) except -1
    cdef int put(self, uint32_t number, Record record) except -1
    cdef Record located(self, Record record, uint32_t holder, tuple point) except *
    cdef int root_of(self, Record* record) noexcept
    cdef Tags held_tags(self, uint32_t block) noexcept
    cdef void spread(self, uint32_t number, Tags tags) noexcept
    cdef bint passes(self, Sieve* sieve, uint32_t number) noexcept
    cdef bint holds_any(self, Sieve* sieve, uint32_t number) noexcept
    cdef Sieve sieve_of(self, bytes kinds, uint16_t marks) noexcept
    cdef int find_near(
        self, uint32_t holder, tuple point, double radius_m, Py_ssize_t limit, int among, Sieve* sieve
    ) except -1
    cdef list closest(self, uint32_t holder, tuple point, double radius_m, Py_ssize_t limit, int among, Sieve* sieve)
    cdef Py_ssize_t headcount(self, uint32_t holder) noexcept

    cpdef remove(self, uint32_t number)
    cpdef move(self, uint32_t number, uint32_t holder, tuple point)
    cpdef set_marks(self, uint32_t number, uint16_t which, uint16_t marks)
    cpdef bint is_person(self, uint32_t number) noexcept
    cpdef uint16_t kind(self, uint32_t number) noexcept
    cpdef holder(self, uint32_t number)
    cpdef tuple point(self, uint32_t number)
    cpdef uint32_t load(self, uint32_t holder) noexcept
    cpdef list inside(self, uint32_t holder, bytes kinds=*, uint16_t marks=*)
